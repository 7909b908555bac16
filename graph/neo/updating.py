"""Changing the loads and the graph together, so that a command which is killed leaves work that any other can finish.

The patch is first stored as a file, and the meta node names it as pending. Then the graph is changed. One last
transaction changes the loads' records and ends the pending state.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from groundswell.graph.changes import Patch
from groundswell.graph.errors import DatabaseError, RefusedError
from groundswell.graph.neo import load_records, result_records
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.files import delete_files_except, read_files, write_files
from groundswell.graph.neo.indexes import ensure_indexes, ensure_key_indexes
from groundswell.graph.neo.meta import PENDING, read_meta, write_meta, write_meta_with
from groundswell.graph.neo.write import write_patch
from groundswell.graph.packing import make_file_name, pack_dataset, pack_tables, unpack_tables
from groundswell.graph.progress import log, stage
from groundswell.graph.records import Load
from groundswell.graph.schema import Layer
from groundswell.graph.store import Update


class _Pending(msgspec.Struct):
    """All that is needed to finish an update. `patch` names a file, and `meta` has the meta node's new properties."""

    patch: str
    erases: bool
    dropped: list[Load]
    added: list[Load]
    meta: dict[str, Any]


def write_update(
    connection: Connection, update: Update, stored: list[Load], layers: Sequence[Layer], check_lock: Callable[[], None]
) -> bool:
    """Write an update.

    Args:
        connection: The database.
        update: The update.
        stored: The loads before it.
        layers: What each analysis stores.
        check_lock: Raises an error if the database's lock has been lost.

    Returns:
        Whether the graph now holds just the update's dataset.

    Raises:
        RefusedError: Neo4j refused part of it, and the rest was taken back.
    """
    meta, files = load_records.encode_history(update.history, update.graph.schemas)
    if {load.digest for load in stored} - {load.digest for load in update.loads}:
        meta[load_records.HAS_DROPPED_LOADS] = True
    dropped = list(set(stored) - set(update.loads))
    added = list(set(update.loads) - set(stored))
    pending = _Pending(make_file_name(), update.erases, dropped, added, meta)
    files |= {name: pack_dataset(rows) for name, rows in update.rows.items()}
    write_files(connection, files | {pending.patch: pack_tables(update.patch.to_tables())})
    ensure_key_indexes(connection)

    check_lock()
    connection.register_names(keys=result_records.RESULT.schema)
    outdating = [] if update.patch.is_empty else [result_records.MARK_LOADED_SINCE]
    write_meta_with(connection, {PENDING: msgspec.json.encode(pending).decode()}, outdating)
    try:
        is_exact = write_patch(connection, update.patch, layers, resumes=False, erases=update.erases)
    except RefusedError:
        # Someone may just have made a node with one of the new keys.
        _resume_or_take_back(connection, pending, update.patch, layers)
        is_exact = False
    _commit(connection, pending)
    delete_unused_files(connection, update.loads)
    return is_exact


def finish_pending(connection: Connection, layers: Sequence[Layer]) -> None:
    """Finish the update that the meta node names as pending."""
    pending = msgspec.json.decode(read_meta(connection)[PENDING], type=_Pending)
    with stage("recover", "Finishing a change to the loads that was cut short"):
        patch = Patch.from_tables(unpack_tables(read_files(connection, [pending.patch])[pending.patch]))
        ensure_key_indexes(connection)
        try:
            _resume_or_take_back(connection, pending, patch, layers)
        except RefusedError as error:
            if PENDING in read_meta(connection):
                raise
            log.warning("%s", error)
        else:
            _commit(connection, pending)
            delete_unused_files(connection, load_records.read_loads(connection))


def delete_unused_files(connection: Connection, loads: list[Load]) -> None:
    """Delete the files that neither the stored loads nor any other record names. No update may be pending."""
    names = {load.rows for load in loads}
    for files in result_records.list_files(connection).values():
        names.update(filter(None, [files.tables, files.writing]))
    names.add(read_meta(connection).get(load_records.HIDDEN_EDITS, ""))
    delete_files_except(connection, names)


def _commit(connection: Connection, pending: _Pending) -> None:
    ensure_indexes(connection)
    load_records.commit_loads(connection, pending.dropped, pending.added, pending.meta)


def _resume_or_take_back(connection: Connection, pending: _Pending, patch: Patch, layers: Sequence[Layer]) -> None:
    try:
        write_patch(connection, patch, layers, resumes=True, erases=pending.erases)
    except RefusedError as error:
        if not pending.erases:
            with suppress(DatabaseError):
                write_patch(connection, patch.reverse(), layers, resumes=True, erases=False)
                write_meta(connection, **{PENDING: None})
                delete_unused_files(connection, load_records.read_loads(connection))
        if PENDING in read_meta(connection):
            raise
        raise RefusedError(f"The loads stay as they were, because the change was refused. {error}") from error
