"""Loading: from what the user names to a merged store, with an account of every record."""

import secrets
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

import polars as pl

from groundswell.api.inputs import find_all_sources, hash_inputs
from groundswell.api.load_planning import plan_load
from groundswell.api.replacing import EarlierLoads
from groundswell.api.session import Session
from groundswell.exports.tables import write_table
from groundswell.graph.files import write_atomically
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.store import MemoryStore
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions

# Files smaller than this are likely to go in by Bolt, so the server may as well start while they are parsed.
_SMALL_BYTES = 200_000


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
        if not session.no_db:
            session.database.prepare(is_needed_soon=sum(source.size for source in sources) < _SMALL_BYTES)
        plan = plan_load(session.store, earlier, files, hash_inputs(sources, files, options))
    summary = plan.summarise()
    awaiting_import = None
    if plan.update and session.no_db:
        session.store.write_update(plan.update)
    elif plan.update:
        awaiting_import = session.neo4j_store.write_or_stage(plan.update)
    rejects = _write_rejects(session, plan.ledgers, earlier.forgotten)
    return summary | {"rejects": rejects, "dry_run": False}, awaiting_import


def preview_load(session: Session, files: tuple[Any, ...], options: LoadOptions) -> dict[str, Any]:
    """Return the summary that loading the files into an empty graph would have, and write nothing."""
    with ExitStack() as cleanup:
        inputs = hash_inputs(find_all_sources(files, options, cleanup), files, options)
        earlier = EarlierLoads([], Forgotten(session.workspace), session.workspace.path)
        summary = plan_load(MemoryStore(), earlier, files, inputs).summarise()
    return summary | {"rejects": None, "dry_run": True}


def read_forgotten(session: Session) -> Forgotten:
    """Return the list of the forgotten: the workspace's, and the graph's if there is a graph."""
    has_graph = not (session.no_db or session.database.is_uninitialised())
    return Forgotten(session.workspace, session.database.connect() if has_graph else None)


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
