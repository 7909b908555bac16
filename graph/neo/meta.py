"""The node that records the database's format and the state of its loads."""

from typing import Any

from groundswell.graph.errors import DatabaseError, describe_newer_format
from groundswell.graph.neo.connection import Connection

FORMAT_VERSION = 2
META = "GroundswellMeta"
# The property that describes a change to the loads, from before its first write to the graph until after its last.
PENDING = "pending"
# The property that gets a new random value whenever people are erased.
ERASURE = "erasure"


def read_meta(connection: Connection) -> dict[str, Any]:
    """Return the node's properties. A newer format is refused before anything is touched."""
    records = connection.read(f"MATCH (m:{META}) RETURN properties(m)")
    meta = records[0][0] if records else {}
    if meta.get("format", 0) > FORMAT_VERSION:
        raise DatabaseError(describe_newer_format("This graph", meta["format"], FORMAT_VERSION))
    return meta


def write_meta(connection: Connection, **values: Any) -> None:
    """Set some of the node's properties, and mark the graph as being in the present format. None removes one."""
    write_meta_with(connection, values, [])


def write_meta_with(connection: Connection, values: dict[str, Any], queries: list[str], **parameters: Any) -> None:
    """Do as `write_meta` does, and run further queries in the same transaction.

    Args:
        connection: The database.
        values: The node's new properties.
        queries: The further queries.
        **parameters: Their parameters.
    """
    values = values | {"format": FORMAT_VERSION}
    connection.register_names(labels=[META], keys=values)
    connection.write_together([f"MERGE (m:{META}) SET m += $meta", *queries], meta=values, **parameters)
