"""Erasing people."""

import secrets
from enum import Enum, auto
from typing import Any

import polars as pl

from groundswell.analyses.registry import LAYERS
from groundswell.api.recovery import take_turn
from groundswell.api.session import Session
from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.erasure import Traces, find_traces
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.files import write_text
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.merge import Merged
from groundswell.graph.neo.indexes import ensure_key_indexes
from groundswell.graph.neo.journal import remove_results
from groundswell.graph.neo.load_records import HAS_DROPPED_LOADS
from groundswell.graph.neo.meta import ERASURE, read_meta, write_meta
from groundswell.graph.neo.rebuilding import rebuild
from groundswell.graph.progress import log, stage
from groundswell.graph.revision import Revision
from groundswell.graph.user_index import HANDLE, list_handles, normalise_handle

# What the marker holds once the graph has begun to change.
_BEGUN = "begun"


class _Erasure(Enum):
    """How people were erased. In place, Neo4j keeps the deleted text in its files."""

    NONE = auto()
    IN_PLACE = auto()
    IN_FRESH_FILES = auto()


def forget(session: Session, names: tuple[str, ...]) -> dict[str, Any]:
    """Erase the people whom ids or handles name, and return what was done and what could not be cleaned."""
    if not names or not all(name.strip() for name in names):
        raise UsageError("Name the users to forget, by id or handle.")
    if session.database.is_uninitialised() and not session.notes.staged_loads.exists():
        raise NotEnoughDataError(f"{session.place} has no database to erase anyone from. Check --workspace.")
    server = session.database.server
    if server:
        server.require_sole_use()
    with session.workspace.exclusive():
        with take_turn(session):
            revision = Revision(session.store)
            known = _combine_loads_and_graph(session, revision)
            forgotten = Forgotten(session.workspace, session.neo4j_store.connect())
            ids_by_name = {name: _find_ids(name.strip(), known.dataset) for name in names}
            traces = find_traces(known, pl.Series([each for ids in ids_by_name.values() for each in ids]))
            session.notes.mark_forgetting()
            forgotten.add(traces)
            # Results and store files may still hold someone whose load was taken back.
            erasure = _erase(session, revision, traces, forgotten, always=_has_dropped_loads(session))
        _clean_files(session, erasure)

    not_cleaned = [
        "exports and reports made earlier",
        "the files that were loaded",
        "what you added with Cypher to other nodes",
        *session.workspace.list_backups(),
    ]
    if server is None:
        not_cleaned.append(f"the store files, transaction logs and backups of {session.place}, which keep deleted text")
    next_step = "Nothing was there to erase. They will be kept out of later loads."
    if erasure is not _Erasure.NONE:
        next_step = "All results and models were removed: analyse again."
    known_ids = set(known.dataset.users["id"])
    return {
        "users": len(known_ids.intersection(traces.user_keys)),
        "tweets": known.dataset.tweets.filter(among("id", traces.tweets)).height,
        "not_in_the_graph": [name for name, ids in ids_by_name.items() if known_ids.isdisjoint(ids)],
        "not_cleaned": not_cleaned,
        "next": next_step,
    }


def finish_forgetting(session: Session) -> None:
    """Finish a `forget` that was killed, or that version 0.1 did. Until then, nothing may read the graph."""
    log.warning("Finishing an earlier `forget`")
    forget_again(session)


def forget_again(session: Session) -> int:
    """Erase those who are back, as after a restore, or whose erasure was cut short. Return how many were there."""
    marker = session.notes.forgetting_marker
    with session.workspace.exclusive():
        with session.store.locked():
            forgotten = Forgotten(session.workspace, session.neo4j_store.connect())
            if not forgotten:
                marker.unlink(missing_ok=True)
                return 0
            revision = Revision(session.store)
            known = _combine_loads_and_graph(session, revision)
            loaded = revision.read_rows({load.rows for load in revision.loads})
            traces = forgotten.find_traces(known, [session.store.read_dataset(), *loaded.values()])
            forgotten.add(traces)
            # Once the graph is clean, only the marker tells that its files may not be.
            had_begun = marker.exists() and marker.read_text() == _BEGUN
            erasure = _erase(session, revision, traces, forgotten, always=had_begun)
        _clean_files(session, erasure)
    return known.dataset.users.filter(among("id", traces.user_keys)).height


def _combine_loads_and_graph(session: Session, revision: Revision) -> Merged:
    """Return who wrote what according to the loads or the graph. A user may have added to it, or deleted from it."""
    revision.widen()
    merged = revision.merged
    graph = session.store.read_dataset()
    tables = {
        table: pl.concat([graph[table], merged.dataset[table]], how="diagonal_relaxed").unique(keys, keep="first")
        for table, keys in ((model.USER, "id"), (model.TWEET, "id"), (model.POSTS, None), (model.RETWEETS, None))
    }
    return Merged(graph.with_tables(tables), merged.successors)


def _find_ids(name: str, dataset: Dataset) -> list[str]:
    """Return the ids to erase for a name.

    Erasing can't be undone, so this is stricter than `UserIndex`: a handle that two accounts have used is refused, and
    a name that is nobody's yet is kept out both as an id and as a handle.
    """
    could_be_id = not name.startswith(HANDLE)
    if could_be_id and (name.isdigit() or name in dataset.users["id"]):
        return [name]
    handle = normalise_handle(name)
    owners = list_handles(dataset.users).filter(handle=handle)["id"].sort().to_list()
    if len(owners) > 1:
        raise UsageError(f"The ids {', '.join(owners)} have each used the handle {name}. Name the id to forget.")
    if owners:
        return owners
    return [HANDLE + handle, name] if could_be_id else [HANDLE + handle]


def _has_dropped_loads(session: Session) -> bool:
    return HAS_DROPPED_LOADS in read_meta(session.neo4j_store.connect())


def _erase(session: Session, revision: Revision, traces: Traces, forgotten: Forgotten, *, always: bool) -> _Erasure:
    """Erase people from the loads and the graph, and remove all results."""
    store = session.neo4j_store
    revision.erase(traces, with_edits=True)
    revision.loads = [forgotten.blank_load(load) for load in revision.loads]
    update = revision.plan()
    if not always and update.patch.is_empty and update.loads == store.read_loads():
        return _Erasure.NONE
    write_text(session.notes.forgetting_marker, _BEGUN)
    connection = store.connect()
    with stage("forget", "Erasing them, and all results"):
        # By this, other workspaces know to delete their models.
        meta = {ERASURE: secrets.token_hex(8), HAS_DROPPED_LOADS: None}
        if store.import_anew(update, meta):
            return _Erasure.IN_FRESH_FILES
        write_meta(connection, **meta)
        # Every result was computed with them in it.
        ensure_key_indexes(connection)
        remove_results(connection, LAYERS)
        store.write_update(update)
    return _Erasure.IN_PLACE


def _clean_files(session: Session, erasure: _Erasure) -> None:
    """Rebuild the local store and delete the derived files, and then note that the erasure is finished."""
    if erasure is _Erasure.IN_FRESH_FILES:
        # Connecting to the new database has deleted the derived files.
        session.models.clear()
    elif erasure is _Erasure.IN_PLACE:
        session.notes.follow_erasure(read_meta(session.database.connect()).get(ERASURE))
        if session.database.server:
            with stage("rebuild", "Rebuilding the store, since Neo4j keeps deleted text in its files"):
                rebuild(session.database)
        session.delete_derived_files()
    session.notes.forgetting_marker.unlink(missing_ok=True)
