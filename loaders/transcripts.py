"""Reading a transcript: plain text with a paragraph to a line, a table, SRT or WebVTT."""

import html
import re
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.graph.dtypes import TIME
from groundswell.graph.progress import log
from groundswell.loaders.assembly import fields
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.option_tables import read_option_table
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import PARQUET_MAGIC, WORKBOOK_MAGIC, explain_read_errors
from groundswell.loaders.sources import find_single_source
from groundswell.loaders.tables.columns import recognise_columns

MOST_PARAGRAPHS = 10_000
WORDS_PER_MINUTE = 160
# A plain number below this counts seconds from the start. A larger one is a spreadsheet's date or an epoch time.
_LONGEST_OFFSET_SECONDS = 30_000
_HEADER_SEARCH_LINES = 5
_LONGEST_COLUMN_NAME = 29
_OFFSET = r"(?:(?P<hours>\d{1,3}):)?(?P<minutes>\d{1,3}):(?P<seconds>\d{2}(?:[.,]\d+)?)"
# A subtitle: a line of `start --> end`, and then its text as far as the next blank line.
_CUE = re.compile(rf"(?m)^[^\S\n]*(?P<start>{_OFFSET})[^\S\n]*-->.*\n(?P<text>(?:[^\S\n]*\S.*(?:\n|$))*)")
_CUE_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
# Up to four capitalised words and a colon, as in `JIM LEHRER: ` or `>> Speaker 2: `.
_SPEAKER = r"^\s*(?:>>\s*)?\p{Lu}[\p{L}.'’-]*(?: [\p{Lu}\d][\p{L}.'’-]*){0,3}:\s+"


def read_transcript(path_or_frame: Any, starts_at: datetime | None, options: LoadOptions) -> pl.DataFrame:
    """Read a transcript's paragraphs, and when each was said.

    Args:
        path_or_frame: A `Path`, or a pandas or polars frame.
        starts_at: When the speaking began. It is needed where the transcript counts from its start, and where it has
            no times, which are then estimated from the number of words.
        options: How to read it.

    Returns:
        Each paragraph's `text`, without its speaker's name, and `at`, which is null if `starts_at` was needed and
        not given. A paragraph without a time of its own gets that of the one before, or else of the one after.
    """
    frame, ledger = _read_paragraphs(path_or_frame, options)
    frame = frame.with_columns(pl.col("text").str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars())
    frame = frame.filter(pl.col("text") != "")
    if not 0 < frame.height <= MOST_PARAGRAPHS:
        raise ledger.error(f"a transcript has from 1 to {MOST_PARAGRAPHS:,} paragraphs, and this has {frame.height:,}.")
    times = _find_times(frame, starts_at, ledger).fill_null(strategy="forward").fill_null(strategy="backward")
    frame = frame.with_columns(pl.col("text").str.replace(_SPEAKER, ""), at=times)
    if (frame["at"].diff().dt.total_milliseconds() < 0).any():
        raise ledger.error("the transcript's times go backwards.")
    return frame.select("text", "at")


def _read_paragraphs(path_or_frame: Any, options: LoadOptions) -> tuple[pl.DataFrame, Ledger]:
    """Read each paragraph's `text` and `start`, as they are written."""
    if isinstance(path_or_frame, Path):
        ledger = Ledger(str(path_or_frame), options)
        content = _read_text_unless_table(path_or_frame, ledger)
        if content is not None:
            return _split_paragraphs(content), ledger
    return read_option_table(path_or_frame, "transcript", options)


def _read_text_unless_table(path: Path, ledger: Ledger) -> str | None:
    with ExitStack() as cleanup:
        source = find_single_source(path, cleanup)
        with explain_read_errors(source, ledger):
            if source.read_magic().startswith((*WORKBOOK_MAGIC, PARQUET_MAGIC)):
                return None
            with source.open_text(ledger.options.encoding) as stream:
                content = stream.read()
    first_lines = content.split("\n", _HEADER_SEARCH_LINES)[:_HEADER_SEARCH_LINES]
    if any(_is_header(line, path.name) for line in first_lines):
        return None
    return content


def _is_header(line: str, file_name: str) -> bool:
    cells = re.split(r"[,;\t]", line)
    if any(len(cell) > _LONGEST_COLUMN_NAME for cell in cells):
        return False
    # A single word such as "Transcript" is a title, unless the file is named as a CSV.
    if len(cells) == 1 and ".csv" not in file_name:
        return False
    return recognise_columns(cells, "", LoadOptions(), "transcript") is not None


def _split_paragraphs(content: str) -> pl.DataFrame:
    """Split subtitles into their cues, and any other text into its lines."""
    cues = list(_CUE.finditer(content))
    if not cues:
        return pl.DataFrame({"text": content.split("\n")}).with_columns(start=pl.lit(None, pl.String))
    starts = [cue["start"] for cue in cues]
    texts = [html.unescape(_CUE_MARKUP.sub("", cue["text"])) for cue in cues]
    return pl.DataFrame({"start": starts, "text": texts})


def _find_times(frame: pl.DataFrame, starts_at: datetime | None, ledger: Ledger) -> pl.Series:
    """Read `start` as offsets from `starts_at`, or else as full times. If it is empty, estimate the offsets."""
    offsets = frame.select(_parse_offset_seconds(pl.col("start"))).to_series()
    has_offsets = offsets.null_count() < frame.height
    if not has_offsets and frame["start"].null_count() < frame.height:
        return fields.parse_time_or_reject(frame, "start", ledger)["start"]
    if starts_at is None:
        return pl.repeat(None, frame.height, dtype=TIME, eager=True)
    if not has_offsets:
        log.info("The transcript has no times, so they are estimated at %d words a minute", WORDS_PER_MINUTE)
        words_before = frame["text"].str.count_matches(r"\S+").cum_sum().shift(fill_value=0)
        offsets = words_before * 60 / WORDS_PER_MINUTE
    return ((offsets + starts_at.timestamp()) * 1000).cast(pl.Int64).cast(TIME)


def _parse_offset_seconds(cell: pl.Expr) -> pl.Expr:
    """Read `1:02:03.5`, `02:03` or a plain number as seconds."""
    cell = cell.str.strip_chars().replace("", None).str.replace(",", ".")
    parts = cell.str.extract_groups(f"^{_OFFSET}$")
    hours = parts.struct["hours"].cast(pl.Float64).fill_null(0)
    minutes = parts.struct["minutes"].cast(pl.Float64)
    seconds = parts.struct["seconds"].cast(pl.Float64)
    number = cell.cast(pl.Float64, strict=False)
    return pl.coalesce(hours * 3600 + minutes * 60 + seconds, pl.when(number < _LONGEST_OFFSET_SECONDS).then(number))
