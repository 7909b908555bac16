"""Bringing the stored graph up to a merged dataset.

Everything new is written before anything old is removed, so an interrupted load loses nothing and running it again
finishes it.
"""

from collections.abc import Sequence

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Change, relationship_change
from groundswell.graph.dataset import among
from groundswell.graph.merge import Merged
from groundswell.graph.merge.edges import successor
from groundswell.graph.neo import batches
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.read import INTERNAL, InternalIds, StoredGraph, read_relationships
from groundswell.graph.schema import ENDS, GraphTable, Layer, Node, Relationship

# What a user added to a node with Cypher moves to the node that replaces it.
_INHERIT = """
UNWIND $pairs AS pair
MATCH (old) WHERE id(old) = pair[0]
MATCH (new) WHERE id(new) = pair[1]
FOREACH (key IN [key IN keys(old) WHERE NOT key IN $ours AND new[key] IS NULL] | SET new[key] = old[key])
FOREACH (label IN labels(old) | SET new:$(label))
WITH old, new
MATCH (old)-[r]-(other) WHERE NOT type(r) IN $types
WITH DISTINCT r, CASE startNode(r) WHEN old THEN new ELSE startNode(r) END AS a,
     CASE endNode(r) WHEN old THEN new ELSE endNode(r) END AS b
CREATE (a)-[moved:$(type(r))]->(b) SET moved = properties(r)
DELETE r
"""
_ANNOTATED = """
UNWIND $ids AS id MATCH ()-[r]->() WHERE id(r) = id AND any(key IN keys(r) WHERE NOT key IN $ours) RETURN id,
properties(r)
"""


def write_changes(
    connection: Connection,
    before: StoredGraph,
    merged: Merged,
    changes: dict[GraphTable, Change],
    layers: Sequence[Layer],
) -> StoredGraph:
    """Write the changes that turn the stored graph into the merged one, and return that with its internal ids.

    Args:
        connection: The database.
        before: What it holds.
        merged: What it is to hold.
        changes: The difference.
        layers: What analyses store, to tell that from what a user added.
    """
    internal_ids = {
        node: write_nodes(connection, node, changes[node], before.internal_ids[node]) for node in model.NODES
    }
    for rel in model.RELATIONSHIPS:
        outdated = _locate(connection, rel, changes[rel].removed, before)
        # Rows that the merge keeps were located too, and are not outdated.
        outdated = relationship_change(outdated, merged.dataset[rel], rel).removed
        batches.create_relationships(connection, rel, changes[rel].new, internal_ids)
        _carry_annotations(connection, rel, outdated, merged, internal_ids)
        batches.delete_relationships(connection, rel, outdated[INTERNAL])
    for node, successors in merged.successors.items():
        _inherit(connection, node, successors, internal_ids[node], layers)
    for node in model.NODES:
        removed = among("key", changes[node].removed[node.key])
        batches.delete_nodes(connection, node, internal_ids[node].filter(removed)[INTERNAL])
        internal_ids[node] = internal_ids[node].filter(~removed)
    return StoredGraph(merged.dataset, internal_ids)


def write_nodes(connection: Connection, node: Node, change: Change, internal_ids: pl.DataFrame) -> pl.DataFrame:
    """Create and update nodes, and return the internal_ids with the new ones added."""
    for updated in change.updated:
        addressed = updated.join(internal_ids.rename({"key": node.key}), on=node.key).drop(node.key)
        batches.set_properties(connection, node, addressed)
    return pl.concat([internal_ids, batches.create_nodes(connection, node, change.new)])


def _locate(connection: Connection, rel: Relationship, removed: pl.DataFrame, before: StoredGraph) -> pl.DataFrame:
    """The stored relationships, with internal ids, that start where a removed one does."""
    if removed.is_empty():
        return removed.with_columns(pl.Series(INTERNAL, [], pl.Int64))
    sources = before.internal_ids[rel.source].filter(among("key", removed["source"]))[INTERNAL].to_list()
    located = read_relationships(connection, rel, before.internal_ids, sources=sources, with_ids=True)
    return located.join(removed, on=list(ENDS), how="semi")


def _carry_annotations(
    connection: Connection, rel: Relationship, outdated: pl.DataFrame, merged: Merged, internal_ids: InternalIds
) -> None:
    """Copy a user's own properties from outdated relationships to those that take their place."""
    if outdated.is_empty():
        return
    found = connection.read(_ANNOTATED, ids=outdated[INTERNAL].to_list(), ours=list(rel.schema))
    annotated = {record[0]: record[1] for record in found}
    moved = outdated.filter(pl.col(INTERNAL).is_in(list(annotated))).select(*ENDS, old=INTERNAL)
    moved = moved.with_columns(
        successor(end, merged.successors[node]) for end, node in rel.ends.items() if node in merged.successors
    )
    rows = [
        [source, target, old, {key: value for key, value in annotated[old].items() if key not in rel.schema}]
        for source, target, old in batches.with_internal_ids(moved, rel, internal_ids).iter_rows()
    ]
    if rows:
        same_time = " AND coalesce(r.at = old.at, true)" if rel.repeats else ""
        connection.write(
            f"UNWIND $rows AS row MATCH ()-[old]->() WHERE id(old) = row[2] MATCH (a)-[r:{rel.type}]->(b) "
            f"WHERE id(a) = row[0] AND id(b) = row[1]{same_time} SET r += row[3]",
            rows=rows,
        )


def _inherit(
    connection: Connection, node: Node, successors: pl.DataFrame, internal_ids: pl.DataFrame, layers: Sequence[Layer]
) -> None:
    our_properties = [*node.schema, *(column.name for layer in layers for column in layer.properties_of(node))]
    our_types = [rel.type for rel in model.RELATIONSHIPS] + [
        rel.type for layer in layers for rel in layer.relationships
    ]
    pairs = successors.join(internal_ids, left_on="old", right_on="key").join(
        internal_ids, left_on="new", right_on="key"
    )
    for batch in pairs.select(INTERNAL, f"{INTERNAL}_right").iter_slices(5_000):
        connection.write(_INHERIT, pairs=[list(row) for row in batch.iter_rows()], ours=our_properties, types=our_types)
