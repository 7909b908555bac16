"""Writing an analysis's tables to the graph. A value that the analysis didn't write is a user's own, and stays."""

from dataclasses import dataclass, field
from typing import Self

import polars as pl

from groundswell.graph.changes import NodeChange, RelationshipChange, subtract_rows
from groundswell.graph.dataset import among
from groundswell.graph.dtypes import conform
from groundswell.graph.edits import keep_cells
from groundswell.graph.neo import nodes
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.properties import update_nodes
from groundswell.graph.neo.read import MARK, Marks, read_nodes, read_relationships
from groundswell.graph.neo.relationships import update_relationships, write_relationships
from groundswell.graph.packing import pack_tables, unpack_tables
from groundswell.graph.schema import ENDS, GraphTable, Layer, Node, Relationship
from groundswell.graph.store import list_loaded_keys

LayerTables = dict[GraphTable, pl.DataFrame]
# For each type of node, the `key` and `column` of each value that is a user's own.
OwnCells = dict[Node, pl.DataFrame]


@dataclass(frozen=True)
class Written:
    """What an analysis wrote to the graph. It is kept as a file, by which its values are told from a user's.

    Attributes:
        tables: Its tables.
        own_cells: The places where it found a user's value, and left that.
    """

    tables: LayerTables
    own_cells: OwnCells = field(default_factory=dict)

    @classmethod
    def unpack(cls, content: bytes, layer: Layer) -> Self:
        """Return what `pack` was called on, with the tables and columns that the layer has now."""
        frames = unpack_tables(content)
        tables = {
            table: conform(frames.get(table.table), schema).select(*schema) for table, schema in layer.schemas.items()
        }
        cells = {node: frames.get(f"own/{node.table}") for node in _list_nodes(layer)}
        return cls(tables, {node: frame for node, frame in cells.items() if frame is not None})

    def pack(self) -> bytes:
        """Return the file's content."""
        cells = {f"own/{node.table}": frame for node, frame in self.own_cells.items()}
        return pack_tables({table.table: frame for table, frame in self.tables.items()} | cells)


def read_layer(connection: Connection, layer: Layer) -> LayerTables:
    """Return what the graph holds under an analysis's labels, types and property names."""
    marks = list_marks(layer)
    tables: LayerTables = {
        node: read_nodes(connection, node, layer.schemas[node], marks) for node in _list_nodes(layer)
    }
    return tables | {rel: read_relationships(connection, rel, marks) for rel in layer.relationships}


def find_own_cells(layer: Layer, present: LayerTables, versions: list[Written]) -> OwnCells:
    """Find the values that a user set under the names of an analysis's properties.

    Args:
        layer: What the analysis stores.
        present: What the graph holds, from `read_layer`.
        versions: What the analysis may have written of that.
    """
    own_cells = {}
    for node in _list_nodes(layer):
        frame = present[node]
        differing = [NodeChange.between(node, each.tables[node], frame).list_changed_cells() for each in versions]
        cells = pl.concat(differing).filter(pl.len().over("key", "column") == len(versions))
        cells = pl.concat([cells, *(each.own_cells[node] for each in versions if node in each.own_cells)]).unique()
        filled = NodeChange(node, frame.clear(), frame.filter(among(node.key, cells["key"]))).list_changed_cells()
        own_cells[node] = cells.join(filled, on=["key", "column"], how="semi")
    return own_cells


def write_layer(
    connection: Connection, layer: Layer, present: LayerTables, versions: list[Written], wanted: Written
) -> bool:
    """Make the graph hold a result.

    Args:
        connection: The database.
        layer: What the analysis stores.
        present: What the graph holds, from `read_layer`.
        versions: What the analysis may have written of that.
        wanted: The result, with the cells to leave as they are.

    Returns:
        False if the graph differs from the result, because of something that a user made.
    """
    marks = list_marks(layer)
    changes = [_compare_nodes(layer, node, present[node], wanted) for node in _list_nodes(layer)]
    for change in changes:
        nodes.create_nodes(connection, change.node, change.new)
    is_exact = not any(cells.height for cells in wanted.own_cells.values())
    for rel in layer.relationships:
        own = present[rel]
        for version in versions:
            own = own.clear() if own is version.tables[rel] else subtract_rows(own, version.tables[rel], rel)
        ours = (rows.join(own, on=list(ENDS), how="anti") for rows in (present[rel], wanted.tables[rel]))
        remaining = update_relationships(connection, RelationshipChange.between(rel, *ours), marks)
        is_exact &= write_relationships(connection, remaining, marks, {}) and own.is_empty()
    # A node may lose its mark here, by which its relationships were found.
    for change in changes:
        update_nodes(connection, change, marks)
        is_exact &= nodes.delete_nodes(connection, change.node, change.removed, marks)
    return is_exact


def detach_layer(connection: Connection, layer: Layer, written: Written, keys: dict[Node, pl.Series]) -> None:
    """Take what an analysis wrote off some loaded nodes, so that they can be deleted.

    Args:
        connection: The database.
        layer: What the analysis stores.
        written: What it wrote.
        keys: The keys of the nodes, by their type.
    """
    for table, frame in written.tables.items():
        conditions = [among(column, keys[node]) for column, node in list_loaded_keys(table).items() if node in keys]
        rows = frame.filter(pl.any_horizontal(False, *conditions))
        if isinstance(table, Relationship):
            write_relationships(connection, RelationshipChange(table, rows, rows.clear()), list_marks(layer), {})
        elif rows.height:
            remaining = _keep_own_cells(rows.select(table.key), table, written, rows)
            update_nodes(connection, NodeChange.between(table, rows, remaining), {})


def list_marks(layer: Layer) -> Marks:
    """Return the tables whose rows carry the analysis's name. A relationship to one of its nodes needs none."""
    between_loaded = [rel for rel in layer.relationships if not {rel.source, rel.target} & set(layer.nodes)]
    return dict.fromkeys([*layer.nodes, *between_loaded], layer.name)


def _list_nodes(layer: Layer) -> list[Node]:
    return [table for table in layer.schemas if isinstance(table, Node)]


def _compare_nodes(layer: Layer, node: Node, present: pl.DataFrame, wanted: Written) -> NodeChange:
    after = wanted.tables[node]
    if node in layer.nodes:
        mark = pl.lit(layer.name).alias(MARK)
        after = _keep_own_cells(after.with_columns(mark), node, wanted, present)
        return NodeChange.between(node, present.with_columns(mark), after)
    # Loaded nodes are neither created nor deleted here, so both states have all of them.
    keys = pl.concat([present.select(node.key), after.select(node.key)]).unique()
    after = _keep_own_cells(after, node, wanted, present)
    return NodeChange.between(node, *(keys.join(rows, on=node.key, how="left") for rows in (present, after)))


def _keep_own_cells(frame: pl.DataFrame, node: Node, written: Written, present: pl.DataFrame) -> pl.DataFrame:
    if node not in written.own_cells:
        return frame
    return keep_cells(frame, node, written.own_cells[node].with_columns(origin="key"), present)
