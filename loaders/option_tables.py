"""Reading the small tables that an option names: departures, sentiment labels and events.

They are never loaded into the graph.
"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.graph.errors import UnknownFormatError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.loaders.assembly import fields
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import (
    HEAD_BYTES,
    PARQUET_MAGIC,
    WORKBOOK_MAGIC,
    explain_read_errors,
    read_parquet_table,
)
from groundswell.loaders.sources import Source, find_single_source
from groundswell.loaders.tables.aliases import ALIASES
from groundswell.loaders.tables.columns import recognise_columns
from groundswell.loaders.tables.data_rows import collect_data_rows
from groundswell.loaders.tables.delimited import read_delimited_table
from groundswell.loaders.tables.frames import RawTable, table_from_frame
from groundswell.loaders.tables.layout import SAMPLE_ROWS, find_layout
from groundswell.loaders.tables.workbook import read_sheets
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import strip_or_null
from groundswell.loaders.values.time_zones import convert_to_utc, convert_to_wall_clock

_POSITIVE_LABELS = ["positive", "pos", "+", "1", "+1", "1.0"]
_NEGATIVE_LABELS = ["negative", "neg", "-", "-1", "-1.0"]
_OTHER_LABELS = ["neutral", "neu", "mixed", "other", "none", "irrelevant", "unknown", "0"]


def read_option_table(path_or_frame: Any, kind: str, options: LoadOptions) -> tuple[pl.DataFrame, Ledger]:
    """Read a table of one kind as text.

    Args:
        path_or_frame: A `Path` to delimited text, a workbook or a Parquet file, or a pandas or polars frame.
        kind: A key of `ALIASES`.
        options: How to read it. `--map` and `--as` are for the data, and don't apply here.

    Returns:
        The rows, with their `line` and a column for every field of the kind, and a ledger to parse them with.
        The ledger is strict, because no summary would report a row that was left out.

    Raises:
        UnknownFormatError: If the header lacks the fields that the kind needs.
    """
    options = replace(options, strict=True, map={}, kind=None)
    if isinstance(path_or_frame, Path):
        ledger = Ledger(str(path_or_frame), options)
        with ExitStack() as cleanup:
            source = find_single_source(path_or_frame, cleanup)
            with explain_read_errors(source, ledger):
                table = _find_table(source, kind, ledger)
    else:
        ledger = Ledger("data frame", options)
        table = table_from_frame(path_or_frame)

    columns = recognise_columns(table.header, "", options, kind) if table else None
    if table is None or columns is None:
        raise UnknownFormatError(
            f"{ledger.file} is no table of {kind}: its header should name {', '.join(ALIASES[kind])}."
        )
    cells = {field: pl.lit(None, pl.String) for field in ALIASES[kind]}
    cells |= {field: pl.col(str(position)) for field, position in columns.positions.items()}
    return table.cells.select(LINE, **cells), ledger


def _find_table(source: Source, kind: str, ledger: Ledger) -> RawTable | None:
    """Read a file's cells. Of a workbook, read the first sheet with a table of this kind."""
    magic = source.read_magic()
    if magic.startswith(PARQUET_MAGIC):
        return read_parquet_table(source, ledger)
    if magic.startswith(WORKBOOK_MAGIC):
        for rows in read_sheets(source, ledger).values():
            if layout := find_layout(rows[:SAMPLE_ROWS], "", ledger.options, kind):
                return collect_data_rows(rows, layout, ledger)
        return None
    with source.open_text(ledger.options.encoding) as stream:
        head = stream.read(HEAD_BYTES)
    try:
        return read_delimited_table(source, head, ledger, kind).table
    except UnknownFormatError:
        return None


def _parse_exact_ids(frame: pl.DataFrame, column: str, ledger: Ledger) -> pl.DataFrame:
    """Parse a column of ids. A rounded one is rejected, and a row without one is dropped."""
    frame = fields.parse_id_columns(frame, [column])
    is_rounded = ids.is_rounded(pl.col(column))
    frame = ledger.reject_rows(frame, is_rounded, "a spreadsheet has rounded the id; save the column as text")
    return frame.drop_nulls(column)


