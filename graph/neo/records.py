"""What the database remembers about itself: users' own columns, what was loaded, and which analyses it holds."""

import json
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import DatabaseError
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.meta import read_meta, write_meta
from groundswell.graph.neo.read import Schema
from groundswell.graph.records import Analysis, Load
from groundswell.graph.schema import TYPE_NAMES, Node

LOAD, ANALYSIS = "GroundswellLoad", "GroundswellAnalysis"
_TYPES = {name: dtype for dtype, name in TYPE_NAMES.items()}


def read_extras(connection: Connection) -> dict[Node, Schema]:
    """The columns that users' files added to the model's."""
    extras = json.loads(read_meta(connection).get("extra_columns", "{}"))
    return {node: {name: _TYPES[kind] for name, kind in extras.get(node.table, {}).items()} for node in model.NODES}


def write_extras(connection: Connection, dataset: Dataset) -> None:
    extras = {
        node.table: {name: TYPE_NAMES[dtype] for name, dtype in dataset[node].schema.items() if name not in node.schema}
        for node in model.NODES
    }
    write_meta(connection, extra_columns=json.dumps({table: columns for table, columns in extras.items() if columns}))


def read_loads(connection: Connection) -> list[Load]:
    records = connection.read(f"MATCH (l:{LOAD}) RETURN properties(l) ORDER BY l.loaded_at, l.file")
    return [Load(**values | {"loaded_at": values["loaded_at"].to_native()}) for (values,) in records]


def write_loads(connection: Connection, loads: list[Load]) -> None:
    connection.write(
        f"UNWIND $loads AS load MERGE (l:{LOAD} {{digest: load.digest}}) SET l = load", loads=[asdict(load) for load in loads]
    )


def read_analysis(connection: Connection, name: str) -> Analysis | None:
    records = connection.read(f"MATCH (a:{ANALYSIS} {{name: $name}}) RETURN a.record", name=name)
    return Analysis(**json.loads(records[0][0])) if records else None


def write_analysis(connection: Connection, name: str, analysis: Analysis) -> None:
    connection.write(f"MERGE (a:{ANALYSIS} {{name: $name}}) SET a.record = $record", name=name, record=json.dumps(asdict(analysis)))
