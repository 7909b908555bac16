"""Erasing people."""

import shutil
from typing import Any

import polars as pl

from groundswell.api.backups import known_backups
from groundswell.api.session import Session
from groundswell.graph.errors import UsageError
from groundswell.graph.forgotten import Forgotten, Traces, erased, traces_of
from groundswell.graph.neo.rebuilding import rebuild
from groundswell.graph.neo.removal import remove_results
from groundswell.graph.progress import log, stage

_UNFINISHED = "forgetting"


def forget(session: Session, names: tuple[str, ...]) -> dict[str, Any]:
    if not names or not all(name.strip() for name in names):
        raise UsageError("Name the users to forget, by id or handle.")
    given = pl.Series([name.strip() for name in names])
    if (server := session.database.server) and server.exists:
        server.require_sole_use()
    with session.workspace.exclusive():
        dataset, forgotten = session.store.dataset(), Forgotten(session.workspace)
        is_id = given.is_in(dataset.users["id"].implode()) & ~given.str.starts_with("@")
        handles = given.filter(~is_id & ~given.str.contains(r"^\d+$")).str.strip_prefix("@").str.to_lowercase()
        traces = traces_of(dataset, given.filter(~given.str.starts_with("@")), handles)
        unknown = [
            name
            for name in given
            if not traces_of(dataset, pl.Series([name]), pl.Series([name.removeprefix("@").lower()]))
            .users.is_in(dataset.users["id"].implode())
            .any()
        ]
        # On record first, so that the next command finishes the work if this one is killed.
        (session.workspace.folder("records") / _UNFINISHED).touch()
        forgotten.add(traces)
        _erase(session, traces)
    remaining = ["exports and reports made earlier", "the files that were loaded", *known_backups(session)]
    if session.database.server is None:
        remaining.append(
            f"the store files, transaction logs and backups of {session.database.connect().address.uri}, "
            "which keep deleted text"
        )
    removed = {"users": int(dataset.users["id"].is_in(traces.users.implode()).sum()), "tweets": len(traces.tweets)}
    return removed | {
        "not_in_the_graph": unknown,
        "not_cleaned": remaining,
        "next": "All results and models were removed: analyse again.",
    }


def forget_again(session: Session) -> int:
    """Erase those who are back, as after a restore, and finish an erasure that was cut short.

    Returns how many were back.
    """
    forgotten, unfinished = Forgotten(session.workspace), session.workspace.path / "records" / _UNFINISHED
    with session.workspace.exclusive():
        traces = forgotten.traces_in(session.store.dataset()) if forgotten else None
        if traces and (unfinished.exists() or len(traces.users) or len(traces.handles)):
            _erase(session, traces)
        unfinished.unlink(missing_ok=True)
    return len(traces.users) if traces else 0


def finish_forgetting(session: Session) -> None:
    if (session.workspace.path / "records" / _UNFINISHED).exists():
        log.warning("Finishing a `forget` that was cut short")
        forget_again(session)


def _erase(session: Session, traces: Traces) -> None:
    workspace, database = session.workspace, session.database
    (workspace.folder("records") / _UNFINISHED).touch()
    if not database.is_unborn():
        with stage("forget", "Erasing"):
            # Every result was computed with them in it.
            remove_results(database.connect())
            session.store.replace(erased(session.store.dataset(), traces))
        if database.server:
            with stage("rebuild", "Rebuilding the store, since Neo4j keeps deleted text in its files"):
                rebuild(database)
    for folder in ("cache", "models", "rejects"):
        shutil.rmtree(workspace.path / folder, ignore_errors=True)
    session.models.clear()
    (workspace.path / "records" / _UNFINISHED).unlink()
