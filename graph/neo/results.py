"""Storing an analysis. It replaces what the last analysis of its kind wrote, and nothing else."""

import polars as pl

from groundswell.graph.changes import node_change, relationship_change
from groundswell.graph.dataset import among
from groundswell.graph.neo import batches
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, Addresses, addresses_of, read_nodes, read_relationships
from groundswell.graph.neo.write import write_nodes
from groundswell.graph.schema import Column, Layer, Node, conform, schema_of

# Set on the nodes that a layer makes, and on its relationships between loaded nodes, to tell them from a user's own.
MARK = "analysis"


def read_derived(connection: Connection, layer: Layer, node: Node) -> pl.DataFrame:
    return read_nodes(connection, node, node.schema, where=f"n.{MARK} = '{layer.name}'")


def write_layer(connection: Connection, layer: Layer, tables: dict[str, pl.DataFrame], addresses: Addresses) -> None:
    """Write the tables, which are named as the layer's nodes and relationships are."""
    addresses = dict(addresses)
    mark = pl.lit(layer.name).alias(MARK)
    for node, columns in layer.properties:
        _write_properties(connection, node, columns, tables.get(node.table), addresses[node])
    for node in layer.nodes:
        stored = read_derived(connection, layer, node)
        wanted = conform(tables.get(node.table), node.schema).select(list(node.schema))
        change = node_change(stored.drop(INTERNAL).with_columns(mark), wanted.with_columns(mark), node)
        known = write_nodes(connection, node, change, addresses_of(stored, node))
        removed = among("key", change.removed[node.key])
        batches.delete_nodes(connection, node, known.filter(removed)[INTERNAL])
        addresses[node] = known.filter(~removed)
    for rel in layer.relationships:
        marked = rel.source not in layer.nodes and rel.target not in layer.nodes
        ours = f"r.{MARK} = '{layer.name}'" if marked else "true"
        stored = read_relationships(connection, rel, addresses, where=ours, with_ids=True)
        change = relationship_change(stored, conform(tables.get(rel.table), rel.schema).select(list(rel.schema)), rel)
        batches.delete_relationships(connection, rel, change.removed[INTERNAL])
        batches.create_relationships(connection, rel, change.new.with_columns(mark) if marked else change.new, addresses)


def _write_properties(
    connection: Connection, node: Node, columns: tuple[Column, ...], frame: pl.DataFrame | None, addresses: pl.DataFrame
) -> None:
    """Set the values, and remove old ones from the nodes that this analysis leaves out."""
    schema = {node.key: node.schema[node.key]} | schema_of(columns)
    values = conform(frame, schema).select(list(schema)).join(addresses.rename({"key": node.key}), on=node.key).drop(node.key)
    if values.height < addresses.height:
        written = " OR ".join(f"n.{quoted(column.name)} IS NOT NULL" for column in columns)
        stale = pl.DataFrame({INTERNAL: connection.read(f"MATCH (n:{node.label}) WHERE {written} RETURN collect(id(n))")[0][0]}, {INTERNAL: pl.Int64})
        values = pl.concat([values, stale.join(values, on=INTERNAL, how="anti")], how="diagonal")
    batches.set_properties(connection, node, values)
