"""Loading: from what the user names to a merged store, with an account of every record."""

import secrets
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

import polars as pl

from groundswell.api.clashing import resolve_clashes
from groundswell.api.inputs import Input, find_all_sources, hash_inputs, read_inputs
from groundswell.api.load_summary import count_known_users, name_loads, summarise_files, summarise_patch
from groundswell.api.replacing import EarlierLoads
from groundswell.api.session import Session
from groundswell.exports.tables import write_table
from groundswell.graph.changes import Patch
from groundswell.graph.dataset import among
from groundswell.graph.files import write_atomically
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.progress import log, stage
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.graph.store import MemoryStore, Store, Update
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import Reading

# Files smaller than this are likely to go in by Bolt, so the server may as well start while they are parsed.
_SMALL_BYTES = 2 << 20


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
    earlier = EarlierLoads(session.store.read_loads(), read_forgotten(session), session.workspace.path)
    with ExitStack() as cleanup:
        sources = find_all_sources(files, options, cleanup)
        if not session.no_db and sum(source.size for source in sources) < _SMALL_BYTES:
            session.database.launch()
        summary, update, ledgers = _plan_load(session.store, earlier, files, hash_inputs(sources, files, options))
    awaiting_import = None
    if update and session.no_db:
        session.store.write_update(update)
    elif update:
        awaiting_import = session.neo4j_store.write_or_stage(update)
    return summary | {"rejects": _write_rejects(session, ledgers, earlier.forgotten), "dry_run": False}, awaiting_import


def preview_load(session: Session, files: tuple[Any, ...], options: LoadOptions) -> dict[str, Any]:
    """Return the summary that loading the files into an empty graph would have, and write nothing."""
    with ExitStack() as cleanup:
        inputs = hash_inputs(find_all_sources(files, options, cleanup), files, options)
        earlier = EarlierLoads([], Forgotten(session.workspace), session.workspace.path)
        summary, _, _ = _plan_load(MemoryStore(), earlier, files, inputs)
    return summary | {"rejects": None, "dry_run": True}


def read_forgotten(session: Session) -> Forgotten:
    """Return the list of the forgotten: the workspace's, and the graph's if there is a graph."""
    has_graph = not (session.no_db or session.database.is_uninitialised())
    return Forgotten(session.workspace, session.database.connect() if has_graph else None)


def _plan_load(
    store: Store, earlier: EarlierLoads, files: tuple[Any, ...], inputs: list[Input]
) -> tuple[dict[str, Any], Update | None, list[Ledger]]:
    """Return a load's summary, the update if it changes anything, and the ledgers of the files that it read."""
    repeated = [file for file in inputs if earlier.has_already(file)]
    replaced = earlier.list_at_any(files, inputs) if inputs[0].options.replace else []
    readings, unknown = read_inputs([file for file in inputs if file not in repeated])
    if unknown and not (readings or repeated):
        raise next(iter(unknown.values()))
    for name, error in unknown.items():
        # Its earlier load would go, with nothing in its place.
        if replaced and earlier.list_at(name):
            raise error
        log.warning("Passed over: %s", str(error).partition(" Expected")[0])
    unchanged = {file.hashes.digest for file in repeated}
    replaced = [load for load in replaced if load.digest not in unchanged]

    update = None
    known_users = 0
    forgotten_posts = 0
    if readings or replaced:
        with stage("merge", "Merging"):
            revision = Revision(store)
            rereads = {file: earlier.list_replaced(file, reading, revision.rows) for file, reading in readings.items()}
            replaced += [load for loads in rereads.values() for load in loads]
            revision.drop(replaced)
            readings = resolve_clashes(readings, revision)
            _add_loads(revision, readings, rereads, earlier)
            forgotten_posts = _keep_out_forgotten(revision, readings, earlier.forgotten)
            update = revision.plan()
            known_users = count_known_users([reading.rows for reading in readings.values()], store.read_dataset())
    ledgers = [reading.ledger for reading in readings.values()]
    summary = {
        **summarise_files(ledgers),
        "already_loaded": [file.name for file in repeated],
        "passed_over": list(unknown),
        "replaced": name_loads(list(set(replaced))),
        "known_users": known_users,
        "forgotten_posts": forgotten_posts,
        **summarise_patch(update.patch if update else Patch({}, {}, {})),
    }
    return summary, update, ledgers


def _add_loads(
    revision: Revision, readings: dict[Input, Reading], rereads: dict[Input, list[Load]], earlier: EarlierLoads
) -> None:
    """Add the readings as loads. `rereads` has the dropped loads of each file's content, or of its start."""
    now = datetime.now(UTC)
    for file, reading in readings.items():
        ledger = reading.ledger
        load = Load(
            digest=file.hashes.digest,
            file=ledger.file,
            format=ledger.format,
            records=ledger.records,
            skipped=len(ledger.left_out),
            loaded_at=now,
            content=file.hashes.content,
            size=file.source.size if file.source else None,
            path=file.path,
            relative_path=file.path and earlier.make_relative(file.path),
        )
        load = earlier.forgotten.blank_load(load)
        earlier.take_over_from_format_1(file, reading, revision)
        taken = {each.number for each in revision.loads}
        places = [each for each in rereads[file] if each.digest != load.digest and each.number not in taken]
        if places and not (file.options.reload or file.options.replace):
            # Its old rows must not undo the corrections that were loaded since.
            revision.put_in_place(places[-1], load, reading.rows)
        else:
            revision.add(load, reading.rows, restores=file.options.reload)


def _keep_out_forgotten(revision: Revision, readings: dict[Input, Reading], forgotten: Forgotten) -> int:
    """Erase anyone who has been forgotten from the loads, and return how many posts that took."""
    if not forgotten:
        return 0
    merged = revision.merge()
    traces = forgotten.find_traces(merged, [reading.rows for reading in readings.values()])
    if not traces.is_empty:
        revision.erase(traces, with_edits=False)
    return merged.dataset.own_tweets.filter(among("id", traces.tweets)).height


def _write_rejects(session: Session, ledgers: list[Ledger], forgotten: Forgotten) -> str | None:
    rows = []
    for ledger in ledgers:
        name = forgotten.blank_name(ledger.file)
        rows += [(name, line, reason) for line, reason in sorted(ledger.left_out)]
    if not rows:
        return None
    path = session.workspace.folder("rejects") / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.csv"
    with write_atomically(path) as scratch:
        write_table(pl.DataFrame(rows, ["file", "line", "reason"], orient="row"), scratch, "csv")
    return str(path)
