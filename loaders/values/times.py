"""Parsing times in any common format into UTC instants."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl
from dateutil import parser

from groundswell.graph.dtypes import TIME
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values.cells import strip_or_null
from groundswell.loaders.values.time_zones import convert_to_utc, is_known_zone

# A time outside these years is a stand-in, such as an epoch time of zero, or a mistake.
EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
LATEST = datetime(2200, 1, 1, tzinfo=UTC)


class _TimeFormat(NamedTuple):
    pattern: str
    is_utc: bool


_TWITTER_FORMAT = _TimeFormat("%b %d %H:%M:%S +0000 %Y", is_utc=True)
# What collectors write. These are tried first, because polars parses them quickly.
_COMMON_FORMATS = (
    _TimeFormat("%Y-%m-%dT%H:%M:%S%.fZ", is_utc=True),
    _TWITTER_FORMAT,
    _TimeFormat("%Y-%m-%dT%H:%M:%S%.f+00:00", is_utc=True),
    _TimeFormat("%Y-%m-%d %H:%M:%S", is_utc=False),
)
_SAMPLE_CELLS = 20  # a common format is tried on the whole column only if it fits one of the first cells
_LONGEST_TIME_BYTES = 80

_NUMBER = r"^[\d,\s\u00a0\u202f]+(?:\.\d+)?(?:[eE]\+?\d+)?$"
# A date's three numbers in any order, and then perhaps a time of day and a zone.
_NUMERIC_DATE = (
    r"(?i)^(?P<first>\d{1,4})[-/.年] ?(?P<middle>\d{1,2})[-/.月] ?(?P<last>\d{4}|\d{1,2})[.日]?"
    r"(?:[T,\s]+(?P<hour>\d{1,2})[:.](?P<minute>\d{2})(?:[:.](?P<second>\d{2}(?:[.,]\d+)?))?"
    r"\s*(?P<am_pm>[ap]\.?m\.?)?\s*(?P<zone>[a-z+-].*)?)?$"
)
# A spreadsheet counts days from the end of 1899.
_SPREADSHEET_DAY_OF_UNIX_EPOCH = 25569
_SPREADSHEET_DAY_RANGE = (30_000, 80_000)
_SECONDS_PER_DAY = 86_400


def parse_times(cells: pl.Series, ledger: Ledger, *, utc: bool = False, zones: pl.Series | None = None) -> pl.Series:
    """Read times, each in whichever format it has.

    A time that names no zone is in its row's zone from `zones`, or else in `--timezone`, or else in UTC.

    Args:
        cells: A column of text.
        ledger: Holds the options, and names the file in an error.
        utc: Whether the column is known to be in UTC, so that `--timezone` doesn't apply.
        zones: Each row's zone, where the table has a column of them.

    Returns:
        UTC instants, null where a cell is blank, is not a time, or is outside `EARLIEST` to `LATEST`.

    Raises:
        InputError: If the order of day and month, or a zone, is ambiguous and no option settles it.
    """
    default_zone = None if utc else ledger.options.timezone
    times = pl.repeat(None, len(cells), dtype=TIME, eager=True)
    unparsed = pl.DataFrame({"cell": cells, "row_zone": zones}, {"cell": pl.String, "row_zone": pl.String})
    unparsed = unparsed.with_row_index("row").drop_nulls("cell")

    for time_format in _COMMON_FORMATS:
        if unparsed.is_empty():
            return times.alias(cells.name)
        parsed = _parse_common_format(pl.col("cell"), time_format)
        fits_sample = unparsed.head(_SAMPLE_CELLS).select(parsed.is_not_null().any()).item()
        if fits_sample and (time_format.is_utc or zones is None):
            zone = None if time_format.is_utc else default_zone
            unparsed = unparsed.with_columns(time=parsed)
            unparsed = unparsed.with_columns(time=_plausible_or_null(convert_to_utc(pl.col("time"), zone)))
            times = times.scatter(unparsed["row"], unparsed["time"])
            unparsed = unparsed.filter(pl.col("time").is_null())

    unparsed = unparsed.with_columns(cell=strip_or_null(pl.col("cell")))
    unparsed = unparsed.filter(pl.col("cell").str.len_bytes() <= _LONGEST_TIME_BYTES)
    is_number = pl.col("cell").str.contains(_NUMBER)
    numbers = unparsed.filter(is_number)
    if not numbers.is_empty():
        times = times.scatter(numbers["row"], _parse_numbers(numbers, default_zone))
    dates = unparsed.filter(~is_number)
    if not dates.is_empty():
        times = times.scatter(dates["row"], _parse_calendar_dates(dates, default_zone, ledger))
    return times.alias(cells.name)


def _parse_common_format(cell: pl.Expr, time_format: _TimeFormat) -> pl.Expr:
    if time_format == _TWITTER_FORMAT:
        # Twitter's times open with the weekday, which polars' quick parser doesn't know.
        cell = cell.str.slice(len("Mon "))
    return cell.str.to_datetime(time_format.pattern, time_unit="ms", strict=False, cache=False)


def _plausible_or_null(time: pl.Expr) -> pl.Expr:
    return pl.when(time.is_between(EARLIEST, LATEST)).then(time)


def _parse_numbers(rows: pl.DataFrame, default_zone: str | None) -> pl.Series:
    """Read each `cell` as a spreadsheet's count of days, as digits like 20240131, or else as an epoch time."""
    with_decimal_point = pl.col("cell").str.replace(r"^(\d{5,}),(\d+)$", "$1.$2")
    cell = with_decimal_point.str.replace_all(r"[,\s\u00a0\u202f]", "")
    # An epoch time that a spreadsheet has rounded to 1.70671E+09 can be hours out.
    is_rounded = cell.str.contains(r"^\d\.\d{5}E\+\d+$")
    value = pl.when(~is_rounded).then(cell.cast(pl.Float64, strict=False))
    wall_clock = pl.coalesce(_from_spreadsheet_days(value), _from_compact_digits(cell))
    time = pl.coalesce(convert_to_utc(wall_clock, default_zone), _from_epoch(value))
    return rows.select(_plausible_or_null(time)).to_series()


