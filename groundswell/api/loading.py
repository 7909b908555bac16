"""Loading: from what the user names to a merged store, with an account of every record."""

import secrets
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.analyses.registry import list_computed_columns
from groundswell.analytics.parallel import map_on_workers
from groundswell.api.session import Session
from groundswell.exports.tables import write_table
from groundswell.graph import model
from groundswell.graph.changes import Change
from groundswell.graph.dataset import Dataset
from groundswell.graph.erasure import erase
from groundswell.graph.errors import UnknownFormatError, UsageError
from groundswell.graph.files import write_atomically
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.progress import log, show_progress, stage
from groundswell.graph.records import Load
from groundswell.graph.schema import ENDS, GraphTable, Node
from groundswell.graph.store import MemoryStore, Update, plan_merge
from groundswell.loaders.assembly.fields import CLASH_PREFIX
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import Reading, hash_source, read_frame, read_source
from groundswell.loaders.sources import Source, find_sources
from groundswell.loaders.tables.aliases import normalise_column_name
from groundswell.loaders.tables.columns import is_mappable

# Files smaller than this are likely to go in by Bolt, so the server may as well start while they are parsed.
_SMALL_BYTES = 2 << 20


@dataclass(frozen=True)
class _Batch:
    """What was read for one command.

    Attributes:
        readings: The files and frames that are new, by their digests.
        already_loaded: The names of those that aren't.
        passed_over: The names of the files in folders that hold nothing for us.
    """

    readings: dict[str, Reading]
    already_loaded: list[str]
    passed_over: list[str]

    @property
    def ledgers(self) -> list[Ledger]:
        return [reading.ledger for reading in self.readings.values()]


def load_files(
    session: Session, files: tuple[Any, ...], options: LoadOptions
) -> tuple[dict[str, Any], MemoryStore | None]:
    """Read files and frames, and merge them into the graph.

    Args:
        session: The session, whose store the caller has locked.
        files: Paths, globs, "-", and frames.
        options: How they are read.

    Returns:
        The load's summary. A first large load is not written yet: it comes back in a store of its own, to which the
        caller adds its results before it calls `Neo4jStore.import_from`.
    """
    with ExitStack() as cleanup:
        sources = _find_all_sources(files, options, cleanup)
        if not session.no_db:
            is_small = sum(source.size for source in sources) < _SMALL_BYTES
            if is_small or not session.database.is_uninitialised():
                session.database.launch()
        done = set() if options.reload else {load.digest for load in session.store.read_loads() if load.finished}
        batch = _read_batch(sources, files, options, done)
    if not batch.readings:
        return _summarise(batch, {}, dry_run=False), None

    has_graph = not (session.no_db or session.database.is_uninitialised())
    forgotten = Forgotten(session.workspace, session.database.connect() if has_graph else None)
    update = _plan_update(session.store.read_dataset(), batch, forgotten)
    now = datetime.now(UTC)
    loads = [
        Load(digest, forgotten.blank_names(ledger.file), ledger.format, ledger.records, len(ledger.left_out), now)
        for digest, ledger in zip(batch.readings, batch.ledgers, strict=True)
    ]
    awaiting_import = None
    if not session.no_db and session.neo4j_store.is_worth_importing(update.merged.dataset):
        awaiting_import = MemoryStore()
    (awaiting_import or session.store).write_update(update, loads)
    summary = _summarise(batch, update.changes, dry_run=False) | {"rejects": _write_rejects(session, batch.ledgers)}
    return summary, awaiting_import


def preview_load(session: Session, files: tuple[Any, ...], options: LoadOptions) -> dict[str, Any]:
    """Return the summary that loading the files into an empty graph would have, and write nothing."""
    with ExitStack() as cleanup:
        batch = _read_batch(_find_all_sources(files, options, cleanup), files, options, done=set())
    update = _plan_update(Dataset.of(), batch, Forgotten(session.workspace))
    return _summarise(batch, update.changes, dry_run=True)


def rename_clashing_columns(dataset: Dataset) -> Dataset:
    """Put a prefix before each imported column that has the name of a computed one."""
    frames = {}
    for node in model.NODES:
        clashing = [column.name for column in list_computed_columns(node) if column.name in dataset[node].columns]
        frames[node] = dataset[node].rename({name: CLASH_PREFIX + name for name in clashing})
    return dataset.with_tables(frames)


def _find_all_sources(files: tuple[Any, ...], options: LoadOptions, cleanup: ExitStack) -> list[Source]:
    if unknown := [name for name in options.map if not is_mappable(name)]:
        raise UsageError(
            f"--map {unknown[0]}=… names no field. Common ones are id, text, created_at, user_id, screen_name, "
            "source, target and weight."
        )
    return [source for file in files if isinstance(file, str | Path) for source in find_sources(file, cleanup)]


