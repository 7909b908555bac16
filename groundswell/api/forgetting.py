"""Erasing people."""

from dataclasses import replace
from typing import Any

import polars as pl

from groundswell.api.backups import known_backups
from groundswell.api.session import Session
from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.erasure import Traces, erased, handles_by_id, traces_of
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.files import write_text
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.neo.rebuilding import rebuild
from groundswell.graph.neo.records import write_loads
from groundswell.graph.neo.removal import remove_results
from groundswell.graph.progress import stage

_BEGUN = "begun"
_NONE = pl.Series(dtype=pl.String)


def forget(session: Session, names: tuple[str, ...]) -> dict[str, Any]:
    if not names or not all(name.strip() for name in names):
        raise UsageError("Name the users to forget, by id or handle.")
    if session.database.is_uninitialised():
        raise NotEnoughDataError(f"{session.place} has no database to erase anyone from. Check --workspace.")
    if server := session.database.server:
        server.require_sole_use()
    session.finish_forgetting()
    with session.workspace.exclusive():
        dataset, forgotten = session.store.dataset(), Forgotten(session.workspace, session.database.connect())
        meant = {name: _ids_of(name.strip(), dataset) for name in names}
        traces = traces_of(dataset, pl.Series([each for ids in meant.values() for each in ids]), _NONE, _NONE)
        is_there = erased(dataset, traces) != dataset
        session.expect_forgetting()
        forgotten.add(traces)
        if is_there:
            _erase(session, traces, forgotten)
        session.forgetting_marker.unlink(missing_ok=True)
    remaining = ["exports and reports made earlier", "the files that were loaded", *known_backups(session)]
    if server is None:
        remaining.append(f"the store files, transaction logs and backups of {session.place}, which keep deleted text")
    known = set(dataset.users["id"])
    return {
        "users": len(known.intersection(traces.users)),
        "tweets": len(traces.tweets),
        "not_in_the_graph": [name for name, ids in meant.items() if known.isdisjoint(ids)],
        "not_cleaned": remaining,
        "next": "All results and models were removed: analyse again."
        if is_there
        else "Nothing was there to erase. They will be kept out of later loads.",
    }


def _ids_of(name: str, dataset: Dataset) -> list[str]:
    """The user's id. A name that is nobody's yet may turn out to be an id or a handle."""
    handle = name.removeprefix(model.HANDLE).lower()
    if not name.startswith(model.HANDLE) and (name.isdigit() or name in dataset.users["id"]):
        return [name]
    owners = handles_by_id(dataset).filter(handle=handle)["id"].sort().to_list()
    if len(owners) > 1:
        raise UsageError(f"The ids {', '.join(owners)} have each used the handle {name}. Name the id to forget.")
    return owners or [model.HANDLE + handle, *[name] * (not name.startswith(model.HANDLE))]


def forget_again(session: Session) -> int:
    """Erase those who are back, as after a restore, or whose erasure was cut short. Returns how many were there."""
    with session.workspace.exclusive():
        dataset, forgotten = session.store.dataset(), Forgotten(session.workspace, session.database.connect())
        if not forgotten:
            session.forgetting_marker.unlink(missing_ok=True)
            return 0
        traces = forgotten.traces_in(dataset)
        forgotten.add(traces)
        # Once the graph is clean, only the marker tells that its files may not be.
        had_begun = session.forgetting_marker.exists() and session.forgetting_marker.read_text() == _BEGUN
        if had_begun or erased(dataset, traces) != dataset:
            _erase(session, traces, forgotten)
        session.forgetting_marker.unlink(missing_ok=True)
    return int(dataset.users["id"].is_in(traces.users.implode()).sum())


def _erase(session: Session, traces: Traces, forgotten: Forgotten) -> None:
    database = session.database
    write_text(session.forgetting_marker, _BEGUN)
    with stage("forget", "Erasing them, and all results"):
        # Every result was computed with them in it.
        remove_results(database.connect())
        session.store.replace(erased(session.store.dataset(), traces))
        write_loads(
            database.connect(), [replace(load, file=forgotten.blanked(load.file)) for load in session.store.loads()]
        )
    if database.server:
        with stage("rebuild", "Rebuilding the store, since Neo4j keeps deleted text in its files"):
            rebuild(database)
    session.drop_copies()
