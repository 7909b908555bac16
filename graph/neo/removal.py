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
from groundswell.graph.schema import Layer, Node

_BATCHED = "IN TRANSACTIONS OF 20000 ROWS"


def remove_ours(database: Database, layers: Sequence[Layer]) -> int:
    """Delete our nodes and relationships, and return how many nodes that was.

    A node with one of our labels and our key is ours, unless it was there before our first load. One that a user's own
    relationship still touches keeps its key.
    """
    connection = database.connect()
    before = _count_nodes(connection)
    found = records.read_found(connection)
    remove_results(connection, layers)
    if found is None:
        return before - _count_nodes(connection)
    for rel in model.RELATIONSHIPS:
        a, b = f"a.{rel.source.key}", f"b.{rel.target.key}"
        ours = f"{a} IS :: STRING NOT NULL AND {b} IS :: STRING NOT NULL AND NOT ({a} IN $a AND {b} IN $b)"
        match = f"MATCH (a:{rel.source.label})-[x:{rel.type}]->(b:{rel.target.label}) WHERE {ours}"
        _apply_in_batches(connection, match, "DELETE x", a=found[rel.source], b=found[rel.target])
    extras = records.read_extras(connection)
    for node in model.NODES:
        match = f"{_match_keyed(node)} AND NOT x.{node.key} IN $found"
        _apply_in_batches(connection, f"{match} AND NOT EXISTS {{ (x)--() }}", "DELETE x", found=found[node])
        if names := [*node.schema, *extras[node]][1:]:
            _apply_in_batches(connection, match, _remove_clause(names), found=found[node])
    _apply_in_batches(connection, f"MATCH (x:{records.LOAD.label})", "DELETE x")
    for name in index_names(connection):
        if name.startswith(PREFIX):
            connection.write(f"DROP {'CONSTRAINT' if name.endswith('_key') else 'INDEX'} {quoted(name)} IF EXISTS")
    _apply_in_batches(connection, f"MATCH (x:{META})", "DELETE x")
    return before - _count_nodes(connection)


def remove_results(connection: Connection, layers: Sequence[Layer]) -> None:
    """Delete what was stored by each analysis that has run. Of the others, a property's name may be a user's own."""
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
            _apply_in_batches(connection, _match_keyed(node), _remove_clause([column.name for column in columns]))
        result_records.delete_record(connection, layer.name)


def _match_keyed(node: Node) -> str:
    return f"MATCH (x:{node.label}) WHERE x.{node.key} IS :: STRING NOT NULL"


def _remove_clause(names: list[str]) -> str:
    return "REMOVE " + ", ".join(f"x.{quoted(name)}" for name in names)


def _count_nodes(connection: Connection) -> int:
    return connection.read("MATCH (n) RETURN count(n)")[0][0]


def _apply_in_batches(connection: Connection, match: str, action: str, **parameters: Any) -> None:
    with connection.explained(), connection.session(write=True) as session:
        session.run(f"{match} CALL (x) {{ {action} }} {_BATCHED}", parameters).consume()