def read_departures(path_or_frame: Any, options: LoadOptions) -> pl.DataFrame:
    """Read who left the community, and when.

    Args:
        path_or_frame: The table. A row without a date is someone who has not left.
        options: How to read it.

    Returns:
        For those who left, `user`, which is an id or a handle, and `at`.
    """
    frame, ledger = read_option_table(path_or_frame, "departures", options)
    frame = _parse_exact_ids(frame, "user", ledger)
    frame = fields.parse_time_or_reject(frame, "at", ledger)
    return frame.select("user", "at").drop_nulls()


def read_labels(path_or_frame: Any, options: LoadOptions) -> pl.DataFrame:
    """Read which posts are labelled positive and which negative.

    Args:
        path_or_frame: The table. Neutral, mixed and blank labels are passed over, as is a post that has both classes.
        options: How to read it.

    Returns:
        Each post's `id`, in order, and whether it is `positive`.
    """
    frame, ledger = read_option_table(path_or_frame, "labels", options)
    frame = _parse_exact_ids(frame, "id", ledger)
    label = strip_or_null(pl.col("sentiment")).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".!")
    frame = frame.with_columns(label=label.str.replace("−", "-").str.replace(r"[.,]0+$", ""))
    is_known = pl.col("label").is_in(_POSITIVE_LABELS + _NEGATIVE_LABELS + _OTHER_LABELS)
    frame = ledger.reject_rows(
        frame, ~is_known, "a sentiment is positive, negative, neutral, mixed, other or blank", "sentiment"
    )

    is_positive = dict.fromkeys(_POSITIVE_LABELS, True) | dict.fromkeys(_NEGATIVE_LABELS, False)
    # Where the only labels are 1 and 0, 0 is negative. Beside any other label it is neutral.
    if set(frame["label"].drop_nulls()) <= {"0", "1"}:
        is_positive["0"] = False
    positive = pl.col("label").replace_strict(is_positive, default=None, return_dtype=pl.Boolean)
    labels = frame.select("id", positive=positive).drop_nulls().unique().unique("id", keep="none")
    if labels.is_empty():
        raise ledger.error("no row's sentiment is positive or negative.")
    return labels.sort("id")


def read_events(path_or_frame: Any, options: LoadOptions) -> pl.DataFrame:
    """Read a list of events, each with its hashtag and period.

    Args:
        path_or_frame: The table. An event with no end lasts a day. If an event lasts whole days and ends at
            midnight, its end is taken as a date, and that day is included.
        options: How to read it.

    Returns:
        `hashtag`, `start` and `end`, in order of start.
    """
    frame, ledger = read_option_table(path_or_frame, "events", options)
    frame = fields.parse_time_or_reject(frame, "start", ledger)
    frame = fields.parse_time_or_reject(frame, "end", ledger)
    hashtags = [fold_hashtag((tag or "").strip()) for tag in frame["hashtag"]]
    frame = frame.with_columns(hashtag=pl.Series(hashtags, dtype=pl.String))
    is_incomplete = pl.col("hashtag").is_null() | pl.col("start").is_null()
    frame = ledger.reject_rows(frame, is_incomplete, "an event needs a hashtag and a start")
    frame = ledger.reject_rows(frame, pl.col("end") < pl.col("start"), "the event ends before it starts")

    local_start = convert_to_wall_clock(pl.col("start"), options.timezone)
    local_end = convert_to_wall_clock(pl.coalesce("end", "start"), options.timezone)
    are_dates = (local_start.dt.time() == pl.time()) & (local_end.dt.time() == pl.time())
    a_day_later = convert_to_utc(local_end.dt.offset_by("1d"), options.timezone)
    end = pl.when(pl.col("end").is_null() | are_dates).then(a_day_later).otherwise("end")
    return frame.select("hashtag", "start", end=end).unique().sort("start", "hashtag")
