"""Finishing or undoing what a killed command left half done. Every command does this before it reads the graph."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from groundswell.api.session import Session
from groundswell.graph.progress import log
lazy from groundswell.api.forgetting import finish_forgetting
lazy from groundswell.graph.neo.meta import ERASURE, PENDING, read_meta
lazy from groundswell.graph.neo.result_records import list_files

_POLL_SECONDS = 0.1


@contextmanager
def take_turn(session: Session) -> Iterator[None]:
    """Keep other commands out of the store during the block, which finds no work half done."""
    with nullcontext() if session.no_db else session.workspace.exclusive():
        _finish_forgetting(session)
        with session.store.locked():
            if not _must_forget(session):
                yield
                return
        # Taking the turn upgraded a graph in which people had been forgotten.
        _finish_forgetting(session)
        with session.store.locked():
            yield


def recover(session: Session) -> None:
    """Make the graph fit to be read. This takes a turn, and imports the store, only if there is work to finish."""
    if session.no_db:
        return
    if _has_abandoned_work(session):
        with take_turn(session):
            return
    _finish_forgetting(session)


def _has_abandoned_work(session: Session) -> bool:
    """Say whether there is half-done work that no command of this workspace is busy with."""
    if session.notes.staged_loads.exists() and not session.workspace.is_busy():
        return True
    if session.database.is_uninitialised():
        return False
    connection = session.database.connect()
    meta = read_meta(connection)
    if PENDING in meta and session.workspace.is_busy():
        log.info("Waiting for another command that is changing the loads")
    while PENDING in meta and session.workspace.is_busy():
        time.sleep(_POLL_SECONDS)
        meta = read_meta(connection)
    session.notes.follow_erasure(meta.get(ERASURE))
    is_storing = any(files.writing for files in list_files(connection).values())
    return PENDING in meta or (is_storing and not session.workspace.is_busy())


def _must_forget(session: Session) -> bool:
    return not session.no_db and session.notes.forgetting_marker.exists()


def _finish_forgetting(session: Session) -> None:
    if _must_forget(session):
        finish_forgetting(session)
