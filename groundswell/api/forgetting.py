"""Erasing people."""

from dataclasses import replace
from typing import Any

import polars as pl

from groundswell.analyses.registry import LAYERS
from groundswell.api.session import Session
from groundswell.graph.dataset import Dataset
from groundswell.graph.erasure import Traces, erase, find_traces
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.files import write_text
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.neo.rebuilding import rebuild
from groundswell.graph.neo.records import write_loads
from groundswell.graph.neo.removal import remove_results
from groundswell.graph.progress import log, stage
from groundswell.graph.store import plan_replacement
from groundswell.graph.user_index import HANDLE, list_handles, normalise_handle

# What the marker holds once the graph has begun to change.
_BEGUN = "begun"


def forget(session: Session, names: tuple[str, ...]) -> dict[str, Any]:
    """Erase the people whom ids or handles name, and return what was done and what could not be cleaned."""
    if not names or not all(name.strip() for name in names):
        raise UsageError("Name the users to forget, by id or handle.")
    if session.database.is_uninitialised():
        raise NotEnoughDataError(f"{session.place} has no database to erase anyone from. Check --workspace.")
    server = session.database.server
    if server:
        server.require_sole_use()
    if session.forgetting_marker.exists():
        finish_forgetting(session)
    with session.workspace.exclusive():
        dataset = session.store.read_dataset()
        forgotten = Forgotten(session.workspace, session.database.connect())
        ids_by_name = {name: _find_ids(name.strip(), dataset) for name in names}
        traces = find_traces(dataset, pl.Series([each for ids in ids_by_name.values() for each in ids]))
        is_in_graph = erase(dataset, traces) != dataset
        session.mark_forgetting()
        forgotten.add(traces)
        if is_in_graph:
            _erase_everywhere(session, traces, forgotten)
        session.forgetting_marker.unlink(missing_ok=True)

    not_cleaned = ["exports and reports made earlier", "the files that were loaded", *session.workspace.list_backups()]
    if server is None:
        not_cleaned.append(f"the store files, transaction logs and backups of {session.place}, which keep deleted text")
    next_step = "Nothing was there to erase. They will be kept out of later loads."
    if is_in_graph:
        next_step = "All results and models were removed: analyse again."
    known = set(dataset.users["id"])
    return {
        "users": len(known.intersection(traces.users)),
        "tweets": len(traces.tweets),
        "not_in_the_graph": [name for name, ids in ids_by_name.items() if known.isdisjoint(ids)],
        "not_cleaned": not_cleaned,
        "next": next_step,
    }


def finish_forgetting(session: Session) -> None:
    """Finish a `forget` that was killed. Until then, nothing may read the graph."""
    log.warning("Finishing a `forget` that was cut short")
    forget_again(session)


def forget_again(session: Session) -> int:
    """Erase those who are back, as after a restore, or whose erasure was cut short. Return how many were there."""
    marker = session.forgetting_marker
    with session.workspace.exclusive():
        forgotten = Forgotten(session.workspace, session.database.connect())
        if not forgotten:
            marker.unlink(missing_ok=True)
            return 0
        dataset = session.store.read_dataset()
        traces = forgotten.find_traces(dataset)
        forgotten.add(traces)
        # Once the graph is clean, only the marker tells that its files may not be.
        had_begun = marker.exists() and marker.read_text() == _BEGUN
        if had_begun or erase(dataset, traces) != dataset:
            _erase_everywhere(session, traces, forgotten)
        marker.unlink(missing_ok=True)
    return int(dataset.users["id"].is_in(traces.users.implode()).sum())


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


def _erase_everywhere(session: Session, traces: Traces, forgotten: Forgotten) -> None:
    database = session.database
    store = session.store
    write_text(session.forgetting_marker, _BEGUN)
    with stage("forget", "Erasing them, and all results"):
        # Every result was computed with them in it.
        remove_results(database.connect(), LAYERS)
        before = store.read_dataset()
        store.write_update(plan_replacement(before, erase(before, traces)), [])
        loads = [replace(load, file=forgotten.blank_names(load.file)) for load in store.read_loads()]
        write_loads(database.connect(), loads)
    if database.server:
        with stage("rebuild", "Rebuilding the store, since Neo4j keeps deleted text in its files"):
            rebuild(database)
    session.delete_derived_files()
