"""Loading: from what the user names to a merged store, with an account of every record."""

import secrets
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.analytics.parallel import map_on_workers
from groundswell.api.session import Session
from groundswell.exports.tables import write_table
from groundswell.graph import model
from groundswell.graph.changes import Change
from groundswell.graph.erasure import erased
from groundswell.graph.errors import UnknownFormatError, UsageError
from groundswell.graph.files import write_atomically
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.progress import log, show_progress, stage
from groundswell.graph.records import Load
from groundswell.graph.schema import GraphTable, Node
from groundswell.graph.store import Store
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import Reading, hash_source, read_frame, read_source
from groundswell.loaders.sources import Source, find_sources
from groundswell.loaders.tables.aliases import normalise_column_name
from groundswell.loaders.tables.columns import is_mappable

# Files smaller than this are likely to go in by Bolt, so the server may as well start while they are parsed.
_SMALL_BYTES = 2 << 20


def load(session: Session, files: tuple[Any, ...], options: LoadOptions, *, dry_run: bool = False) -> dict[str, Any]:
    if unknown := [name for name in options.map if not is_mappable(name)]:
        raise UsageError(
            f"--map {unknown[0]}=… names no field. Common ones are id, text, created_at, user_id, screen_name, "
            "source, target and weight."
        )
    with ExitStack() as cleanup:
        sources = [source for file in files if isinstance(file, str | Path) for source in find_sources(file, cleanup)]
        store = Store() if dry_run else session.store
        if not (dry_run or session.no_db) and (
            sum(source.size for source in sources) < _SMALL_BYTES or not session.database.is_uninitialised()
        ):
            session.database.launch()
        digests = {hash_source(source, options): source for source in reversed(sources)}
        frames = dict(read_frame(file, options) for file in files if not isinstance(file, str | Path))
        done = set() if options.reload else {load.digest for load in store.loads() if load.finished}
        fresh = {digest: source for digest, source in reversed(digests.items()) if digest not in done}
        readings, passed_over = _read(fresh, options, required=not (done & digests.keys() or frames))
    readings |= {digest: reading for digest, reading in frames.items() if digest not in done}
    ledgers = [reading.ledger for reading in readings.values()]
    _require_mapped_columns(options, ledgers)
    has_graph = not (dry_run or session.no_db or session.database.is_uninitialised())
    forgotten = Forgotten(session.workspace, session.database.connect() if has_graph else None)
    sift = (lambda dataset: erased(dataset, forgotten.traces_in(dataset))) if forgotten else None
    now = datetime.now(UTC)
    loads = [
        Load(
            digest,
            forgotten.blanked(r.ledger.file),
            r.ledger.format,
            r.ledger.records,
            len(r.ledger.left_out),
            now,
        )
        for digest, r in readings.items()
    ]
    changed = store.add([part for reading in readings.values() for part in reading.parts], loads, sift) if loads else {}
    return {
        "files": [_account(ledger) for ledger in ledgers],
        "already_loaded": [source.name for digest, source in reversed(digests.items()) if digest in done]
        + ["data frame"] * len(done & frames.keys()),
        "passed_over": passed_over,
        "records": sum(ledger.records for ledger in ledgers),
        "skipped": dict(Counter(reason for ledger in ledgers for _, reason in ledger.left_out)),
        "rejects": None if dry_run else _write_rejects(session, ledgers),
        "dry_run": dry_run,
        **_changes(changed),
    }


def _read(sources: dict[str, Source], options: LoadOptions, *, required: bool) -> tuple[dict[str, Reading], list[str]]:
    """The readings, and the files in folders that hold nothing for us."""
    if not sources:
        return {}, []
    readings, strangers = {}, {}
    with (
        stage("parse", f"Reading {len(sources)} file{'s' * (len(sources) > 1)}"),
        show_progress("Files", sum(s.size for s in sources.values())) as advance,
    ):
        for (digest, source), reading in zip(
            sources.items(),
            map_on_workers(partial(_try, options), sources.values(), Source.copy_into_memory),
            strict=True,
        ):
            if isinstance(reading, Reading):
                readings[digest] = reading
            else:
                strangers[source.name] = reading
            advance(source.size)
    if required and not readings:
        raise next(iter(strangers.values()))
    for error in strangers.values():
        log.warning("Passed over: %s", str(error).partition(" Expected")[0])
    return readings, list(strangers)


def _try(options: LoadOptions, source: Source) -> Reading | UnknownFormatError:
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


def _account(ledger: Ledger) -> dict[str, Any]:
    return {
        "file": ledger.file,
        "format": ledger.format,
        "records": ledger.records,
        "skipped": dict(Counter(reason for _, reason in ledger.left_out)),
        "columns": ledger.columns,
        "notes": [note.replace("{n}", f"{times:,}") for note, times in ledger.notes.items()],
    }


def _changes(changed: dict[GraphTable, Change]) -> dict[str, dict[str, dict[str, int]]]:
    counts: dict[str, dict[str, dict[str, int]]] = {"nodes": {}, "edges": {}}
    for table, change in changed.items():
        new, updated, removed = change.new.height, sum(map(len, change.updated)), change.removed.height
        if not isinstance(table, Node) and removed:  # a relationship that changed was removed and made anew
            updated = min(change.new.join(change.removed, on=["source", "target"], how="semi").height, removed)
            new, removed = new - updated, removed - updated
        if (new or updated or removed) and table in model.TABLES:
            group, name = ("nodes", table.label) if isinstance(table, Node) else ("edges", table.type)
            counts[group][name] = {"new": new, "updated": updated, "removed": removed}
    return counts


def _write_rejects(session: Session, ledgers: list[Ledger]) -> str | None:
    rows = [(ledger.file, line, reason) for ledger in ledgers for line, reason in sorted(ledger.left_out)]
    if not rows:
        return None
    path = session.workspace.folder("rejects") / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.csv"
    with write_atomically(path) as scratch:
        write_table(pl.DataFrame(rows, ["file", "line", "reason"], orient="row"), scratch, "csv")
    return str(path)
