"""Replacing and removing stored results, so that an interruption can be undone from any workspace.

A result is too large for one transaction. So its tables are first stored as a file, and its record names that file as
`writing` until the graph holds them all.
"""

import base64
import io
import json
from collections.abc import Sequence

import polars as pl

from groundswell.graph.neo import result_records
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.files import read_files, write_files
from groundswell.graph.neo.results import OwnCells, Written, detach_layer, find_own_cells, read_layer, write_layer
from groundswell.graph.packing import make_file_name
from groundswell.graph.progress import log
from groundswell.graph.schema import Layer, Node
from groundswell.graph.store import StoredResult, list_loaded_keys, make_empty_tables


def read_written(connection: Connection, layer: Layer) -> Written:
    """Return the stored result of an analysis as it was written. Without one, its tables are empty."""
    files = result_records.list_files(connection).get(layer.name)
    if files is None or not files.has_record:
        return Written(make_empty_tables(layer))
    # Format 1 kept no such file.
    return _read_file(connection, layer, files.tables) or Written(read_layer(connection, layer))


def replace_result(connection: Connection, result: StoredResult, *, is_exact: bool) -> bool:
    """Store a result in the place of the earlier one.

    Args:
        connection: The database.
        result: The result.
        is_exact: Whether the graph is known to hold just the earlier result, so that it needn't be read.

    Returns:
        False if the graph differs from the new result, because of something that a user made.
    """
    layer = result.layer
    earlier = read_written(connection, layer)
    present = earlier.tables if is_exact else read_layer(connection, layer)
    wanted = Written(result.tables, {} if is_exact else find_own_cells(layer, present, [earlier]))
    _warn_about_own_cells(wanted.own_cells)
    name = make_file_name()
    write_files(connection, {name: wanted.pack()})
    _keep_file_of_format_1(connection, layer, earlier)
    result_records.mark_writing(connection, layer.name, name)
    is_exact = write_layer(connection, layer, present, [earlier], wanted)
    result_records.finish_writing(connection, result.record, encode_attachments(result.attachments))
    return is_exact


def undo_interrupted(connection: Connection, layers: Sequence[Layer]) -> bool:
    """Put back each result whose replacement or removal was cut short. Return whether there was one."""
    all_files = result_records.list_files(connection)
    interrupted = [layer for layer in layers if layer.name in all_files and all_files[layer.name].writing]
    for layer in interrupted:
        log.warning("Storing the %s results was cut short. Putting back the earlier ones.", layer.name)
        earlier = read_written(connection, layer)
        unfinished = _read_file(connection, layer, all_files[layer.name].writing)
        _rewrite(connection, layer, [earlier, unfinished or earlier], earlier)
        result_records.abandon_writing(connection, layer.name)
    return bool(interrupted)


def remove_results(connection: Connection, layers: Sequence[Layer]) -> None:
    """Delete what was stored by each analysis that has run."""
    stored = result_records.list_files(connection)
    for layer in layers:
        if layer.name in stored:
            earlier = read_written(connection, layer)
            _keep_file_of_format_1(connection, layer, earlier)
            result_records.mark_writing(connection, layer.name, "removal")
            _rewrite(connection, layer, [earlier], Written(make_empty_tables(layer)))
            result_records.delete_record(connection, layer.name)


def detach_results(connection: Connection, layers: Sequence[Layer], keys: dict[Node, pl.Series]) -> None:
    """Take all stored results off some loaded nodes, given by their keys for each type, so that they can be deleted."""
    stored = result_records.list_files(connection) if keys else {}
    for layer in layers:
        touched = {node for table in layer.schemas for node in list_loaded_keys(table).values()}
        if layer.name in stored and touched & keys.keys():
            detach_layer(connection, layer, read_written(connection, layer), keys)


def encode_attachments(attachments: dict[str, pl.DataFrame]) -> str | None:
    """Return tables as one text, for a property."""
    encoded = {}
    for name, frame in attachments.items():
        file = io.BytesIO()
        frame.write_parquet(file)
        encoded[name] = base64.b64encode(file.getvalue()).decode()
    return json.dumps(encoded) if encoded else None


def decode_attachments(text: str | None) -> dict[str, pl.DataFrame]:
    """Return the tables that `encode_attachments` was given."""
    return {name: pl.read_parquet(base64.b64decode(file)) for name, file in json.loads(text or "{}").items()}


def _read_file(connection: Connection, layer: Layer, name: str | None) -> Written | None:
    content = read_files(connection, [name]).get(name) if name else None
    return Written.unpack(content, layer) if content else None


def _keep_file_of_format_1(connection: Connection, layer: Layer, earlier: Written) -> None:
    """Give a result that has no file one, before the graph stops holding it whole."""
    files = result_records.list_files(connection).get(layer.name)
    if files and files.has_record and not files.tables:
        name = make_file_name()
        write_files(connection, {name: earlier.pack()})
        result_records.name_tables(connection, layer.name, name)


def _rewrite(connection: Connection, layer: Layer, versions: list[Written], wanted: Written) -> None:
    present = read_layer(connection, layer)
    write_layer(connection, layer, present, versions, Written(wanted.tables, find_own_cells(layer, present, versions)))


def _warn_about_own_cells(own_cells: OwnCells) -> None:
    for node, cells in own_cells.items():
        if cells.height:
            key, column = cells.sort("key", "column").row(0)
            log.warning(
                "The graph keeps your own values in the place of computed ones (%s in all), such as the %s of %s %r. "
                "Exports have the computed ones.",
                f"{cells.height:,}",
                column,
                node.label,
                key,
            )
