"""Taking out of a database what Groundswell put there, and nothing else."""

from groundswell.graph import model
from groundswell.graph.database import Database
from groundswell.graph.layers import LAYERS
from groundswell.graph.neo import records
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.indexes import PREFIX, index_names
from groundswell.graph.neo.meta import META, read_meta
from groundswell.graph.neo.results import MARK
from groundswell.graph.schema import Node

_BATCHED = "IN TRANSACTIONS OF 20000 ROWS"


def remove_ours(database: Database) -> int:
    """Delete our nodes and relationships, and return how many nodes that was.

    A node with one of our labels is ours if it has our key. One that a user's own relationship still touches keeps its
    key.
    """
    connection = database.connect()
    if not read_meta(connection):
        return 0
    before = _count(connection)
    remove_results(connection)
    for rel in model.RELATIONSHIPS:
        ends = f"a.{rel.source.key} IS :: STRING NOT NULL AND b.{rel.target.key} IS :: STRING NOT NULL"
        _each(
            connection, f"MATCH (a:{rel.source.label})-[x:{rel.type}]->(b:{rel.target.label}) WHERE {ends}", "DELETE x"
        )
    extras = records.read_extras(connection)
    for node in model.NODES:
        _each(connection, f"{_with_our_key(node)} AND NOT EXISTS {{ (x)--() }}", "DELETE x")
        if names := [*node.schema, *extras[node]][1:]:
            _remove_properties(connection, node, names)
    _each(connection, f"MATCH (x:{records.LOAD.label})", "DELETE x")
    for name in index_names(connection):
        if name.startswith(PREFIX):
            connection.write(f"DROP {'CONSTRAINT' if name.endswith('_key') else 'INDEX'} {quoted(name)} IF EXISTS")
    _each(connection, f"MATCH (x:{META})", "DELETE x")
    return before - _count(connection)


def remove_results(connection: Connection) -> None:
    """Delete what every analysis stored."""
    _each(connection, f"MATCH (x:{records.ANALYSIS.label})", "DELETE x")
    for layer in LAYERS:
        for node in layer.nodes:
            _each(connection, f"MATCH (x:{node.label}) WHERE x.{MARK} = '{layer.name}'", "DETACH DELETE x")
        for rel in layer.relationships:
            _each(connection, f"MATCH ()-[x:{rel.type}]->() WHERE x.{MARK} = '{layer.name}'", "DELETE x")
    for node in model.NODES:
        if names := [
            column.name
            for layer in LAYERS
            for owner, columns in layer.properties
            if owner is node
            for column in columns
        ]:
            _remove_properties(connection, node, names)


def _with_our_key(node: Node) -> str:
    return f"MATCH (x:{node.label}) WHERE x.{node.key} IS :: STRING NOT NULL"


def _remove_properties(connection: Connection, node: Node, names: list[str]) -> None:
    _each(connection, _with_our_key(node), "REMOVE " + ", ".join(f"x.{quoted(name)}" for name in names))


def _count(connection: Connection) -> int:
    return connection.read("MATCH (n) RETURN count(n)")[0][0]


def _each(connection: Connection, match: str, action: str) -> None:
    with connection.explained(), connection.session(write=True) as session:
        session.run(f"{match} CALL (x) {{ {action} }} {_BATCHED}").consume()
