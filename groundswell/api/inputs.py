"""Finding, hashing and reading the files and frames that a command names."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.analyses.registry import list_computed_columns
from groundswell.graph import model
from groundswell.graph.errors import UnknownFormatError, UsageError
from groundswell.graph.parallel import map_on_workers
from groundswell.graph.progress import show_progress, stage
from groundswell.loaders.assembly.fields import CLASH_PREFIX
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import (
    FRAME_NAME,
    Hashes,
    Reading,
    hash_frame,
    hash_source,
    is_read_in_chunks,
    read_frame,
    read_source,
)
from groundswell.loaders.sources import Source, find_sources
from groundswell.loaders.tables.aliases import normalise_column_name
from groundswell.loaders.tables.columns import is_mappable


@dataclass(frozen=True, eq=False)
class Input:
    """A file or a frame, with the options that it is read by."""

    options: LoadOptions
    hashes: Hashes
    source: Source | None = None
    frame: Any = None

    @property
    def name(self) -> str:
        """What messages and the list of loads call it."""
        return self.source.name if self.source else FRAME_NAME

    @property
    def path(self) -> str | None:
        """Its absolute path, if it has one."""
        return self.source.path if self.source else None

    def read(self, clashing_ids: dict[str, pl.Series] | None = None) -> Reading:
        """Read it in this process, and reject the rows that have one of some ids, given by table."""
        if self.source:
            return _rename_clashing_columns(read_source(self.source, self.options, clashing_ids))
        return _rename_clashing_columns(read_frame(self.frame, self.options, clashing_ids))


def find_all_sources(files: tuple[Any, ...], options: LoadOptions, cleanup: ExitStack) -> list[Source]:
    """Return the files that a command's paths stand for. They stay readable until `cleanup` closes."""
    if unknown := [name for name in options.map if not is_mappable(name)]:
        raise UsageError(
            f"--map {unknown[0]}=… names no field. Common ones are id, text, created_at, user_id, screen_name, "
            "source, target and weight."
        )
    return [source for file in files if not _is_frame(file) for source in find_sources(file, cleanup)]


def hash_inputs(sources: list[Source], files: tuple[Any, ...], options: LoadOptions) -> list[Input]:
    """Return the sources, and the frames among `files`. Of those that would be read alike, only the first is kept."""
    inputs = [Input(options, hash_source(source, options), source=source) for source in sources]
    inputs += [Input(options, hash_frame(file, options), frame=file) for file in files if _is_frame(file)]
    by_digest: dict[str, Input] = {}
    for each in inputs:
        by_digest.setdefault(each.hashes.digest, each)
    return list(by_digest.values())


def read_inputs(inputs: list[Input]) -> tuple[dict[Input, Reading], dict[str, UnknownFormatError]]:
    """Return the readings, and by name the errors of the files in folders that hold nothing for us."""
    readings: dict[Input, Reading] = {}
    unknown: dict[str, UnknownFormatError] = {}
    sources = {each: each.source for each in inputs if each.source}
    if sources:
        message = "Reading 1 file" if len(sources) == 1 else f"Reading {len(sources)} files"
        total_bytes = sum(source.size for source in sources.values())
        read = partial(_read_or_pass_over, inputs[0].options)
        with stage("parse", message), show_progress("Files", total_bytes) as advance:
            divided = {each for each, source in sources.items() if is_read_in_chunks(source, each.options)}
            whole = [source for each, source in sources.items() if each not in divided]
            from_workers = map_on_workers(read, whole, Source.copy_into_memory)
            for each, source in sources.items():
                result = read(source) if each in divided else next(from_workers)
                if isinstance(result, Reading):
                    readings[each] = _rename_clashing_columns(result)
                else:
                    unknown[source.name] = result
                advance(source.size)
    readings |= {each: each.read() for each in inputs if each not in sources}
    _require_mapped_columns(readings)
    return readings, unknown


def _is_frame(file: Any) -> bool:
    return not isinstance(file, str | Path | Source)


def _read_or_pass_over(options: LoadOptions, source: Source) -> Reading | UnknownFormatError:
    try:
        return read_source(source, options)
    except UnknownFormatError as error:
        if not source.incidental:
            raise
        return error


def _rename_clashing_columns(reading: Reading) -> Reading:
    """Put a prefix before each imported column that has the name of a computed one."""
    rows = reading.rows
    frames = {}
    for node in model.NODES:
        clashing = [column.name for column in list_computed_columns(node) if column.name in rows[node].columns]
        frames[node] = rows[node].rename({name: CLASH_PREFIX + name for name in clashing})
    return replace(reading, rows=rows.with_tables(frames).spill())


def _require_mapped_columns(readings: dict[Input, Reading]) -> None:
    if not readings:
        return
    ledgers = [reading.ledger for reading in readings.values()]
    used = {normalise_column_name(column) for ledger in ledgers for column in ledger.columns.values()}
    for field, column in ledgers[0].options.map.items():
        if column and normalise_column_name(column) not in used:
            raise UsageError(f"--map {field}={column}: no table that can have a {field} has a column {column!r}.")