def _from_spreadsheet_days(days: pl.Expr) -> pl.Expr:
    seconds = ((days - _SPREADSHEET_DAY_OF_UNIX_EPOCH) * _SECONDS_PER_DAY).round()
    return pl.when(days.is_between(*_SPREADSHEET_DAY_RANGE)).then(seconds * 1000).cast(pl.Int64).cast(pl.Datetime("ms"))


def _from_compact_digits(cell: pl.Expr) -> pl.Expr:
    digits = pl.when(cell.str.contains(r"^(19|20)\d{6}(\d{6})?$")).then(cell.str.pad_end(len("YYYYMMDDhhmmss"), "0"))
    return digits.str.to_datetime("%Y%m%d%H%M%S", time_unit="ms", strict=False)


def _from_epoch(value: pl.Expr) -> pl.Expr:
    """Read epoch seconds, milliseconds, microseconds or nanoseconds, which are told apart by their size."""
    milliseconds = (
        pl.when(value < 1e11).then((value * 1000).round())
        .when(value < 1e14).then(value)
        .when(value < 1e17).then(value // 1e3)
        .when(value < 1e19).then(value // 1e6)
    )  # fmt: skip
    return pl.when(value >= 1e8).then(milliseconds).cast(pl.Int64).cast(TIME)


def _parse_calendar_dates(rows: pl.DataFrame, default_zone: str | None, ledger: Ledger) -> pl.Series:
    """Read each `cell` as a date in numbers or words, with or without a time of day and a zone."""
    worded = rows.filter(~pl.col("cell").str.contains(_NUMERIC_DATE))["cell"].unique()
    rewritten = pl.Series([_rewrite_worded_date(text) for text in worded], dtype=pl.String)
    numeric = pl.col("cell").replace(worded, rewritten)
    parts = rows.select("cell", "row_zone", parts=numeric.str.extract_groups(_NUMERIC_DATE)).unnest("parts")
    wall_clock = _join_date_and_time(_format_iso_date(parts, ledger))
    parts = parts.select("cell", "zone", "row_zone", wall_clock=wall_clock).with_row_index("row")

    times = pl.repeat(None, parts.height, dtype=TIME, eager=True)
    for (cell_zone, row_zone), group in parts.drop_nulls("wall_clock").group_by("zone", "row_zone"):
        zone = next((name for name in (cell_zone, row_zone) if name and is_known_zone(name)), default_zone)
        if cell_zone and zone is None:
            raise ledger.error(f"the zone of {group['cell'][0]!r} has no single meaning. Name it with --timezone.")
        instants = group.select(_plausible_or_null(convert_to_utc(pl.col("wall_clock"), zone))).to_series()
        times = times.scatter(group["row"], instants)
    return times


def _integer(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int64, strict=False)


def _format_iso_date(parts: pl.DataFrame, ledger: Ledger) -> pl.Expr:
    """Put the three numbers that `_NUMERIC_DATE` found in the order year, month, day."""
    first = _integer("first")
    middle = _integer("middle")
    last = _integer("last")
    is_year_first = pl.col("first").str.len_bytes() == 4
    year = pl.when(last >= 100).then(last).when(last > 70).then(last + 1900).otherwise(last + 2000)
    if _is_day_first(parts.filter(~is_year_first), ledger):
        reordered = pl.format("{}-{}-{}", year, middle, first)
    else:
        reordered = pl.format("{}-{}-{}", year, first, middle)
    return pl.when(is_year_first).then(pl.format("{}-{}-{}", first, middle, last)).otherwise(reordered)


def _join_date_and_time(date: pl.Expr) -> pl.Expr:
    """Add to a date the time of day that `_NUMERIC_DATE` found, if any."""
    am_pm = pl.col("am_pm").str.to_lowercase().str.head(1)
    hour = _integer("hour")
    hour = pl.when(am_pm.is_null()).then(hour).otherwise(hour % 12 + (am_pm == "p") * 12)
    text = pl.format("{} {}:{}", date, hour.fill_null(0), _integer("minute").fill_null(0))
    whole_minute = text.str.to_datetime("%Y-%m-%d %H:%M", time_unit="ms", strict=False)
    seconds = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    # The cast truncates, and 1.001 * 1000 is just under 1001.
    milliseconds = (seconds * 1000 + 1e-6).cast(pl.Int64)
    return whole_minute + pl.duration(milliseconds=milliseconds, time_unit="ms")


def _is_day_first(dates: pl.DataFrame, ledger: Ledger) -> bool:
    """Decide for a whole column whether 01/02/2024 is in February: by `--date-order`, or by a number above 12."""
    if ledger.options.date_order:
        return ledger.options.date_order == "dmy"
    first = dates["first"].cast(pl.Int64, strict=False)
    middle = dates["middle"].cast(pl.Int64, strict=False)
    shows_day_first = (first > 12).any()
    shows_month_first = (middle > 12).any()
    if shows_day_first == shows_month_first and (first != middle).any():
        # No country that writes dates with points puts the month first.
        if not shows_month_first and dates["cell"].str.contains(r"^\d+\.").all():
            return True
        ambiguous = dates["cell"].filter(first != middle)[0]
        raise ledger.error(
            f"in {ambiguous!r} the day and month can't be told apart. Set --date-order dmy or --date-order mdy."
        )
    return bool(shows_day_first)


def _rewrite_worded_date(text: str) -> str | None:
    """Rewrite a date such as `31 Jan 2024, 3pm PST` in numbers, year first. Return None unless it is a whole date."""
    if not re.search(r"[A-Za-z]{3}|^\d{8}T", text) or not re.search(r"\d", text):
        return None
    zones = []

    def record_zone(name: str | None, offset_seconds: int | None) -> None:
        if offset_seconds is None:
            zones.append(name or "")
        else:
            zones.append(_format_offset(offset_seconds))

    # dateutil would read GMT+2 the POSIX way, as two hours behind. It also fails on some labels in brackets, and on
    # the dot in Twitter's `3:00 PM · Jan 31, 2024`.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$|·", " ", text)
    try:
        # dateutil fills a missing year, month or day from the default, so the two results differ if any is missing.
        parsed = parser.parse(text, default=datetime(2001, 1, 1), tzinfos=record_zone)  # noqa: DTZ001
        with_other_default = parser.parse(text, default=datetime(2003, 3, 3), tzinfos=record_zone)  # noqa: DTZ001
    except ValueError, OverflowError, ArithmeticError:
        return None
    if parsed != with_other_default:
        return None
    zone = zones[0] if zones else ""
    return f"{parsed:%Y-%m-%d %H:%M:%S.%f} {zone}".strip()


def _format_offset(seconds: int) -> str:
    sign = "+" if seconds >= 0 else "-"
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{sign}{hours:02}{minutes:02}"
