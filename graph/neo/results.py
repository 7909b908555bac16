"""Reading and writing an analysis's tables. A write changes only what differs, and only what that analysis stored."""

import base64
import io
import json

import polars as pl

from groundswell.graph.changes import node_change, relationship_change
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import conform
from groundswell.graph.neo import batches
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, InternalIds, internal_ids_of, read_nodes, read_relationships
from groundswell.graph.neo.result_records import RESULT, encode_record
from groundswell.graph.neo.write import write_nodes
from groundswell.graph.schema import GraphTable, Layer, Node, Relationship
from groundswell.graph.store import StoredResult

# Set on the nodes that a layer makes, and on its relationships between loaded nodes, to tell them from a user's own.
MARK = "analysis"
LayerTables = dict[GraphTable, pl.DataFrame]


def read_table(connection: Connection, layer: Layer, table: GraphTable, internal_ids: InternalIds) -> pl.DataFrame:
    """Return what a layer stored in one of its tables, with each row's internal id.

    Args:
        connection: The database.
        layer: What the analysis stores.
        table: One of the layer's tables.
        internal_ids: Those of the loaded nodes.
    """
    if isinstance(table, Relationship):
        own_ids = {
            node: internal_ids_of(read_table(connection, layer, node, internal_ids), node)
            for node in layer.nodes
            if node in table.ends.values()
        }
        is_ours = f"r.{MARK} = '{layer.name}'" if _needs_mark(layer, table) else "true"
        return read_relationships(connection, table, internal_ids | own_ids, where=is_ours, with_ids=True)
    if table in layer.nodes:
        return read_nodes(connection, table, table.schema, f"n.{MARK} = '{layer.name}'")
    has_any = " OR ".join(f"n.{quoted(column.name)} IS NOT NULL" for column in layer.properties_of(table))
    return read_nodes(connection, table, layer.schemas[table], has_any)


def read_layer(connection: Connection, layer: Layer, internal_ids: InternalIds) -> LayerTables:
    """Return all that a layer stored, as `read_table` does."""
    return {table: read_table(connection, layer, table, internal_ids) for table in layer.schemas}


def make_empty_layer(layer: Layer) -> LayerTables:
    """Return the layer's tables with no rows, as they are before the analysis first runs."""
    return {table: conform(None, schema | {INTERNAL: pl.Int64()}) for table, schema in layer.schemas.items()}


def write_layer(
    connection: Connection, layer: Layer, before: LayerTables, after: LayerTables, internal_ids: InternalIds
) -> None:
    """Change a layer from one state to another.

    Args:
        connection: The database.
        layer: What the analysis stores.
        before: What is stored now, from `read_layer`.
        after: What is to be stored.
        internal_ids: Those of the loaded nodes.
    """
    changes = {rel: relationship_change(before[rel], after[rel], rel) for rel in layer.relationships}
    # Relationships go first: Neo4j may give the id of one that went with its node to a new one.
    for rel, change in changes.items():
        batches.delete_relationships(connection, rel, change.removed[INTERNAL])
    for node, _ in layer.properties:
        _write_properties(connection, node, before[node], after[node], internal_ids[node])
    own_ids = {node: _write_own_nodes(connection, layer, node, before[node], after[node]) for node in layer.nodes}
    for rel, change in changes.items():
        batches.create_relationships(connection, rel, _add_mark(layer, rel, change.new), internal_ids | own_ids)


def tabulate_for_import(dataset: Dataset, results: list[StoredResult]) -> LayerTables:
    """Return every table of the data and the results, with their records, as the importer is to write them."""
    graph = dataset.tables()
    for result in results:
        for node, _ in result.layer.properties:
            graph[node] = graph[node].join(result.tables[node], on=node.key, how="left")
        graph |= {table: _add_mark(result.layer, table, result.tables[table]) for table in result.layer.tables}
    records = [
        (result.record.name, encode_record(result.record), encode_attachments(result.attachments), None)
        for result in results
    ]
    return graph | {RESULT: pl.DataFrame(records, RESULT.schema, orient="row")}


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


def _write_properties(
    connection: Connection, node: Node, before: pl.DataFrame, after: pl.DataFrame, internal_ids: pl.DataFrame
) -> None:
    """Set the values that differ, and remove those of nodes that the new result leaves out."""
    names = [name for name in after.columns if name != node.key]
    new = after.join(internal_ids.rename({"key": node.key}), on=node.key).drop(node.key)
    both = new.join(before.drop(node.key), on=INTERNAL, how="full", coalesce=True, suffix=" before")
    differs = both.select(pl.col(name).ne_missing(pl.col(f"{name} before")) for name in names)
    changed_names = [column.name for column in differs if column.any()]
    changed_rows = both.filter(differs.select(pl.any_horizontal(names)).to_series())
    batches.set_properties(connection, node, changed_rows.select(INTERNAL, *changed_names))


def _write_own_nodes(
    connection: Connection, layer: Layer, node: Node, before: pl.DataFrame, after: pl.DataFrame
) -> pl.DataFrame:
    """Create, update and delete a layer's nodes, and return the internal ids of those that remain."""
    change = node_change(_add_mark(layer, node, before.drop(INTERNAL)), _add_mark(layer, node, after), node)
    internal_ids = write_nodes(connection, node, change, internal_ids_of(before, node))
    is_removed = among("key", change.removed[node.key])
    batches.delete_nodes(connection, node, internal_ids.filter(is_removed)[INTERNAL])
    return internal_ids.filter(~is_removed)


def _needs_mark(layer: Layer, table: GraphTable) -> bool:
    """Say whether a table's rows carry the analysis's name. A relationship to one of the layer's nodes needs none."""
    return isinstance(table, Node) or not {table.source, table.target} & set(layer.nodes)


def _add_mark(layer: Layer, table: GraphTable, frame: pl.DataFrame) -> pl.DataFrame:
    """Add the analysis's name to the rows, if the table needs it."""
    return frame.with_columns(pl.lit(layer.name).alias(MARK)) if _needs_mark(layer, table) else frame
