"""Parsing counts, weights and coordinates, with the separators of any locale."""

import polars as pl

from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values.cells import strip_or_null

_LARGEST_COUNT = 2**53
_DIGIT_SPACERS = r"[\s\u00a0\u202f'’_]"
# 1,234,567 or 1.234.567 or India's 12,34,567, perhaps with decimals that are zero.
_GROUPED_COUNT = r"^[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+(?:\.0+)?|(?:\.\d{3})+(?:,0+)?)$"
_SUFFIX_SCALES = {"k": 1e3, "m": 1e6}
# A mark is the decimal one if other than three digits follow it, if the other mark groups thousands, or if the digits
# before it can't be a first group.
_SHOWS_DECIMAL_COMMA = r",(?:\d{1,2}|\d{4,})(?:[eE].*)?$|\.\d{3}[.,]\d|^-?(?:0|\d{4,}),\d"
_SHOWS_DECIMAL_POINT = r"\.(?:\d{1,2}|\d{4,})(?:[eE].*)?$|,\d{3}[.,]\d|^-?(?:0|\d{4,})\.\d"


def parse_counts(cells: pl.Series, ledger: Ledger) -> pl.Series:
    """Read whole numbers, such as `1,234`, `12.0` or `1.5K`.

    A count has no decimals, so `1.234` and `1,234` both mean 1234.

    Args:
        cells: A column of text.
        ledger: Gets a note if any cell is not a count.

    Returns:
        The counts, null where a cell is blank or is not a count.
    """
    counts = cells.cast(pl.Int64, strict=False)
    if counts.null_count() == cells.null_count():
        return counts

    text = _normalise_numbers(cells)
    # Floats printed with three decimals: a value such as 0.000 or 1234.000 shows that the mark groups no thousands.
    if text.str.contains(r"^\d+[.,]000$").all() and text.str.contains(r"^0|^\d{4}").any():
        text = text.str.head(-len(".000"))
    counts = text.to_frame("cell").select(_parse_formatted_count(pl.col("cell"))).to_series()

    unreadable = text.filter(counts.is_null()).drop_nulls()
    if not unreadable.is_empty():
        example = unreadable[0][:30]
        ledger.note(
            f"{{n}} values of {cells.name}, such as {example!r}, are not counts and were left unknown", len(unreadable)
        )
    return counts.alias(cells.name)


def _parse_formatted_count(cell: pl.Expr) -> pl.Expr:
    without_grouping = cell.str.replace(r"[.,]0{1,2}$", "").str.replace_all(r"[.,]", "")
    without_suffix = cell.str.replace(",", ".").str.strip_chars_end("kKmM")
    number = pl.when(cell.str.contains(_GROUPED_COUNT)).then(without_grouping).otherwise(without_suffix)
    scale = cell.str.extract(r"\d([kKmM])$").str.to_lowercase().replace_strict(_SUFFIX_SCALES, default=1.0)
    value = (number.cast(pl.Float64, strict=False) * scale).round(3)
    is_count = (value == value.round()) & (value.abs() < _LARGEST_COUNT)
    return pl.when(is_count).then(value).cast(pl.Int64)


def parse_weights(cells: pl.Series, ledger: Ledger) -> pl.Series:
    """Read decimal numbers, with the decimal mark that `--decimal` gives or that the column shows.

    Args:
        cells: A column of text.
        ledger: Holds the options, and names the file in an error.

    Returns:
        The numbers, null where a cell is blank or is not a finite number.

    Raises:
        InputError: If the decimal mark is not given and can't be inferred.
    """
    text = _normalise_numbers(cells)
    decimal_mark = ledger.options.decimal or _infer_decimal_mark(text, ledger)
    if decimal_mark == ",":
        text = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    weights = text.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    return weights.set(~weights.is_finite().fill_null(True), None).alias(cells.name)


def _infer_decimal_mark(text: pl.Series, ledger: Ledger) -> str:
    if text.str.contains(_SHOWS_DECIMAL_COMMA).any():
        return ","
    if text.str.contains(_SHOWS_DECIMAL_POINT).any():
        return "."
    # 1,234 is always ambiguous. 1.234 is ambiguous only beside whole numbers: alone, it is how programs print floats.
    has_whole_numbers = text.str.contains(r"^-?\d+$").any()
    ambiguous = text.filter(text.str.contains(r"\d[.,]\d{3}$" if has_whole_numbers else r"\d,\d{3}$"))
    if not ambiguous.is_empty():
        raise ledger.error(
            f"the weight {ambiguous[0]!r} could be about one or about a thousand. Set --decimal . or --decimal ,"
        )
    return "."


def _normalise_numbers(cells: pl.Series) -> pl.Series:
    """Make blanks null, turn full-width digits and minus signs into ASCII, and remove spacers between digits."""
    cell = strip_or_null(pl.col("cell")).str.normalize("NFKC").str.replace_all(_DIGIT_SPACERS, "").str.replace("−", "-")
    return cells.to_frame("cell").select(cell).to_series()


def parse_degrees(cell: pl.Expr, limit: int) -> pl.Expr:
    """Read a latitude or longitude, with either decimal mark.

    Args:
        cell: The text.
        limit: The largest absolute value: 90 for a latitude, 180 for a longitude.

    Returns:
        The degrees, null where the text is not a number within the limit.
    """
    degrees = cell.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    return pl.when(degrees.abs() <= limit).then(degrees)
