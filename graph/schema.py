"""The vocabulary in which the model and the features are declared."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

TEXT = pl.String()
INTEGER = pl.Int64()
NUMBER = pl.Float64()
FLAG = pl.Boolean()
TIME = pl.Datetime("ms", "UTC")
TEXTS = pl.List(pl.String)
TYPE_NAMES: dict[pl.DataType, str] = {
    TEXT: "text",
    INTEGER: "integer",
    NUMBER: "number",
    FLAG: "flag",
    TIME: "time",
    TEXTS: "list of text",
}

End = Literal["source", "target"]
ENDS: tuple[End, End] = ("source", "target")


@dataclass(frozen=True)
class Column:
    name: str
    dtype: pl.DataType
    meaning: str
    # Read at collection time, so not known as of any earlier time.
    collected: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    """A table stored as nodes. Its first column is the key."""

    table: str
    label: str
    columns: tuple[Column, ...]

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def schema(self) -> dict[str, pl.DataType]:
        return schema_of(self.columns)


@dataclass(frozen=True, eq=False)
class Relationship:
    """A table stored as relationships, with the keys of its ends in `source` and `target`."""

    table: str
    type: str
    source: Node
    target: Node
    columns: tuple[Column, ...] = ()
    # Whether equal rows are separate events that each count.
    repeats: bool = False
    # What an export calls `source` and `target`.
    names: tuple[str, str] = ENDS

    @property
    def ends(self) -> dict[End, Node]:
        return {"source": self.source, "target": self.target}

    @property
    def schema(self) -> dict[str, pl.DataType]:
        return {end: node.columns[0].dtype for end, node in self.ends.items()} | schema_of(self.columns)


GraphTable = Node | Relationship


@dataclass(frozen=True, eq=False)
class Layer:
    """What one kind of analysis stores. Writing it again replaces exactly this."""

    name: str
    properties: tuple[tuple[Node, tuple[Column, ...]], ...] = ()
    nodes: tuple[Node, ...] = ()
    relationships: tuple[Relationship, ...] = ()

    @property
    def schemas(self) -> dict[GraphTable, dict[str, pl.DataType]]:
        """The columns that it stores in each table, with their keys."""
        added: dict[GraphTable, dict[str, pl.DataType]] = {
            node: schema_of((node.columns[0], *columns)) for node, columns in self.properties
        }
        return added | {table: table.schema for table in self.tables}

    @property
    def tables(self) -> tuple[GraphTable, ...]:
        """The nodes and relationships that it makes."""
        return (*self.nodes, *self.relationships)


def schema_of(columns: tuple[Column, ...]) -> dict[str, pl.DataType]:
    return {column.name: column.dtype for column in columns}


def conform(frame: pl.DataFrame | None, schema: dict[str, pl.DataType]) -> pl.DataFrame:
    """The frame with the declared columns first, in their types, and null where it lacks one."""
    if frame is None:
        return pl.DataFrame(schema=schema)
    declared = [
        pl.col(name).cast(dtype) if name in frame.columns else pl.lit(None, dtype).alias(name)
        for name, dtype in schema.items()
    ]
    return frame.with_columns(declared).select(*schema, *sorted(set(frame.columns) - set(schema)))
