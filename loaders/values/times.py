"""Times in any common spelling, as UTC instants."""

import re
from datetime import UTC, datetime

import polars as pl
from dateutil import parser

from groundswell.graph.dtypes import TIME
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import OFFSET
from groundswell.loaders.values.cells import filled

EARLIEST, LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)

_TWITTER = "%b %d %H:%M:%S +0000 %Y"
# What collectors write, tried first because it is quickest. The flag says whether it holds its zone.
_USUAL = (
    ("%Y-%m-%dT%H:%M:%S%.fZ", True),
    (_TWITTER, True),
    ("%Y-%m-%dT%H:%M:%S%.f+00:00", True),
    ("%Y-%m-%d %H:%M:%S", False),
)
_NUMERIC = (
    r"(?i)^(?P<a>\d{1,4})[-/.年] ?(?P<b>\d{1,2})[-/.月] ?(?P<c>\d{4}|\d{1,2})[.日]?"
    r"(?:[T,\s]+(?P<hour>\d{1,2})[:.](?P<minute>\d{2})(?:[:.](?P<second>\d{2}(?:[.,]\d+)?))?\s*(?P<half>[ap]\.?m\.?)?"
    r"\s*(?P<zone>[a-z+-].*)?)?$"
)
# Hours east of UTC, for abbreviations that have one common meaning. CST, IST and BST have several.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "UT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
    "NZST": 12, "NZDT": 13, "BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip
_SPREADSHEET_EPOCH_DAYS = 25569
_SPREADSHEET_DAYS = (30_000, 80_000)
_LONGEST = 80


def parse_times(cells: pl.Series, ledger: Ledger, *, utc: bool = False, zones: pl.Series | None = None) -> pl.Series:
    """Instants; null where a cell is blank or isn't a time.

    A time that names no zone is in the zone beside it in `zones`, else in `--timezone` unless `utc`, else in UTC.
    """
    default = None if utc else ledger.options.timezone
    times = pl.repeat(None, len(cells), dtype=TIME, eager=True)
    pending = pl.DataFrame(
        {"cell": cells, "beside": zones if zones is not None else None}, {"cell": pl.String, "beside": pl.String}
    )
    pending = pending.with_row_index("row").drop_nulls("cell")
    for spelling, zoned in _USUAL:
        if pending.is_empty():
            return times.alias(cells.name)
        # Twitter's times open with the weekday, which polars' quick parser doesn't know.
        cell = pl.col("cell").str.slice(4) if spelling == _TWITTER else pl.col("cell")
        parsed = cell.str.to_datetime(spelling, time_unit="ms", strict=False, cache=False)
        if pending.head(20).select(parsed.is_not_null().any()).item() and (zoned or zones is None):
            pending = pending.with_columns(time=parsed)
            pending = pending.with_columns(time=_plausible(_localised(pl.col("time"), None if zoned else default)))
            times, pending = times.scatter(pending["row"], pending["time"]), pending.filter(pl.col("time").is_null())
    pending = pending.with_columns(cell=filled(pl.col("cell"))).filter(pl.col("cell").str.len_bytes() <= _LONGEST)
    number = pl.col("cell").str.contains(r"^[\d,\s\u00a0\u202f]+(?:\.\d+)?(?:[eE]\+?\d+)?$")
    for rows, parse in ((pending.filter(number), _from_number), (pending.filter(~number), _from_calendar)):
        if not rows.is_empty():
            times = times.scatter(rows["row"], parse(rows, ledger, default))
    return times.alias(cells.name)


def _plausible(time: pl.Expr) -> pl.Expr:
    return pl.when(time.is_between(EARLIEST, LATEST)).then(time)


def _localised(wall_clock: pl.Expr, zone: str | None) -> pl.Expr:
    if (offset := _offset_minutes(zone or "UTC")) is not None:
        return (wall_clock - pl.duration(minutes=offset)).cast(pl.Datetime("ms")).dt.replace_time_zone("UTC")
    local = wall_clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    # An hour that the clocks skipped is read as if they hadn't yet.
    hour = pl.duration(hours=1)
    skipped = (wall_clock - hour).dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null") + hour
    return pl.coalesce(local, skipped).dt.convert_time_zone("UTC").cast(TIME)


def _offset_minutes(zone: str) -> int | None:
    zone = zone.upper().strip()
    if match := re.match(OFFSET, re.sub(r"\s*(UTC|GMT|[(\[].*)$", "", zone)):
        return int(f"{match[1]}1") * (int(match[2]) * 60 + int(match[3] or 0))
    return _ZONES[zone] * 60 if zone in _ZONES else None


