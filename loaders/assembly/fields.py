"""Typing the columns of canonical rows, and accounting for the values that can't be typed."""

import polars as pl

from groundswell.graph.dtypes import TEXT
from groundswell.graph.layers import stored_names
from groundswell.graph.schema import Node
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import CELL, filled, mended
from groundswell.loaders.values.numbers import parse_counts
from groundswell.loaders.values.text import is_untidy, tidy, unescape
from groundswell.loaders.values.times import parse_times

EXTRA = "extra:"  # marks a column of the user's own
CLASH_PREFIX = "imported_"
_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d{1,2})?$"


def with_event_time(
    frame: pl.DataFrame, name: str, ledger: Ledger, *, utc: bool = False, zones: pl.Series | None = None
) -> pl.DataFrame:
    """A row whose own time can't be read is rejected: with none, it would fall in every window."""
    if frame.schema[name] != TEXT:
        return frame
    frame = frame.with_columns(_time=parse_times(frame[name], ledger, utc=utc, zones=zones))
    if frame["_time"].null_count() > frame[name].null_count():
        unread = pl.col("_time").is_null() & filled(pl.col(name)).is_not_null()
        frame = ledger.reject_rows(frame, unread, "the time can't be read", name)
    return frame.drop(name).rename({"_time": name})


def with_times(frame: pl.DataFrame, names: list[str], ledger: Ledger) -> pl.DataFrame:
    """Lesser times, which are left unknown where they can't be read."""
    return frame.with_columns(parse_times(frame[name], ledger) for name in names if frame.schema[name] == TEXT)


def with_counts(frame: pl.DataFrame, names: list[str], ledger: Ledger) -> pl.DataFrame:
    return frame.with_columns(parse_counts(frame[name], ledger) for name in names)


def with_ids(frame: pl.DataFrame, names: list[str], *, rtweet: bool = True) -> pl.DataFrame:
    return frame.with_columns(ids.parse_ids(frame[name], rtweet=rtweet).alias(name) for name in names)


def without_rounded(frame: pl.DataFrame, names: list[str], ledger: Ledger) -> pl.DataFrame:
    rounded = frame.select(ids.is_rounded(pl.col(names)).sum()).row(0)
    ledger.note("{n} ids were rounded by a spreadsheet, as in 1.23457E+18, and are treated as absent", sum(rounded))
    return frame.with_columns(ids.exact(pl.col(name)) for name, count in zip(names, rounded, strict=True) if count)


def prose(cells: pl.Series) -> pl.Series:
    """Free text, in which R's bare NA is still nothing."""
    return mended(cells, is_untidy(CELL) | (CELL == "NA"), tidy(CELL.replace("NA", None)))


def unescaped(cells: pl.Series) -> pl.Series:
    return mended(cells, CELL.str.contains("&", literal=True), unescape(CELL))


def extras(frame: pl.DataFrame, node: Node) -> list[pl.Series]:
    """The user's own columns, as numbers or flags where every cell is one."""
    ours = stored_names(node)
    columns = {}
    for name in frame.columns:
        if name.startswith(EXTRA):
            own = name.removeprefix(EXTRA)
            cells = frame.select(tidy(filled(pl.col(name)))).to_series()
            if cells.null_count() < len(cells):
                columns[CLASH_PREFIX + own if own in ours else own] = _typed(cells)
    return [cells.alias(name) for name, cells in columns.items()]


def _typed(cells: pl.Series) -> pl.Series:
    if cells.str.contains(r"^-?(0|[1-9]\d{0,14})$").all():
        return cells.cast(pl.Int64)
    if cells.str.contains(_NUMBER).all():
        return cells.cast(pl.Float64)
    if cells.str.contains(r"(?i)^(true|false)$").all():
        return cells.str.to_lowercase() == "true"
    return cells
