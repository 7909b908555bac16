"""Replacing a stored result so that an interruption can be undone.

A result is too large for one transaction. So the earlier tables are first copied into a journal in the workspace, and
the record names that journal until the new result is whole.
"""

import secrets
import shutil
from collections.abc import Sequence

import polars as pl

from groundswell.graph.neo import result_records, results
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.notes import Notes
from groundswell.graph.neo.read import INTERNAL, InternalIds
from groundswell.graph.progress import log
from groundswell.graph.schema import Layer
from groundswell.graph.store import StoredResult


def replace_result(connection: Connection, notes: Notes, result: StoredResult, internal_ids: InternalIds) -> None:
    """Store a result in the place of the earlier one.

    Args:
        connection: The database.
        notes: Where the journal goes.
        result: The new result.
        internal_ids: Those of the loaded nodes.
    """
    layer = result.layer
    if layer.name in result_records.list_begun(connection):
        before = results.read_layer(connection, layer, internal_ids)
    else:
        # Where the analysis has never run, a property with one of its names is a user's own.
        before = results.make_empty_layer(layer)
    name = secrets.token_hex(8)
    journal = notes.locate_journal(name)
    # Tables that someone else left half written are no state to go back to.
    if layer.name not in result_records.read_writing(connection):
        journal.mkdir()
        for table, frame in before.items():
            frame.drop(INTERNAL).write_parquet(journal / table.table, compression="lz4")
    result_records.mark_writing(connection, layer.name, name)
    results.write_layer(connection, layer, before, result.tables, internal_ids)
    result_records.finish_writing(connection, result.record, results.encode_attachments(result.attachments))
    shutil.rmtree(journal, ignore_errors=True)


def undo_interrupted(connection: Connection, notes: Notes, layers: Sequence[Layer], internal_ids: InternalIds) -> None:
    """Put back each result whose replacement was cut short, and delete all journals.

    Args:
        connection: The database.
        notes: Where the journals are.
        layers: What each analysis stores.
        internal_ids: Those of the loaded nodes.
    """
    writing = result_records.read_writing(connection)
    for layer in layers:
        if layer.name not in writing:
            continue
        journal = notes.locate_journal(writing[layer.name])
        if not journal.exists():
            continue
        log.warning("Storing the %s results was cut short. Putting back the earlier ones.", layer.name)
        earlier = {table: pl.read_parquet(journal / table.table, glob=False) for table in layer.schemas}
        results.write_layer(
            connection, layer, results.read_layer(connection, layer, internal_ids), earlier, internal_ids
        )
        result_records.abandon_writing(connection, layer.name)
    for journal in notes.list_journals():
        shutil.rmtree(journal)
