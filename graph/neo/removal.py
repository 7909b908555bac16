"""Taking out of a database what Groundswell put there, and nothing else."""

from dataclasses import replace
from typing import Any

from groundswell.graph import model
from groundswell.graph.database import Database
from groundswell.graph.layers import LAYERS
from groundswell.graph.neo import records
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.indexes import PREFIX, index_names
from groundswell.graph.neo.meta import META
from groundswell.graph.neo.results import MARK
from groundswell.graph.schema import Node

_BATCHED = "IN TRANSACTIONS OF 20000 ROWS"


def remove_ours(database: Database) -> int:
    """Delete our nodes and relationships, and return how many nodes that was.

    A node with one of our labels and our key is ours, unless it was there before our first load. One that a user's own
    relationship still touches keeps its key.
    """
    connection = database.connect()
    before, found = _count(connection), records.read_found(connection)
    remove_results(connection)
    if found is None:
        return before - _count(connection)
    for rel in model.RELATIONSHIPS:
        a, b = f"a.{rel.source.key}", f"b.{rel.target.key}"
        ours = f"{a} IS :: STRING NOT NULL AND {b} IS :: STRING NOT NULL AND NOT ({a} IN $a AND {b} IN $b)"
        match = f"MATCH (a:{rel.source.label})-[x:{rel.type}]->(b:{rel.target.label}) WHERE {ours}"
        _each(connection, match, "DELETE x", a=found[rel.source], b=found[rel.target])
    extras = records.read_extras(connection)
    for node in model.NODES:
        match = f"{_with_our_key(node)} AND NOT x.{node.key} IN $found"
        _each(connection, f"{match} AND NOT EXISTS {{ (x)--() }}", "DELETE x", found=found[node])
        if names := [*node.schema, *extras[node]][1:]:
            _each(connection, match, _removing(names), found=found[node])
    _each(connection, f"MATCH (x:{records.LOAD.label})", "DELETE x")
    for name in index_names(connection):
        if name.startswith(PREFIX):
            connection.write(f"DROP {'CONSTRAINT' if name.endswith('_key') else 'INDEX'} {quoted(name)} IF EXISTS")
    _each(connection, f"MATCH (x:{META})", "DELETE x")
    return before - _count(connection)


def remove_results(connection: Connection) -> None:
    """Delete what was stored by each analysis that has run. Of the others, a property's name may be a user's own."""
    for layer in LAYERS:
        if analysis := records.read_analysis(connection, layer.name):
            records.write_analysis(connection, layer.name, replace(analysis, finished=False))
            for node in layer.nodes:
                _each(connection, f"MATCH (x:{node.label}) WHERE x.{MARK} = '{layer.name}'", "DETACH DELETE x")
            for rel in layer.relationships:
                _each(connection, f"MATCH ()-[x:{rel.type}]->() WHERE x.{MARK} = '{layer.name}'", "DELETE x")
            for node, columns in layer.properties:
                _each(connection, _with_our_key(node), _removing([column.name for column in columns]))
            _each(connection, f"MATCH (x:{records.ANALYSIS.label} {{name: '{layer.name}'}})", "DELETE x")


def _with_our_key(node: Node) -> str:
    return f"MATCH (x:{node.label}) WHERE x.{node.key} IS :: STRING NOT NULL"


def _removing(names: list[str]) -> str:
    return "REMOVE " + ", ".join(f"x.{quoted(name)}" for name in names)


def _count(connection: Connection) -> int:
    return connection.read("MATCH (n) RETURN count(n)")[0][0]


def _each(connection: Connection, match: str, action: str, **parameters: Any) -> None:
    with connection.explained(), connection.session(write=True) as session:
        session.run(f"{match} CALL (x) {{ {action} }} {_BATCHED}", parameters).consume()
