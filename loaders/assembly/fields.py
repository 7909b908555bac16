"""Parsing the columns of canonical rows, and recording in the ledger the values that can't be parsed."""

import polars as pl

from groundswell.graph.dtypes import TEXT
from groundswell.graph.schema import Node
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import CELL, repair_cells, strip_or_null
from groundswell.loaders.values.numbers import parse_counts
from groundswell.loaders.values.text import is_untidy, tidy, unescape
from groundswell.loaders.values.times import parse_times

EXTRA = "extra:"  # starts the name of a column that holds none of our fields
CLASH_PREFIX = "imported_"  # is put before such a column's name if one of our properties has that name
# A number with a leading zero or over fifteen digits is a code, such as a postcode or an id, and stays text.
_INTEGER = r"^-?(0|[1-9]\d{0,14})$"
_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d{1,2})?$"


def parse_time_or_reject(
    frame: pl.DataFrame, column: str, ledger: Ledger, *, utc: bool = False, zones: pl.Series | None = None
) -> pl.DataFrame:
    """Parse the time at which each row happened, and reject the rows where it is given but can't be read.

    Loading such a row without its time would put it in every window.

    Args:
        frame: The rows, with their `line`.
        column: The column of times. If it is already parsed, nothing is done.
        ledger: Records the rejected rows.
        utc: Whether the column is known to be in UTC.
        zones: Each row's zone, where the table has a column of them.

    Returns:
        The other rows, with the column parsed.
    """
    if frame.schema[column] != TEXT:
        return frame
    frame = frame.with_columns(_time=parse_times(frame[column], ledger, utc=utc, zones=zones))
    if frame["_time"].null_count() > frame[column].null_count():
        unreadable = pl.col("_time").is_null() & strip_or_null(pl.col(column)).is_not_null()
        frame = ledger.reject_rows(frame, unreadable, "the time can't be read", column)
    return frame.drop(column).rename({"_time": column})


def parse_time_columns(frame: pl.DataFrame, columns: list[str], ledger: Ledger) -> pl.DataFrame:
    """Parse those of the columns that are still text as times. A value that can't be read becomes null."""
    return frame.with_columns(parse_times(frame[name], ledger) for name in columns if frame.schema[name] == TEXT)


def parse_count_columns(frame: pl.DataFrame, columns: list[str], ledger: Ledger) -> pl.DataFrame:
    """Parse columns as counts. A value that can't be read becomes null, with a note in the ledger."""
    return frame.with_columns(parse_counts(frame[name], ledger) for name in columns)


def parse_id_columns(frame: pl.DataFrame, columns: list[str], *, rtweet: bool = True) -> pl.DataFrame:
    """Parse columns with `ids.parse_ids`, which explains `rtweet`. Rounded ids are marked, not yet discarded."""
    return frame.with_columns(ids.parse_ids(frame[name], rtweet=rtweet).alias(name) for name in columns)


def discard_rounded_ids(frame: pl.DataFrame, columns: list[str], ledger: Ledger) -> pl.DataFrame:
    """Make the rounded ids in parsed columns null, and note in the ledger how many there were."""
    counts = frame.select(ids.is_rounded(pl.col(columns)).sum()).row(0)
    ledger.note("{n} ids were rounded by a spreadsheet, as in 1.23457E+18, and are treated as absent", sum(counts))
    affected = [name for name, count in zip(columns, counts, strict=True) if count]
    return frame.with_columns(ids.exact_or_null(pl.col(name)) for name in affected)


def parse_free_text(cells: pl.Series) -> pl.Series:
    """Tidy a column of free text. R's `NA` becomes null, but words such as `None` and `null` stay as they are."""
    return repair_cells(cells, is_untidy(CELL) | (CELL == "NA"), tidy(CELL.replace("NA", None)))


def unescape_cells(cells: pl.Series) -> pl.Series:
    """Undo the HTML escapes that Twitter puts in a column of text."""
    return repair_cells(cells, CELL.str.contains("&", literal=True), unescape(CELL))


def parse_extra_columns(frame: pl.DataFrame, node: Node) -> list[pl.Series]:
    """Parse the columns that hold none of our fields, as numbers or flags where every cell is one.

    Args:
        frame: Rows in which the names of those columns start with `EXTRA`.
        node: The kind of node that the columns will be properties of.

    Returns:
        The columns that are not wholly blank, each under the name of its property.
    """
    # `user` and `as_of` are columns of the analyses' working tables.
    ours = {*node.schema, "user", "as_of"}
    columns = {}
    for name in frame.columns:
        if name.startswith(EXTRA):
            own = name.removeprefix(EXTRA)
            cells = frame.select(tidy(strip_or_null(pl.col(name)))).to_series()
            if cells.null_count() < len(cells):
                columns[CLASH_PREFIX + own if own in ours else own] = _cast_to_inferred_type(cells)
    return [cells.alias(name) for name, cells in columns.items()]


def _cast_to_inferred_type(cells: pl.Series) -> pl.Series:
    if cells.str.contains(_INTEGER).all():
        return cells.cast(pl.Int64)
    if cells.str.contains(_NUMBER).all():
        return cells.cast(pl.Float64)
    if cells.str.contains(r"(?i)^(true|false)$").all():
        return cells.str.to_lowercase() == "true"
    return cells