def _from_number(rows: pl.DataFrame, _: Ledger, default: str | None) -> pl.Series:
    """Epoch seconds or finer, told apart by size; a spreadsheet's count of days; or digits as in 20240131."""
    cell = pl.col("cell").str.replace(r"^(\d{5,}),(\d+)$", "$1.$2").str.replace_all(r"[,\s\u00a0\u202f]", "")
    # Six digits and an exponent are what a spreadsheet leaves of an epoch time: hours are lost.
    value = pl.when(~cell.str.contains(r"^\d\.\d{5}E\+\d+$")).then(cell.cast(pl.Float64, strict=False))
    seconds = ((value - _SPREADSHEET_EPOCH_DAYS) * 86_400).round()
    compact = pl.when(cell.str.contains(r"^(19|20)\d{6}(\d{6})?$")).then(cell.str.pad_end(14, "0"))
    wall_clock = pl.coalesce(
        pl.when(value.is_between(*_SPREADSHEET_DAYS)).then(seconds * 1000).cast(pl.Int64).cast(pl.Datetime("ms")),
        compact.str.to_datetime("%Y%m%d%H%M%S", time_unit="ms", strict=False),
    )
    milliseconds = (
        pl.when(value < 1e11).then((value * 1000).round())
        .when(value < 1e14).then(value)
        .when(value < 1e17).then(value // 1e3)
        .when(value < 1e19).then(value // 1e6)
    )  # fmt: skip
    epoch = pl.when(value >= 1e8).then(milliseconds).cast(pl.Int64).cast(TIME)
    return rows.select(_plausible(pl.coalesce(_localised(wall_clock, default), epoch))).to_series()


def _from_calendar(rows: pl.DataFrame, ledger: Ledger, default: str | None) -> pl.Series:
    worded = rows.filter(~pl.col("cell").str.contains(_NUMERIC))["cell"].unique()
    cell = pl.col("cell").replace(worded, pl.Series([_numeric_spelling(text) for text in worded], dtype=pl.String))
    parts = rows.select("cell", "beside", parts=cell.str.extract_groups(_NUMERIC)).unnest("parts")
    a, b, c, hour, minute = (pl.col(name).cast(pl.Int64, strict=False) for name in ("a", "b", "c", "hour", "minute"))
    year_first = pl.col("a").str.len_bytes() == 4
    day, month = (a, b) if _day_first(parts.filter(~year_first), ledger) else (b, a)
    year = pl.when(c >= 100).then(c).when(c > 70).then(c + 1900).otherwise(c + 2000)
    date = pl.when(year_first).then(pl.format("{}-{}-{}", a, b, c)).otherwise(pl.format("{}-{}-{}", year, month, day))
    half = pl.col("half").str.to_lowercase().str.head(1)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + (half == "p") * 12)
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    clock = pl.format("{} {}:{}", date, hour.fill_null(0), minute.fill_null(0))
    wall_clock = clock.str.to_datetime("%Y-%m-%d %H:%M", time_unit="ms", strict=False) + pl.duration(
        milliseconds=(second * 1000 + 1e-6).cast(pl.Int64), time_unit="ms"
    )
    parts = parts.select("cell", "zone", "beside", wall_clock=wall_clock).with_row_index("row")
    times = pl.repeat(None, parts.height, dtype=TIME, eager=True)
    for (named, beside), group in parts.drop_nulls("wall_clock").group_by("zone", "beside"):
        zone = next((each for each in (named, beside) if each and _is_zone(each)), default)
        if named and zone is None:
            raise ledger.error(f"the zone of {group['cell'][0]!r} has no single meaning. Name it with --timezone.")
        times = times.scatter(
            group["row"], group.select(_plausible(_localised(pl.col("wall_clock"), zone))).to_series()
        )
    return times


def _is_zone(name: str) -> bool:
    from zoneinfo import available_timezones

    return _offset_minutes(name) is not None or ("/" in name and name in available_timezones())


def _day_first(dates: pl.DataFrame, ledger: Ledger) -> bool:
    if ledger.options.date_order:
        return ledger.options.date_order == "dmy"
    a, b = (dates[name].cast(pl.Int64, strict=False) for name in "ab")
    day_first, month_first = (a > 12).any(), (b > 12).any()
    if day_first == month_first and (a != b).any():
        # No country that writes dates with points puts the month first.
        if not month_first and dates["cell"].str.contains(r"^\d+\.").all():
            return True
        doubtful = dates["cell"].filter(a != b)[0]
        raise ledger.error(
            f"in {doubtful!r} the day and month can't be told apart. Set --date-order dmy or --date-order mdy."
        )
    return bool(day_first)


def _numeric_spelling(text: str) -> str | None:
    """A date with words, such as `31 Jan 2024, 3pm PST`, respelled with the year first."""
    if not re.search(r"[A-Za-z]{3}|^\d{8}T", text) or not re.search(r"\d", text):
        return None
    zones = []

    def keep_zone(name: str | None, offset: int | None) -> None:
        zones.append(
            name or "" if offset is None else f"{'-+'[offset >= 0]}{abs(offset) // 3600:02}{abs(offset) // 60 % 60:02}"
        )

    # dateutil reads GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$|·", " ", text)
    try:
        # Two defaults show whether the text itself gave the whole date.
        one, other = (parser.parse(text, default=datetime(2000 + i, i, i), tzinfos=keep_zone) for i in (1, 3))  # noqa: DTZ001
    except (ValueError, OverflowError, ArithmeticError):
        return None
    return f"{one:%Y-%m-%d %H:%M:%S.%f} {zones[0] if zones else ''}".strip() if one == other else None
