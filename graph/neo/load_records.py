"""The database's records of its loads, of their history, and of the columns that files added."""

import json
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any

from groundswell.graph import model
from groundswell.graph.dtypes import DTYPES, TYPE_NAMES
from groundswell.graph.edits import Edits
from groundswell.graph.indexed.graph import Schemas
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.files import read_files
from groundswell.graph.neo.meta import PENDING, read_meta, write_meta_with
from groundswell.graph.neo.read import Schema
from groundswell.graph.packing import make_file_name, pack_tables, unpack_tables
from groundswell.graph.records import Load
from groundswell.graph.schema import Column, Node
from groundswell.graph.store import History

LOAD = Node("groundswell_loads", "GroundswellLoad", (Column("digest", "text", "Of a file's content and the options"),))
# The meta node's properties.
EXTRA_COLUMNS = "extra_columns"
LAST_LOAD = "last_load"
HIDDEN_EDITS = "hidden_edits"
_MERGED_VERSION = "merged_version"
# Whether a load has been taken back since the last erasure, so that results and store files may hold what it had.
HAS_DROPPED_LOADS = "has_dropped_loads"


def read_extras(connection: Connection) -> dict[Node, Schema]:
    """Return the columns that users' files added to the model's, for each type of node."""
    extras = json.loads(read_meta(connection).get(EXTRA_COLUMNS, "{}"))
    return {node: {name: DTYPES[kind] for name, kind in extras.get(node.table, {}).items()} for node in model.NODES}


def read_loads(connection: Connection) -> list[Load]:
    """Return the loads in order. Those of format 1 are numbered by time."""
    # The driver is slow to build times from what the server sends, so they come as text.
    records = connection.read(
        f"MATCH (l:{LOAD.label}) RETURN l {{.*, loaded_at: toString(l.loaded_at)}} "
        "ORDER BY l.number, l.loaded_at, l.file"
    )
    names = [field.name for field in fields(Load)]
    loads = []
    for place, (properties,) in enumerate(records, start=1):
        load = Load(**{name: properties[name] for name in names if name in properties})
        loaded_at = datetime.fromisoformat(properties["loaded_at"].partition("[")[0])
        loads.append(replace(load, number=load.number or place, loaded_at=loaded_at))
    return loads


def read_history(connection: Connection) -> History:
    """Return the history of the loads."""
    meta = read_meta(connection)
    files = read_files(connection, [meta[HIDDEN_EDITS]] if HIDDEN_EDITS in meta else [])
    tables = unpack_tables(files[meta[HIDDEN_EDITS]]) if files else {}
    return History(meta.get(LAST_LOAD, 0), meta.get(_MERGED_VERSION, ""), Edits.from_tables(tables))


def encode_history(history: History, schemas: Schemas) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Return the meta node's properties for a history and its data's columns, and the files that they name."""
    edits = history.hidden_edits.to_tables()
    name = make_file_name() if edits else None
    values = {
        EXTRA_COLUMNS: _encode_extra_columns(schemas),
        LAST_LOAD: history.last_number,
        _MERGED_VERSION: history.merged_version,
        HIDDEN_EDITS: name,
    }
    return values, {name: pack_tables(edits)} if name else {}


def commit_loads(connection: Connection, dropped: list[Load], added: list[Load], meta: dict[str, Any]) -> None:
    """Change the records in one transaction, after which no change is pending.

    Args:
        connection: The database.
        dropped: The loads whose records go.
        added: The new ones.
        meta: The meta node's new properties.
    """
    connection.register_names(labels=[LOAD.label], keys=[field.name for field in fields(Load)])
    queries = [
        f"MATCH (l:{LOAD.label}) WHERE l.number IN $dropped OR l.number IS NULL DETACH DELETE l",
        f"UNWIND $added AS load CREATE (l:{LOAD.label}) SET l = load",
    ]
    numbers = [load.number for load in dropped]
    write_meta_with(connection, meta | {PENDING: None}, queries, dropped=numbers, added=list(map(asdict, added)))


def _encode_extra_columns(schemas: Schemas) -> str:
    """Return JSON with the type of each column that the model doesn't declare, by table and name."""
    extras = {
        node.table: {name: TYPE_NAMES[dtype] for name, dtype in schemas[node].items() if name not in node.schema}
        for node in model.NODES
    }
    return json.dumps({table: columns for table, columns in extras.items() if columns})
