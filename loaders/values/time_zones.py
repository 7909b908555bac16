"""Time zones, given as an IANA name, an abbreviation or an offset."""

import re
lazy from zoneinfo import available_timezones

import polars as pl

from groundswell.graph.dtypes import TIME
from groundswell.loaders.options import OFFSET

# Hours east of UTC, for abbreviations that have one common meaning. CST, IST and BST have several.
_OFFSET_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "UT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
    "NZST": 12, "NZDT": 13, "BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip


def is_known_zone(name: str) -> bool:
    """Tell whether a name is an offset, an abbreviation with one meaning, or an IANA zone such as Europe/Paris."""
    return _parse_offset_minutes(name) is not None or ("/" in name and name in available_timezones())


def convert_to_utc(wall_clock: pl.Expr, zone: str | None) -> pl.Expr:
    """Turn local times into UTC instants.

    When the clocks go back, a time that occurs twice is the earlier one. When they go forward, a time that they skip
    is read as if they had not yet changed.

    Args:
        wall_clock: Times without a zone.
        zone: The zone that they are in. None means UTC.
    """
    offset = _parse_offset_minutes(zone or "UTC")
    if offset is not None:
        return (wall_clock - pl.duration(minutes=offset)).cast(pl.Datetime("ms")).dt.replace_time_zone("UTC")
    local = wall_clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    hour = pl.duration(hours=1)
    skipped = (wall_clock - hour).dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null") + hour
    return pl.coalesce(local, skipped).dt.convert_time_zone("UTC").cast(TIME)


def convert_to_wall_clock(instant: pl.Expr, zone: str | None) -> pl.Expr:
    """Turn UTC instants into the local times of a zone, without the zone. This undoes `convert_to_utc`."""
    offset = _parse_offset_minutes(zone or "UTC")
    if offset is not None:
        return instant.dt.replace_time_zone(None) + pl.duration(minutes=offset)
    return instant.dt.convert_time_zone(zone or "UTC").dt.replace_time_zone(None)


def _parse_offset_minutes(zone: str) -> int | None:
    """Return the minutes east of UTC of an offset or abbreviation, and None for any other name."""
    zone = zone.upper().strip()
    # An offset may have a label after it, as in `+0100 (CET)`.
    without_label = re.sub(r"\s*(UTC|GMT|[(\[].*)$", "", zone)
    if match := re.match(OFFSET, without_label):
        sign, hours, minutes = match.groups()
        offset = int(hours) * 60 + int(minutes or 0)
        return -offset if sign == "-" else offset
    return _OFFSET_HOURS[zone] * 60 if zone in _OFFSET_HOURS else None
