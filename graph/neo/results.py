"""Storing an analysis, and reading it back. It replaces what the last analysis of its kind wrote, and nothing else."""

import polars as pl

from groundswell.graph.changes import node_change, relationship_change
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.neo import batches
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, InternalIds, internal_ids_of, read_nodes, read_relationships
from groundswell.graph.neo.write import write_nodes
from groundswell.graph.schema import Column, GraphTable, Layer, Node, Relationship

# Set on the nodes that a layer makes, and on its relationships between loaded nodes, to tell them from a user's own.
MARK = "analysis"
Tables = dict[str, pl.DataFrame]


def _is_marked(layer: Layer, table: GraphTable) -> bool:
    return isinstance(table, Node) or not {table.source, table.target} & set(layer.nodes)


def _marked(layer: Layer, table: GraphTable, frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.lit(layer.name).alias(MARK)) if _is_marked(layer, table) else frame


def _own_nodes(connection: Connection, layer: Layer, node: Node) -> pl.DataFrame:
    return read_nodes(connection, node, node.schema, where=f"n.{MARK} = '{layer.name}'")


def _own_relationships(
    connection: Connection, layer: Layer, rel: Relationship, internal_ids: InternalIds, *, with_ids: bool = False
) -> pl.DataFrame:
    ours = f"r.{MARK} = '{layer.name}'" if _is_marked(layer, rel) else "true"
    return read_relationships(connection, rel, internal_ids, where=ours, with_ids=with_ids)


def _has_any(columns: tuple[Column, ...]) -> str:
    return " OR ".join(f"n.{quoted(column.name)} IS NOT NULL" for column in columns)


def read_table(connection: Connection, layer: Layer, table: GraphTable, internal_ids: InternalIds) -> pl.DataFrame:
    """What a layer stored in one of its tables."""
    if isinstance(table, Relationship):
        own = {
            node: internal_ids_of(
                read_nodes(connection, node, {node.key: node.schema[node.key]}, f"n.{MARK} = '{layer.name}'"), node
            )
            for node in layer.nodes
        }
        return _own_relationships(connection, layer, table, internal_ids | own)
    if table in layer.nodes:
        return _own_nodes(connection, layer, table).drop(INTERNAL)
    return read_nodes(connection, table, layer.schemas[table], _has_any(dict(layer.properties)[table])).drop(INTERNAL)


def write_layer(
    connection: Connection, layer: Layer, tables: Tables, internal_ids: InternalIds, *, first: bool
) -> None:
    """Write the layer's tables. `first` says that no earlier analysis has left values to remove."""
    internal_ids = dict(internal_ids)
    for node, columns in layer.properties:
        values = tables[node.table].join(internal_ids[node].rename({"key": node.key}), on=node.key).drop(node.key)
        if values.height < internal_ids[node].height and not first:
            written = connection.read(f"MATCH (n:{node.label}) WHERE {_has_any(columns)} RETURN collect(id(n))")[0][0]
            left_out = pl.DataFrame({INTERNAL: written}, {INTERNAL: pl.Int64}).join(values, on=INTERNAL, how="anti")
            values = pl.concat([values, left_out], how="diagonal")
        batches.set_properties(connection, node, batches.without_empty_columns(values) if first else values)
    for node in layer.nodes:
        stored = _own_nodes(connection, layer, node)
        change = node_change(
            _marked(layer, node, stored.drop(INTERNAL)), _marked(layer, node, tables[node.table]), node
        )
        known = write_nodes(connection, node, change, internal_ids_of(stored, node))
        removed = among("key", change.removed[node.key])
        batches.delete_nodes(connection, node, known.filter(removed)[INTERNAL])
        internal_ids[node] = known.filter(~removed)
    for rel in layer.relationships:
        change = relationship_change(
            _own_relationships(connection, layer, rel, internal_ids, with_ids=True), tables[rel.table], rel
        )
        batches.delete_relationships(connection, rel, change.removed[INTERNAL])
        batches.create_relationships(connection, rel, _marked(layer, rel, change.new), internal_ids)


def whole_graph(dataset: Dataset, layers: dict[Layer, Tables]) -> dict[GraphTable, pl.DataFrame]:
    """Every table as `write_layer` would leave it, for an import that writes data and results at once."""
    graph = dataset.tables()
    for layer, tables in layers.items():
        for node, _ in layer.properties:
            graph[node] = graph[node].join(tables[node.table], on=node.key, how="left")
        graph |= {table: _marked(layer, table, tables[table.table]) for table in layer.tables}
    return graph
