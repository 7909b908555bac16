"""The constraints that keep keys unique, and the indexes that the named queries use."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from groundswell.graph import model
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.search import INDEXED_AT_LOAD_UP_TO, ensure_text_index
from groundswell.graph.schema import Node

# The start of the name of each of our indexes and constraints.
PREFIX = "groundswell_"
_MAX_WAIT_SECONDS = 86_400


def _name_key_constraint(node: Node) -> str:
    return f"{PREFIX}{node.table}_key"


# What follows `IF NOT EXISTS` in the statement that creates each, by name.
_CONSTRAINTS = {
    _name_key_constraint(node): f"FOR (n:{node.label}) REQUIRE n.{node.key} IS UNIQUE" for node in model.NODES
}
_INDEXES = {
    f"{PREFIX}user_handle": "FOR (n:User) ON (n.handle)",
    f"{PREFIX}community_id": "FOR (n:Community) ON (n.id)",
    f"{PREFIX}tweet_time": "FOR (n:Tweet) ON (n.created_at)",
}


def index_names(connection: Connection) -> set[str]:
    """Return the names of the database's indexes, those of constraints included, but not Neo4j's own look-up ones."""
    return {name for (name,) in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name")}


def ensure_indexes(connection: Connection) -> None:
    """Create our missing constraints and indexes, and wait until they are ready.

    If any was missing and the graph is small, the tweets' text is indexed too.
    """
    existing = index_names(connection)
    indexes = sorted(_INDEXES.keys() - existing)
    constraints = sorted(_CONSTRAINTS.keys() - existing)
    if not indexes and not constraints:
        return
    _create_in_one_transaction(connection, indexes)
    # An index fills in the background, but a constraint keeps its transaction waiting. So the largest has its own.
    largest = [name for name in constraints if name == _name_key_constraint(model.TWEET)]
    others = [name for name in constraints if name not in largest]
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_create_in_one_transaction, connection), [largest, others]))
    await_indexes(connection)
    tweet_count = connection.read("MATCH (n:Tweet) RETURN count(n)")[0].value()
    if tweet_count <= INDEXED_AT_LOAD_UP_TO:
        ensure_text_index(connection)


def await_indexes(connection: Connection) -> None:
    """Wait until all the database's indexes are filled."""
    connection.read(f"CALL db.awaitIndexes({_MAX_WAIT_SECONDS})")


def _build_create_statement(name: str) -> str:
    if name in _INDEXES:
        return f"CREATE INDEX {name} IF NOT EXISTS {_INDEXES[name]}"
    return f"CREATE CONSTRAINT {name} IF NOT EXISTS {_CONSTRAINTS[name]}"


def _create_in_one_transaction(connection: Connection, names: list[str]) -> None:
    with connection.explained(), connection.session(write=True) as session:
        session.execute_write(lambda tx: [tx.run(_build_create_statement(name)).consume() for name in names])
