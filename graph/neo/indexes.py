"""The constraints that keep keys unique, and the indexes that the named queries use."""

from groundswell.graph import model
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.search import INDEXED_AT_LOAD_UP_TO, ensure_text_index

PREFIX = "groundswell_"

STATEMENTS = {
    **{
        f"{PREFIX}{node.table}_key": (
            f"CONSTRAINT {{}} IF NOT EXISTS FOR (n:{node.label}) REQUIRE n.{node.key} IS UNIQUE"
        )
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
        with connection.explained(), connection.session(write=True) as session:
            # One transaction builds them all in one pass over the store.
            session.execute_write(
                lambda tx: [tx.run("CREATE " + STATEMENTS[name].format(name)).consume() for name in missing]
            )
        connection.read("CALL db.awaitIndexes(86400)")
        if connection.read("MATCH (n:Tweet) RETURN count(n)")[0][0] <= INDEXED_AT_LOAD_UP_TO:
            ensure_text_index(connection)
