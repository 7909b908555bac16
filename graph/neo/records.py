"""The database's records of its loads, of the columns that files added, and of the nodes that were there before us."""

import json
from dataclasses import asdict, replace

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import DTYPES, TEXT, TIME, TYPE_NAMES
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.meta import FORMAT_VERSION, META, read_meta, write_meta
from groundswell.graph.neo.read import Schema
from groundswell.graph.records import Load
from groundswell.graph.schema import Column, GraphTable, Node

LOAD = Node("groundswell_loads", "GroundswellLoad", (Column("digest", "text", "Of a file's content and the options"),))
_META = Node("groundswell_meta", META, (Column("format", "integer", "The version of the stored format"),))


def read_extras(connection: Connection) -> dict[Node, Schema]:
    """Return the columns that users' files added to the model's, for each type of node."""
    extras = json.loads(read_meta(connection).get("extra_columns", "{}"))
    return {node: {name: DTYPES[kind] for name, kind in extras.get(node.table, {}).items()} for node in model.NODES}


def write_extras(connection: Connection, dataset: Dataset) -> None:
    """Record the columns that users' files added to the model's."""
    write_meta(connection, extra_columns=_encode_extra_columns(dataset))


def read_found(connection: Connection) -> dict[Node, list[str]] | None:
    """Return the keys of the nodes that were there before our first load, or None if there has been no load."""
    meta = read_meta(connection)
    # Every load writes this value, even when it adds no column.
    if "extra_columns" not in meta:
        return None
    return {node: meta.get(f"found_{node.table}", []) for node in model.NODES}


def note_found(connection: Connection, before: Dataset, after: Dataset) -> None:
    """Record which nodes were there before our first load, so that a reset leaves them.

    On later loads, nodes that are removed leave the record.

    Args:
        connection: The database.
        before: What it holds.
        after: What it will hold after this load.
    """
    recorded = read_found(connection)
    for node in model.NODES:
        keys = before[node][node.key] if recorded is None else pl.Series(recorded[node], dtype=TEXT)
        if len(keys):
            kept = keys.filter(keys.is_in(after[node][node.key].implode()))
            write_meta(connection, **{f"found_{node.table}": kept.to_list()})


def _encode_extra_columns(dataset: Dataset) -> str:
    """Return JSON with the type of each column that the model doesn't declare, by table and name."""
    extras = {
        node.table: {name: TYPE_NAMES[dtype] for name, dtype in dataset[node].schema.items() if name not in node.schema}
        for node in model.NODES
    }
    return json.dumps({table: columns for table, columns in extras.items() if columns})


def read_loads(connection: Connection) -> list[Load]:
    """Return the loads in order of time."""
    records = connection.read(f"MATCH (l:{LOAD.label}) RETURN properties(l) ORDER BY l.loaded_at, l.file")
    return [Load(**values | {"loaded_at": values["loaded_at"].to_native()}) for (values,) in records]


def write_loads(connection: Connection, loads: list[Load]) -> None:
    """Record loads, in place of any with the same digests."""
    query = f"UNWIND $loads AS load MERGE (l:{LOAD.label} {{digest: load.digest}}) SET l += load"
    connection.write(query, loads=[asdict(load) for load in loads])


def tabulate_for_import(dataset: Dataset, loads: list[Load]) -> dict[GraphTable, pl.DataFrame]:
    """Return these records as tables for the importer. A load is finished only once its indexes are built."""
    unfinished = pl.DataFrame([asdict(replace(load, finished=False)) for load in loads])
    return {
        _META: pl.DataFrame({"format": [FORMAT_VERSION], "extra_columns": [_encode_extra_columns(dataset)]}),
        LOAD: unfinished.with_columns(pl.col("loaded_at").cast(TIME)),
    }
