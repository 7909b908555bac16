"""A transcript: plain text with a paragraph to a line, a table, SRT or WebVTT."""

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
from groundswell.loaders.option_tables import one_source, read_option_table
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import WORKBOOK_MAGIC, explained
from groundswell.loaders.tables.columns import recognise

MOST_PARAGRAPHS = 10_000
WORDS_A_MINUTE = 160
_CLOCK = r"(?:(\d{1,3}):)?(\d{1,3}):(\d{2}(?:[.,]\d+)?)"
_CUE = re.compile(rf"(?m)^[^\S\n]*({_CLOCK})[^\S\n]*-->.*\n((?:[^\S\n]*\S.*(?:\n|$))*)")
_SPEAKER = r"^\s*(?:>>\s*)?\p{Lu}[\p{L}.'’-]*(?: [\p{Lu}\d][\p{L}.'’-]*){0,3}:\s+"


def read_transcript(given: Any, starts_at: datetime | None, options: LoadOptions) -> pl.DataFrame:
    """Each paragraph's `text`, without its speaker, and `at`.

    Times that count from the start need `starts_at`, or are null.
    """
    ledger = Ledger(str(given) if isinstance(given, Path) else "data frame", options)
    content = _text_of(given, ledger) if isinstance(given, Path) else None
    if content is None:
        frame, ledger = read_option_table(given, "transcript", options)
    elif cues := _CUE.findall(content):
        frame = pl.DataFrame(
            {
                "start": [cue[0] for cue in cues],
                "text": [html.unescape(re.sub(r"<[^<>]*>|\{\\[^{}]*\}", "", cue[-1])) for cue in cues],
            }
        )
    else:
        frame = pl.DataFrame({"text": content.split("\n")}).with_columns(start=pl.lit(None, pl.String))
    frame = frame.with_columns(
        pl.col("text").str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    ).filter(pl.col("text") != "")
    if not 0 < frame.height <= MOST_PARAGRAPHS:
        raise ledger.error(f"a transcript has from 1 to {MOST_PARAGRAPHS:,} paragraphs, and this has {frame.height:,}.")
    frame = frame.with_columns(
        pl.col("text").str.replace(_SPEAKER, ""),
        at=_times(frame, starts_at, ledger).fill_null(strategy="forward").fill_null(strategy="backward"),
    )
    if (frame["at"].diff().dt.total_milliseconds() < 0).any():
        raise ledger.error("the transcript's times go backwards.")
    return frame.select("text", "at")


def _text_of(path: Path, ledger: Ledger) -> str | None:
    """The file's text; None if it is a table."""
    with ExitStack() as cleanup, explained(source := one_source(path, cleanup), ledger):
        if source.head().startswith((*WORKBOOK_MAGIC, b"PAR1")):
            return None
        with source.open_text(ledger.options.encoding) as stream:
            content = stream.read()
    headers = [re.split(r"[,;\t]", line) for line in content.split("\n", 5)[:5]]
    has_header = any(
        all(len(cell) < 30 for cell in cells)
        and (len(cells) > 1 or ".csv" in path.name)
        and recognise(cells, "", LoadOptions(), "transcript")
        for cells in headers
    )
    return None if has_header else content


def _times(frame: pl.DataFrame, starts_at: datetime | None, ledger: Ledger) -> pl.Series:
    cell = pl.col("start").str.strip_chars().replace("", None).str.replace(",", ".")
    parts = [cell.str.extract(f"^{_CLOCK}$", group).cast(pl.Float64) for group in (1, 2, 3)]
    plain = cell.cast(pl.Float64, strict=False)
    seconds = frame.select(
        pl.coalesce(parts[0].fill_null(0) * 3600 + parts[1] * 60 + parts[2], pl.when(plain < 30_000).then(plain))
    ).to_series()
    if seconds.null_count() == frame.height and frame["start"].null_count() < frame.height:
        return fields.with_event_time(frame, "start", ledger)["start"]
    if seconds.null_count() == frame.height and starts_at:
        log.info("The transcript has no times, so they are estimated at %d words a minute", WORDS_A_MINUTE)
        seconds = frame["text"].str.count_matches(r"\S+").cum_sum().shift(fill_value=0) * 60 / WORDS_A_MINUTE
    return (
        ((seconds + starts_at.timestamp()) * 1000).cast(pl.Int64).cast(TIME)
        if starts_at
        else pl.repeat(None, frame.height, dtype=TIME, eager=True)
    )
