"""The classes with which the graph model and the analyses declare their tables.

`--help` reads the declarations, so this module imports polars only when a polars type is asked for.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

lazy from groundswell.graph.dtypes import DTYPES

if TYPE_CHECKING:
    import polars as pl

ColumnType = Literal["text", "integer", "number", "flag", "time", "list of text"]
# What a column's values are, which decides what `--pseudonymise` does to them:
#   user, post, handle: users' ids, posts' ids or handles. They are replaced by keyed hashes.
#   words: public words such as hashtags. A word that is someone's handle or name is replaced by a keyed hash.
#   title: a public sentence. Such a word in it is blanked.
#   public: values that identify nobody. They are kept.
#   private: values that can identify someone. The column is left out.
Content = Literal["user", "post", "handle", "words", "title", "public", "private"]
End = Literal["source", "target"]
ENDS: tuple[End, End] = ("source", "target")


@dataclass(frozen=True)
class Column:
    """A column of a table, or a property in the graph.

    Attributes:
        name: Its name in both.
        type: The type of its values.
        meaning: What the docs and an export's dictionary say of it.
        holds: What its values are. Unless it is given, text counts as private and other types as public.
        collected: Whether it was read at collection time, and so is unknown as of any earlier time.
        internal: Whether it is bookkeeping, which exports leave out.
    """

    name: str
    type: ColumnType
    meaning: str
    holds: Content | None = None
    collected: bool = False
    internal: bool = False

    @property
    def content(self) -> Content:
        """What its values are, with the default filled in."""
        is_text = self.type in ("text", "list of text")
        return self.holds or ("private" if is_text else "public")

    @property
    def dtype(self) -> pl.DataType:
        """Its polars type."""
        return DTYPES[self.type]


@dataclass(frozen=True, eq=False)
class Node:
    """A table stored as nodes. Its first column is the key."""

    table: str
    label: str
    columns: tuple[Column, ...]

    @property
    def key(self) -> str:
        """The name of the column that identifies a node."""
        return self.columns[0].name

    @property
    def schema(self) -> dict[str, pl.DataType]:
        """The polars type of each column."""
        return {column.name: column.dtype for column in self.columns}

    def column(self, name: str) -> Column:
        """Return the column with this name."""
        return next(column for column in self.columns if column.name == name)


@dataclass(frozen=True, eq=False)
class Relationship:
    """A table stored as relationships, with the keys of its ends in `source` and `target`.

    Attributes:
        table: The table's name.
        type: The relationships' type in the graph.
        source: The kind of node at which they start.
        target: The kind of node at which they end.
        columns: Their properties.
        repeats: Whether equal rows are separate events that each count.
        names: What results and exports call `source` and `target`.
    """

    table: str
    type: str
    source: Node
    target: Node
    columns: tuple[Column, ...] = ()
    repeats: bool = False
    names: tuple[str, str] = ENDS

    @property
    def ends(self) -> dict[End, Node]:
        """The kind of node at each end."""
        return {"source": self.source, "target": self.target}

    @property
    def schema(self) -> dict[str, pl.DataType]:
        """The polars type of each column, the ends first."""
        ends: dict[str, pl.DataType] = {end: node.columns[0].dtype for end, node in self.ends.items()}
        return ends | {column.name: column.dtype for column in self.columns}


GraphTable = Node | Relationship


@dataclass(frozen=True)
class Table:
    """A table of results, as commands return it and exports write it.

    Attributes:
        name: Its name, and that of its file.
        columns: Its columns, in order.
        order_by: The columns that its pseudonymised rows are sorted by. Default: those that hold ids.
    """

    name: str
    columns: tuple[Column, ...]
    order_by: tuple[str, ...] = ()

    @classmethod
    def from_graph(cls, table: GraphTable, *more: Column, order_by: tuple[str, ...] = ()) -> Table:
        """Describe the table of some nodes or relationships, without their bookkeeping and with `more` columns."""
        columns = [column for column in table.columns if not column.internal]
        if isinstance(table, Relationship):
            ends = zip(table.names, table.ends.values(), strict=True)
            keys = [replace(node.columns[0], name=name, meaning=f"The {name}'s id") for name, node in ends]
            columns = keys + columns
        return cls(table.table, (*columns, *more), order_by)


@dataclass(frozen=True, eq=False)
class Layer:
    """What one analysis stores in the graph. Storing it again replaces exactly this.

    Attributes:
        name: The analysis's name.
        properties: The properties that it adds to each kind of loaded node.
        nodes: The nodes that it makes.
        relationships: The relationships that it makes.
    """

    name: str
    properties: tuple[tuple[Node, tuple[Column, ...]], ...] = ()
    nodes: tuple[Node, ...] = ()
    relationships: tuple[Relationship, ...] = ()

    @property
    def tables(self) -> tuple[GraphTable, ...]:
        """The nodes and relationships that it makes."""
        return (*self.nodes, *self.relationships)

    @property
    def schemas(self) -> dict[GraphTable, dict[str, pl.DataType]]:
        """The columns that it stores in each table, with their keys."""
        schemas: dict[GraphTable, dict[str, pl.DataType]] = {}
        for node, columns in self.properties:
            schemas[node] = {column.name: column.dtype for column in (node.columns[0], *columns)}
        return schemas | {table: table.schema for table in self.tables}

    def properties_of(self, node: Node) -> tuple[Column, ...]:
        """Return the properties that it adds to one kind of loaded node."""
        return dict(self.properties).get(node, ())
