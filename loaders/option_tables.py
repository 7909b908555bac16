"""The small tables that an option names: departures, sentiment labels, a list of events. They enter no graph."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.graph.errors import InputError, UnknownFormatError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.loaders.assembly import fields
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import HEAD_BYTES, WORKBOOK_MAGIC, explained, parquet_table
from groundswell.loaders.sources import Source, find_sources
from groundswell.loaders.tables.aliases import ALIASES
from groundswell.loaders.tables.columns import recognise
from groundswell.loaders.tables.delimited import delimited_table
from groundswell.loaders.tables.frames import RawTable, frame_table, pandas_table
from groundswell.loaders.tables.grid import SAMPLE_ROWS, find_layout, gather
from groundswell.loaders.tables.workbook import sheets_of
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import filled

_FEELINGS = dict.fromkeys(["positive", "pos", "+", "1", "+1", "1.0"], True) | dict.fromkeys(
    ["negative", "neg", "-", "-1", "-1.0"], False
)
_NO_FEELING = ("neutral", "neu", "mixed", "other", "none", "irrelevant", "unknown", "0")


def one_source(path: Path, cleanup: ExitStack) -> Source:
    sources = find_sources(path, cleanup)
    if len(sources) != 1:
        raise InputError(f"{path} holds {len(sources)} files. Name one.")
    return sources[0]


def read_option_table(given: Any, kind: str, options: LoadOptions) -> tuple[pl.DataFrame, Ledger]:
    """The kind's fields as text, from a file or a frame. The ledger is strict: a row left out would go unnoticed."""
    ledger = Ledger(
        str(given) if isinstance(given, Path) else "data frame", replace(options, strict=True, map={}, kind=None)
    )
    with ExitStack() as cleanup:
        if isinstance(given, Path):
            source = one_source(given, cleanup)
            with explained(source, ledger):
                table = _table(source, kind, ledger)
        else:
            table = frame_table(given) if isinstance(given, pl.DataFrame) else pandas_table(given)
    columns = recognise(table.header, "", ledger.options, kind) if table else None
    if table is None or columns is None:
        raise UnknownFormatError(
            f"{ledger.file} is no table of {kind}: its header should name {', '.join(ALIASES[kind])}."
        )
    cells = {
        field: pl.col(str(columns.positions[field])) if field in columns.positions else pl.lit(None, pl.String)
        for field in ALIASES[kind]
    }
    return table.cells.select(LINE, **cells), ledger


def _table(source: Source, kind: str, ledger: Ledger) -> RawTable | None:
    if source.head().startswith(b"PAR1"):
        return parquet_table(source, ledger)
    if source.head().startswith(WORKBOOK_MAGIC):
        found = (
            (rows, find_layout(rows[:SAMPLE_ROWS], "", ledger.options, kind))
            for rows in sheets_of(source, ledger).values()
        )
        return next((gather(rows, layout, ledger) for rows, layout in found if layout), None)
    with source.open_text(ledger.options.encoding) as stream:
        head = stream.read(HEAD_BYTES)
    try:
        return delimited_table(source, head, ledger, kind)[0]
    except UnknownFormatError:
        return None


def _with_exact_ids(frame: pl.DataFrame, name: str, ledger: Ledger) -> pl.DataFrame:
    frame = fields.with_ids(frame, [name])
    return ledger.reject_rows(
        frame, ids.is_rounded(pl.col(name)), "a spreadsheet has rounded the id; save the column as text"
    ).drop_nulls(name)


def read_departures(given: Any, options: LoadOptions) -> pl.DataFrame:
    """`user`, an id or handle, and when they left `at`. A row without a date is someone who hasn't."""
    frame, ledger = read_option_table(given, "departures", options)
    return (
        fields.with_event_time(_with_exact_ids(frame, "user", ledger), "at", ledger).select("user", "at").drop_nulls()
    )


def read_labels(given: Any, options: LoadOptions) -> pl.DataFrame:
    """`id` and whether it is `positive`. Neutral, mixed and blank labels are passed over, as are two that disagree."""
    frame, ledger = read_option_table(given, "labels", options)
    word = filled(pl.col("sentiment")).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".!")
    frame = _with_exact_ids(frame, "id", ledger).with_columns(
        word=word.str.replace("−", "-").str.replace(r"[.,]0+$", "")
    )
    known = pl.col("word").is_in([*_FEELINGS, *_NO_FEELING])
    frame = ledger.reject_rows(
        frame, ~known, "a sentiment is positive, negative, neutral, mixed, other or blank", "sentiment"
    )
    # Among ones and zeros, zero is the other class; beside minus ones it is neutral.
    binary = set(frame["word"].drop_nulls()) <= {"0", "1"}
    positive = pl.col("word").replace_strict(
        _FEELINGS | ({"0": False} if binary else {}), default=None, return_dtype=pl.Boolean
    )
    labels = frame.select("id", positive=positive).drop_nulls().unique().unique("id", keep="none")
    if labels.is_empty():
        raise ledger.error("no row's sentiment is positive or negative.")
    return labels


def read_events(given: Any, options: LoadOptions) -> pl.DataFrame:
    """`hashtag`, `start` and `end`. An event with no end lasts a day, and an end that is a date includes that day."""
    frame, ledger = read_option_table(given, "events", options)
    frame = fields.with_event_time(fields.with_event_time(frame, "start", ledger), "end", ledger)
    frame = frame.with_columns(
        hashtag=pl.Series([fold_hashtag((tag or "").strip()) for tag in frame["hashtag"]], dtype=pl.String)
    )
    frame = ledger.reject_rows(
        frame, pl.col("hashtag").is_null() | pl.col("start").is_null(), "an event needs a hashtag and a start"
    )
    frame = ledger.reject_rows(frame, pl.col("end") < pl.col("start"), "the event ends before it starts")
    last = pl.coalesce("end", "start")
    whole_day = pl.col("end").is_null() | ((last - pl.col("start")).dt.total_milliseconds() % 86_400_000 == 0) & (
        last.dt.convert_time_zone(_named_zone(options)).dt.time() == pl.time()
    )
    return (
        frame.select("hashtag", "start", end=pl.when(whole_day).then(last.dt.offset_by("1d")).otherwise(last))
        .unique()
        .sort("start", "hashtag")
    )


def _named_zone(options: LoadOptions) -> str:
    return options.timezone if options.timezone and "/" in options.timezone else "UTC"