def _read_batch(sources: list[Source], files: tuple[Any, ...], options: LoadOptions, done: set[str]) -> _Batch:
    """Read the sources, and the frames among `files`, except those whose digests are `done`."""
    by_digest: dict[str, Source] = {}
    for source in sources:
        by_digest.setdefault(hash_source(source, options), source)
    frames = dict(read_frame(file, options) for file in files if not isinstance(file, str | Path))
    already_loaded = [source.name for digest, source in by_digest.items() if digest in done]
    already_loaded += ["data frame" for digest in frames if digest in done]

    readings, unknown = _read_sources({key: source for key, source in by_digest.items() if key not in done}, options)
    if unknown and not (readings or frames or already_loaded):
        raise next(iter(unknown.values()))
    for error in unknown.values():
        log.warning("Passed over: %s", str(error).partition(" Expected")[0])
    readings |= {digest: reading for digest, reading in frames.items() if digest not in done}
    batch = _Batch(readings, already_loaded, list(unknown))
    _require_mapped_columns(options, batch.ledgers)
    return batch


def _read_sources(
    sources: dict[str, Source], options: LoadOptions
) -> tuple[dict[str, Reading], dict[str, UnknownFormatError]]:
    """Return the readings by digest, and by name the errors of the files in folders that hold nothing for us."""
    readings: dict[str, Reading] = {}
    unknown: dict[str, UnknownFormatError] = {}
    if not sources:
        return readings, unknown
    message = "Reading 1 file" if len(sources) == 1 else f"Reading {len(sources)} files"
    total_bytes = sum(source.size for source in sources.values())
    with stage("parse", message), show_progress("Files", total_bytes) as advance:
        results = map_on_workers(partial(_read_or_pass_over, options), sources.values(), Source.copy_into_memory)
        for (digest, source), result in zip(sources.items(), results, strict=True):
            if isinstance(result, Reading):
                readings[digest] = result
            else:
                unknown[source.name] = result
            advance(source.size)
    return readings, unknown


def _read_or_pass_over(options: LoadOptions, source: Source) -> Reading | UnknownFormatError:
    try:
        return read_source(source, options)
    except UnknownFormatError as error:
        if not source.incidental:
            raise
        return error


def _require_mapped_columns(options: LoadOptions, ledgers: list[Ledger]) -> None:
    used = {normalise_column_name(column) for ledger in ledgers for column in ledger.columns.values()}
    for field, column in options.map.items():
        if column and ledgers and normalise_column_name(column) not in used:
            raise UsageError(f"--map {field}={column}: no table that can have a {field} has a column {column!r}.")


def _plan_update(before: Dataset, batch: _Batch, forgotten: Forgotten) -> Update:
    def erase_forgotten(dataset: Dataset) -> Dataset:
        return erase(dataset, forgotten.find_traces(dataset))

    parts = [rename_clashing_columns(part) for reading in batch.readings.values() for part in reading.parts]
    return plan_merge(before, parts, erase_forgotten if forgotten else None)


def _summarise(batch: _Batch, changes: dict[GraphTable, Change], *, dry_run: bool) -> dict[str, Any]:
    changed = {table: counts for table, change in changes.items() if any((counts := _count(table, change)).values())}
    return {
        "files": [_summarise_file(ledger) for ledger in batch.ledgers],
        "already_loaded": batch.already_loaded,
        "passed_over": batch.passed_over,
        "records": sum(ledger.records for ledger in batch.ledgers),
        "skipped": dict(Counter(reason for ledger in batch.ledgers for _, reason in ledger.left_out)),
        "rejects": None,
        "dry_run": dry_run,
        "nodes": {node.label: changed[node] for node in model.NODES if node in changed},
        "edges": {rel.type: changed[rel] for rel in model.RELATIONSHIPS if rel in changed},
    }


def _summarise_file(ledger: Ledger) -> dict[str, Any]:
    return {
        "file": ledger.file,
        "format": ledger.format,
        "records": ledger.records,
        "skipped": dict(Counter(reason for _, reason in ledger.left_out)),
        "columns": ledger.columns,
        "notes": [note.replace("{n}", f"{times:,}") for note, times in ledger.notes.items()],
    }


def _count(table: GraphTable, change: Change) -> dict[str, int]:
    new = change.new.height
    removed = change.removed.height
    if isinstance(table, Node) or not removed:
        return {"new": new, "updated": sum(map(len, change.updated)), "removed": removed}
    # A relationship that changed was removed and made anew.
    updated = min(change.new.join(change.removed, on=list(ENDS), how="semi").height, removed)
    return {"new": new - updated, "updated": updated, "removed": removed - updated}


def _write_rejects(session: Session, ledgers: list[Ledger]) -> str | None:
    rows = [(ledger.file, line, reason) for ledger in ledgers for line, reason in sorted(ledger.left_out)]
    if not rows:
        return None
    path = session.workspace.folder("rejects") / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.csv"
    with write_atomically(path) as scratch:
        write_table(pl.DataFrame(rows, ["file", "line", "reason"], orient="row"), scratch, "csv")
    return str(path)
