"""Counts and weights, with the separators of any locale."""

import polars as pl

from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values.cells import filled

_LARGEST_COUNT = 2**53
_SPACING = r"[\s\u00a0\u202f'’_]"


def parse_counts(cells: pl.Series, ledger: Ledger) -> pl.Series:
    """Whole numbers. A count has no decimals, so 1.234 and 1,234 are both a thousand and more."""
    counts = cells.cast(pl.Int64, strict=False)
    if counts.null_count() == cells.null_count():
        return counts
    text = cells.to_frame("n").select(_tidy(pl.col("n"))).to_series()
    if text.str.contains(r"^\d+[.,]000$").all() and text.str.contains(r"^0|^\d{4}").any():
        text = text.str.head(-4)  # a column of floats printed with three decimals
    cell = pl.col("n")
    grouped = cell.str.contains(r"^[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+(?:\.0+)?|(?:\.\d{3})+(?:,0+)?)$")
    ungrouped = cell.str.replace(r"[.,]0{1,2}$", "").str.replace_all(r"[.,]", "")
    scale = cell.str.extract(r"\d([kKmM])$").str.to_lowercase().replace_strict({"k": 1e3, "m": 1e6}, default=1.0)
    number = pl.when(grouped).then(ungrouped).otherwise(cell.str.replace(",", ".").str.strip_chars_end("kKmM"))
    value = (number.cast(pl.Float64, strict=False) * scale).round(3)
    counts = (
        text.to_frame("n")
        .select(pl.when((value == value.round()) & (value.abs() < _LARGEST_COUNT)).then(value).cast(pl.Int64))
        .to_series()
    )
    unread = text.filter(counts.is_null()).drop_nulls()
    if not unread.is_empty():
        ledger.note(
            f"{{n}} values of {cells.name}, such as {unread[0][:30]!r}, are not counts and were left unknown",
            len(unread),
        )
    return counts.alias(cells.name)


def parse_weights(cells: pl.Series, ledger: Ledger) -> pl.Series:
    """Finite numbers; null where a cell is blank or isn't one."""
    text = cells.to_frame("n").select(_tidy(pl.col("n"))).to_series()
    if (ledger.options.decimal or _decimal_mark(text, ledger)) == ",":
        text = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    weights = text.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    return weights.set(~weights.is_finite().fill_null(True), None).alias(cells.name)


def _decimal_mark(text: pl.Series, ledger: Ledger) -> str:
    if text.str.contains(r",(?:\d{1,2}|\d{4,})(?:[eE].*)?$|\.\d{3}[.,]\d|^-?(?:0|\d{4,}),\d").any():
        return ","
    if text.str.contains(r"\.(?:\d{1,2}|\d{4,})(?:[eE].*)?$|,\d{3}[.,]\d|^-?(?:0|\d{4,})\.\d").any():
        return "."
    # A point before three digits is doubtful only beside plain whole numbers: alone, it is how programs print floats.
    doubtful = text.filter(
        text.str.contains(r"\d,\d{3}$" if not text.str.contains(r"^-?\d+$").any() else r"\d[.,]\d{3}$")
    )
    if not doubtful.is_empty():
        raise ledger.error(
            f"the weight {doubtful[0]!r} could be about one or about a thousand. Set --decimal . or --decimal ,"
        )
    return "."


def _tidy(cell: pl.Expr) -> pl.Expr:
    return filled(cell).str.normalize("NFKC").str.replace_all(_SPACING, "").str.replace("−", "-")


def parse_degrees(cell: pl.Expr, limit: int) -> pl.Expr:
    degrees = cell.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    return pl.when(degrees.abs() <= limit).then(degrees)
