"""The constraints that keep keys unique, and the indexes that the named queries use."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from groundswell.graph import model
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.search import INDEXED_AT_LOAD_UP_TO, ensure_text_index
from groundswell.graph.schema import Node

PREFIX = "groundswell_"


def _key_name(node: Node) -> str:
    return f"{PREFIX}{node.table}_key"


STATEMENTS = {
    **{
        _key_name(node): f"CONSTRAINT {{}} IF NOT EXISTS FOR (n:{node.label}) REQUIRE n.{node.key} IS UNIQUE"
        for node in model.NODES
    },
    f"{PREFIX}user_handle": "INDEX {} IF NOT EXISTS FOR (n:User) ON (n.handle)",
    f"{PREFIX}community_id": "INDEX {} IF NOT EXISTS FOR (n:Community) ON (n.id)",
    f"{PREFIX}tweet_time": "INDEX {} IF NOT EXISTS FOR (n:Tweet) ON (n.created_at)",
}


def index_names(connection: Connection) -> set[str]:
    return {name for (name,) in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name")}


def ensure_indexes(connection: Connection) -> None:
    missing = sorted(STATEMENTS.keys() - index_names(connection))
    if missing:
        # An index fills in the background, but a constraint keeps its transaction waiting, so the largest has its own.
        indexes = [name for name in missing if STATEMENTS[name].startswith("INDEX")]
        largest = [name for name in missing if name == _key_name(model.TWEET)]
        _create(connection, indexes)
        with ThreadPoolExecutor() as pool:
            list(pool.map(partial(_create, connection), [largest, [n for n in missing if n not in indexes + largest]]))
        connection.read("CALL db.awaitIndexes(86400)")
        if connection.read("MATCH (n:Tweet) RETURN count(n)")[0][0] <= INDEXED_AT_LOAD_UP_TO:
            ensure_text_index(connection)


def _create(connection: Connection, names: list[str]) -> None:
    with connection.explained(), connection.session(write=True) as session:
        session.execute_write(
            lambda tx: [tx.run("CREATE " + STATEMENTS[name].format(name)).consume() for name in names]
        )
