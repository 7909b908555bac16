"""Creating and deleting nodes, without touching what a user has made of them."""

import polars as pl

from groundswell.graph.changes import BEFORE, NodeChange
from groundswell.graph.neo.batches import (
    UNWIND_ROWS,
    format_map,
    format_match,
    format_value,
    send_batches,
    split_nodes,
    without_empty_columns,
)
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.properties import format_update, update_nodes
from groundswell.graph.neo.read import Marks
from groundswell.graph.schema import Node

_MOVE_PROPERTIES = """
FOREACH (entry IN [key IN keys(old) WHERE NOT key IN $ours AND coalesce(new[key] = old[key], true) | [key, old[key]]] |
  SET old[entry[0]] = null SET new[entry[0]] = entry[1])
"""
_LIST_LABELS_AND_TYPES = "RETURN DISTINCT labels(old), COLLECT { MATCH (old)-[r]-() RETURN DISTINCT type(r) }"


def create_nodes(connection: Connection, node: Node, frame: pl.DataFrame) -> None:
    """Create a node for each row.

    Args:
        connection: The database.
        node: The type of node.
        frame: The key and other properties of each.
    """
    if frame.is_empty():
        return
    frame = without_empty_columns(frame).sort(node.key)
    connection.register_names(labels=[node.label], keys=frame.columns)
    properties = format_map({name: format_value(frame, name) for name in frame.columns})
    query = f"{UNWIND_ROWS} CREATE (:{node.label} {properties})"
    send_batches(connection, query, f"{node.label} nodes", split_nodes(frame))


def create_missing_nodes(connection: Connection, node: Node, frame: pl.DataFrame) -> None:
    """Do as `create_nodes` does, where some of the nodes may be there already."""
    keys = frame.select(node.key)
    query = f"{UNWIND_ROWS} MERGE (:{node.label} {{{node.key}: $c0[i]}})"
    send_batches(connection, query, f"{node.label} nodes", split_nodes(keys))
    update_nodes(connection, NodeChange.between(node, keys, frame), {})


def delete_nodes(connection: Connection, node: Node, frame: pl.DataFrame, marks: Marks) -> bool:
    """Take our values off some nodes, and delete those that have nothing left but their key.

    Args:
        connection: The database.
        node: The type of node.
        frame: The key and our values of each.
        marks: The tables whose rows carry an analysis's name.

    Returns:
        Whether all were deleted.
    """
    frame = without_empty_columns(frame)
    names = [name for name in frame.columns if name != node.key]
    frame = frame.select(node.key, *names).rename({name: name + BEFORE for name in names})
    query = (
        f"{UNWIND_ROWS} {format_match('n', node, '$c0[i]', marks)} {format_update(frame, names)} "
        "WITH n, size(keys(n)) = 1 AND size(labels(n)) = 1 AND NOT EXISTS { (n)--() } AS is_bare "
        "CALL (n, is_bare) { WITH * WHERE is_bare DELETE n } "
        "RETURN count(CASE WHEN NOT is_bare THEN 1 END)"
    )
    records = send_batches(connection, query, f"Old {node.label} nodes", split_nodes(frame))
    return not any(record.value() for record in records)


def erase_nodes(connection: Connection, node: Node, keys: pl.Series) -> None:
    """Delete the nodes with these keys, with all that a user has added to them."""
    query = f"{UNWIND_ROWS} {format_match('n', node, '$c0[i]', {})} DETACH DELETE n"
    send_batches(connection, query, f"Old {node.label} nodes", [[keys.to_frame()]])


def move_additions(connection: Connection, node: Node, successors: pl.DataFrame, our_properties: list[str]) -> None:
    """Move a user's own properties, labels and relationships to the nodes that take others' places.

    Args:
        connection: The database.
        node: The type of node.
        successors: Each `old` key with its `new` one. Our own relationships are gone from the old nodes.
        our_properties: The names of the properties that stay.
    """
    match = f"{UNWIND_ROWS} {format_match('old', node, '$c0[i]', {})} {format_match('new', node, '$c1[i]', {})}"
    pairs = [[successors.select("old", "new")]]
    found = send_batches(connection, f"{match} {_LIST_LABELS_AND_TYPES}", "Your additions", pairs)
    moves = [_MOVE_PROPERTIES]
    # Each name gets a query of its own: Neo4j 5.26.0 gives all rows the first one's dynamic type.
    for label in map(quoted, {label for labels, _ in found for label in labels} - {node.label}):
        moves.append(f"AND old:{label} REMOVE old:{label} SET new:{label}")
    for kind in map(quoted, {kind for _, kinds in found for kind in kinds}):
        copy = "SET moved = properties(r) DELETE r"
        moves.append(f"MATCH (old)-[r:{kind}]->(other) CREATE (new)-[moved:{kind}]->(other) {copy}")
        moves.append(f"MATCH (old)<-[r:{kind}]-(other) CREATE (new)<-[moved:{kind}]-(other) {copy}")
    for move in moves:
        send_batches(connection, f"{match} {move}", "Your additions", pairs, ours=our_properties)
