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

_PAIRS_PER_BATCH = 5_000
# Moves a user's own properties, labels and relationships from an old node to the new one that replaces it.
_MOVE_USER_ADDITIONS = """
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
# Returns the id and properties of each relationship that has a property of a user's own.
_READ_ANNOTATED = """
UNWIND $ids AS id MATCH ()-[r]->() WHERE id(r) = id AND any(key IN keys(r) WHERE NOT key IN $ours)
RETURN id, properties(r)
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
        candidates = _read_removal_candidates(connection, rel, changes[rel].removed, before)
        # A candidate that shares its ends with a removed relationship may itself be one that the merge keeps.
        outdated = relationship_change(candidates, merged.dataset[rel], rel).removed
        batches.create_relationships(connection, rel, changes[rel].new, internal_ids)
        _copy_annotations(connection, rel, outdated, merged, internal_ids)
        batches.delete_relationships(connection, rel, outdated[INTERNAL])
    for node, successors in merged.successors.items():
        _move_user_additions(connection, node, successors, internal_ids[node], layers)
    for node in model.NODES:
        is_removed = among("key", changes[node].removed[node.key])
        batches.delete_nodes(connection, node, internal_ids[node].filter(is_removed)[INTERNAL])
        internal_ids[node] = internal_ids[node].filter(~is_removed)
    return StoredGraph(merged.dataset, internal_ids)


def write_nodes(connection: Connection, node: Node, change: Change, internal_ids: pl.DataFrame) -> pl.DataFrame:
    """Create and update the nodes of one type. Removed nodes are left to the caller.

    Args:
        connection: The database.
        node: The type of node.
        change: The nodes to create and update.
        internal_ids: Each stored node's `key` and internal id.

    Returns:
        `internal_ids` with the new nodes added.
    """
    for updated in change.updated:
        with_ids = updated.join(internal_ids.rename({"key": node.key}), on=node.key).drop(node.key)
        batches.set_properties(connection, node, with_ids)
    return pl.concat([internal_ids, batches.create_nodes(connection, node, change.new)])


def _read_removal_candidates(
    connection: Connection, rel: Relationship, removed: pl.DataFrame, before: StoredGraph
) -> pl.DataFrame:
    """Read the stored relationships that have the same ends as a removed one, with their internal ids."""
    if removed.is_empty():
        return removed.with_columns(pl.Series(INTERNAL, [], pl.Int64))
    sources = before.internal_ids[rel.source].filter(among("key", removed["source"]))[INTERNAL].to_list()
    outgoing = read_relationships(connection, rel, before.internal_ids, sources=sources, with_ids=True)
    return outgoing.join(removed, on=list(ENDS), how="semi")


def _copy_annotations(
    connection: Connection, rel: Relationship, outdated: pl.DataFrame, merged: Merged, internal_ids: InternalIds
) -> None:
    """Copy a user's own properties from outdated relationships to those that take their place."""
    if outdated.is_empty():
        return
    records = connection.read(_READ_ANNOTATED, ids=outdated[INTERNAL].to_list(), ours=list(rel.schema))
    annotations = {
        old_id: {name: value for name, value in properties.items() if name not in rel.schema}
        for old_id, properties in records
    }
    annotated = outdated.filter(pl.col(INTERNAL).is_in(list(annotations))).select(*ENDS, old=INTERNAL)
    with_new_ends = annotated.with_columns(
        successor(end, merged.successors[node]) for end, node in rel.ends.items() if node in merged.successors
    )
    rows = [
        [source_id, target_id, old_id, annotations[old_id]]
        for source_id, target_id, old_id in batches.with_internal_ids(with_new_ends, rel, internal_ids).iter_rows()
    ]
    if rows:
        same_time = " AND coalesce(r.at = old.at, true)" if rel.repeats else ""
        connection.write(
            f"UNWIND $rows AS row MATCH ()-[old]->() WHERE id(old) = row[2] MATCH (a)-[r:{rel.type}]->(b) "
            f"WHERE id(a) = row[0] AND id(b) = row[1]{same_time} SET r += row[3]",
            rows=rows,
        )


def _move_user_additions(
    connection: Connection, node: Node, successors: pl.DataFrame, internal_ids: pl.DataFrame, layers: Sequence[Layer]
) -> None:
    """Move what a user added with Cypher to the nodes' successors. `successors` has each `old` and `new` key."""
    our_properties = list(node.schema)
    our_types = [rel.type for rel in model.RELATIONSHIPS]
    for layer in layers:
        our_properties += [column.name for column in layer.properties_of(node)]
        our_types += [rel.type for rel in layer.relationships]
    old_ids = internal_ids.select(old="key", old_id=INTERNAL)
    new_ids = internal_ids.select(new="key", new_id=INTERNAL)
    id_pairs = successors.join(old_ids, on="old").join(new_ids, on="new").select("old_id", "new_id")
    for batch in id_pairs.iter_slices(_PAIRS_PER_BATCH):
        pairs = [list(row) for row in batch.iter_rows()]
        connection.write(_MOVE_USER_ADDITIONS, pairs=pairs, ours=our_properties, types=our_types)
