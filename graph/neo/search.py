"""Searching the graph: for tweets by their text, and for a user by name."""

from groundswell.graph.neo.connection import Connection
from groundswell.graph.progress import stage
from groundswell.graph.user_index import HANDLE, UserIndex, normalise_handle

TEXT_INDEX = "groundswell_tweet_text"
# On a larger graph the text index would be a third of a load's time, so it waits for the first search.
INDEXED_AT_LOAD_UP_TO = 200_000
_UNUSED_PROPERTY = "groundswell_unused"


def ensure_text_index(connection: Connection) -> None:
    """Build the index of tweets' text, unless it is there."""
    existing = connection.read("SHOW FULLTEXT INDEXES YIELD name, state, labelsOrTypes, properties")
    if any(name == TEXT_INDEX and state == "ONLINE" for name, state, *_ in existing):
        return
    properties = ["text"]
    # Neo4j allows one index on the same properties, and our queries need theirs by name.
    if any(labels == ["Tweet"] and indexed == properties for _, _, labels, indexed in existing):
        properties.append(_UNUSED_PROPERTY)
    with stage("index", "Indexing the tweets' text, once"):
        connection.register_names(labels=["Tweet"], keys=properties)
        each = ", ".join(f"n.{name}" for name in properties)
        connection.write(f"CREATE FULLTEXT INDEX {TEXT_INDEX} IF NOT EXISTS FOR (n:Tweet) ON EACH [{each}]")
        connection.read("CALL db.awaitIndex($name, 86400)", name=TEXT_INDEX)


def find_user(connection: Connection, name: str) -> str | None:
    """Return the id of the user whom an id or a present or former handle names, as `UserIndex` decides that."""
    handle = normalise_handle(name)
    returned = "RETURN u.id, u.handle, u.handles"
    by_index = f"MATCH (u:User) WHERE u.id IN $ids OR u.handle = $handle {returned}"
    rows = connection.read(by_index, ids=[name, HANDLE + handle], handle=handle)
    # No index holds former handles, so they are searched only if need be.
    rows = rows or connection.read(f"MATCH (u:User) WHERE $handle IN u.handles {returned}", handle=handle)
    return UserIndex.from_rows((user, present, former) for user, present, former in rows if isinstance(user, str)).find(
        name
    )
