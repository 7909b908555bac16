"""The indexes by which nodes are written, and those that the named queries use. A user's own serve just as well."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from groundswell.graph import model
from groundswell.graph.errors import RefusedError
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.lock import CONSTRAINT
from groundswell.graph.neo.search import INDEXED_AT_LOAD_UP_TO, ensure_text_index

# The start of the name of each of our indexes and constraints.
PREFIX = "groundswell_"
_MAX_WAIT_SECONDS = 86_400


class _Index(NamedTuple):
    name: str
    label: str
    key: str

    @property
    def as_index(self) -> str:
        return f"CREATE INDEX {self.name} IF NOT EXISTS FOR (n:{self.label}) ON (n.{self.key})"

    @property
    def as_constraint(self) -> str:
        return f"CREATE CONSTRAINT {self.name} IF NOT EXISTS FOR (n:{self.label}) REQUIRE n.{self.key} IS UNIQUE"


_KEYS = [_Index(f"{PREFIX}{node.table}_key", node.label, node.key) for node in model.NODES]
_LOOK_UPS = [
    _Index(f"{PREFIX}user_handle", "User", "handle"),
    _Index(f"{PREFIX}community_id", "Community", "id"),
    _Index(f"{PREFIX}tweet_time", "Tweet", "created_at"),
]


def index_names(connection: Connection) -> set[str]:
    """Return the names of the database's indexes, those of constraints included, but not Neo4j's own look-up ones."""
    return {name for (name,) in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name")}


def ensure_key_indexes(connection: Connection) -> None:
    """Index the key of each type of node, with a uniqueness constraint where that is possible."""
    _index_keys(connection, _find_missing(connection, _KEYS))


def ensure_indexes(connection: Connection) -> None:
    """Create all our missing indexes. If any was missing and the graph is small, the tweets' text is indexed too."""
    missing = _find_missing(connection, [*_KEYS, *_LOOK_UPS])
    if not missing:
        return
    look_ups = [index for index in missing if index in _LOOK_UPS]
    connection.write_together([index.as_index for index in look_ups])
    _index_keys(connection, [index for index in missing if index in _KEYS])
    _await(connection, [index.name for index in look_ups])
    tweet_count = connection.read("MATCH (n:Tweet) RETURN count(n)")[0].value()
    if tweet_count <= INDEXED_AT_LOAD_UP_TO:
        ensure_text_index(connection)


def await_indexes(connection: Connection) -> None:
    """Wait until all the database's indexes are filled."""
    connection.read(f"CALL db.awaitIndexes({_MAX_WAIT_SECONDS})")


def drop_indexes(connection: Connection) -> None:
    """Drop our indexes and constraints, but for that of the lock."""
    for name in index_names(connection) - {CONSTRAINT}:
        if name.startswith(PREFIX):
            drop_index(connection, name)


def drop_index(connection: Connection, name: str) -> None:
    """Drop an index with its constraint. One whose constraint failed is left over under the same name."""
    connection.write(f"DROP CONSTRAINT {quoted(name)} IF EXISTS")
    connection.write(f"DROP INDEX {quoted(name)} IF EXISTS")


def _find_missing(connection: Connection, wanted: list[_Index]) -> list[_Index]:
    """Return the indexes that have no equivalent. Those of ours that have failed are dropped, to be made again."""
    existing = set()
    filling = []
    for name, labels, properties, state in connection.read(
        "SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, state WHERE entityType = 'NODE' "
        "RETURN name, labelsOrTypes, properties, state"
    ):
        if state == "FAILED" and name.startswith(PREFIX):
            drop_index(connection, name)
            continue
        existing.add((*labels, *properties))
        if state == "POPULATING" and name.startswith(PREFIX):
            filling.append(name)
    _await(connection, filling)
    missing = [index for index in wanted if (index.label, index.key) not in existing]
    connection.register_names(labels=[index.label for index in missing], keys=[index.key for index in missing])
    return missing


def _index_keys(connection: Connection, missing: list[_Index]) -> None:
    # An index fills in the background, but a constraint keeps its transaction waiting. So the largest has its own.
    largest = [index for index in missing if index.label == model.TWEET.label]
    others = [index for index in missing if index not in largest]
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_create_constraints, connection), filter(None, [largest, others])))


def _create_constraints(connection: Connection, indexes: list[_Index]) -> None:
    """Create uniqueness constraints, or a plain index for a key that several nodes already share."""
    try:
        connection.write_together([index.as_constraint for index in indexes])
    except RefusedError:
        for index in indexes:
            drop_index(connection, index.name)
        if len(indexes) == 1:
            connection.write(indexes[0].as_index)
            _await(connection, [indexes[0].name])
            return
        for index in indexes:
            _create_constraints(connection, [index])


def _await(connection: Connection, names: list[str]) -> None:
    for name in names:
        connection.read(f"CALL db.awaitIndex($name, {_MAX_WAIT_SECONDS})", name=name)
