"""Taking out of a database what Groundswell put there, and nothing else."""

from collections.abc import Sequence
from typing import Any

from groundswell.graph import model
from groundswell.graph.database import Database
from groundswell.graph.neo import records, result_records
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.indexes import PREFIX, index_names
from groundswell.graph.neo.meta import META
from groundswell.graph.neo.results import MARK
from groundswell.graph.schema import Layer, Node, Relationship

_ROWS_PER_TRANSACTION = 20_000


def remove_ours(database: Database, layers: Sequence[Layer]) -> int:
    """Delete our nodes, relationships, results, indexes and records.

    A node with one of our labels and our key is ours, unless it was there before our first load. One that a user's own
    relationship still touches keeps its key.

    Args:
        database: The database.
        layers: What each analysis stores.

    Returns:
        How many nodes were deleted.
    """
    connection = database.connect()
    count_before = _count_nodes(connection)
    found_keys = records.read_found(connection)
    remove_results(connection, layers)
    if found_keys is not None:
        _remove_loaded_data(connection, found_keys)
    return count_before - _count_nodes(connection)


def _remove_loaded_data(connection: Connection, found_keys: dict[Node, list[str]]) -> None:
    """Delete all that loads wrote. `found_keys` are those of the nodes that were there before the first load."""
    for rel in model.RELATIONSHIPS:
        _remove_relationships(connection, rel, found_keys)
    extras = records.read_extras(connection)
    for node in model.NODES:
        _remove_nodes(connection, node, found_keys[node], list(extras[node]))
    _apply_in_batches(connection, f"MATCH (x:{records.LOAD.label})", "DELETE x")
    _drop_indexes(connection)
    # This goes last, since an interrupted removal needs it to run again.
    _apply_in_batches(connection, f"MATCH (x:{META})", "DELETE x")


def _remove_relationships(connection: Connection, rel: Relationship, found_keys: dict[Node, list[str]]) -> None:
    """Delete the relationships of one type between keyed nodes, unless both nodes were there before the first load."""
    source_key = f"a.{rel.source.key}"
    target_key = f"b.{rel.target.key}"
    match = (
        f"MATCH (a:{rel.source.label})-[x:{rel.type}]->(b:{rel.target.label}) "
        f"WHERE {source_key} IS :: STRING NOT NULL AND {target_key} IS :: STRING NOT NULL "
        f"AND NOT ({source_key} IN $sources AND {target_key} IN $targets)"
    )
    _apply_in_batches(connection, match, "DELETE x", sources=found_keys[rel.source], targets=found_keys[rel.target])


def _remove_nodes(connection: Connection, node: Node, found_keys: list[str], extra_columns: list[str]) -> None:
    """Delete our nodes of one type. Those that still have a relationship lose all our properties but the key."""
    match = f"{_match_keyed(node)} AND NOT x.{node.key} IN $found"
    _apply_in_batches(connection, f"{match} AND NOT EXISTS {{ (x)--() }}", "DELETE x", found=found_keys)
    properties = [name for name in (*node.schema, *extra_columns) if name != node.key]
    if properties:
        _apply_in_batches(connection, match, _format_remove_clause(properties), found=found_keys)


def _drop_indexes(connection: Connection) -> None:
    for name in index_names(connection):
        if name.startswith(PREFIX):
            kind = "CONSTRAINT" if name.endswith("_key") else "INDEX"
            connection.write(f"DROP {kind} {quoted(name)} IF EXISTS")


def remove_results(connection: Connection, layers: Sequence[Layer]) -> None:
    """Delete what was stored by each analysis that has run.

    Where an analysis has never run, a property with one of its names is a user's own, and stays.

    Args:
        connection: The database.
        layers: What each analysis stores.
    """
    begun = result_records.list_begun(connection)
    for layer in layers:
        if layer.name not in begun:
            continue
        result_records.mark_writing(connection, layer.name, "removal")
        is_ours = f"x.{MARK} = '{layer.name}'"
        for node in layer.nodes:
            _apply_in_batches(connection, f"MATCH (x:{node.label}) WHERE {is_ours}", "DETACH DELETE x")
        for rel in layer.relationships:
            _apply_in_batches(connection, f"MATCH ()-[x:{rel.type}]->() WHERE {is_ours}", "DELETE x")
        for node, columns in layer.properties:
            _apply_in_batches(
                connection, _match_keyed(node), _format_remove_clause([column.name for column in columns])
            )
        result_records.delete_record(connection, layer.name)


def _match_keyed(node: Node) -> str:
    """Return the clause that matches, as `x`, the nodes of one type that have a key like ours."""
    return f"MATCH (x:{node.label}) WHERE x.{node.key} IS :: STRING NOT NULL"


def _format_remove_clause(names: list[str]) -> str:
    return "REMOVE " + ", ".join(f"x.{quoted(name)}" for name in names)


def _count_nodes(connection: Connection) -> int:
    return connection.read("MATCH (n) RETURN count(n)")[0].value()


def _apply_in_batches(connection: Connection, match: str, action: str, **parameters: Any) -> None:
    """Run a Cypher action on each `x` that a clause matches, in transactions of bounded size."""
    with connection.explained(), connection.session(write=True) as session:
        session.run(
            f"{match} CALL (x) {{ {action} }} IN TRANSACTIONS OF {_ROWS_PER_TRANSACTION} ROWS", parameters
        ).consume()
