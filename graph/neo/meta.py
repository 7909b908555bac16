"""The database's record of its own format."""

from typing import Any

from groundswell.graph.errors import DatabaseError, describe_newer_format
from groundswell.graph.neo.connection import Connection

FORMAT_VERSION = 2
META = "GroundswellMeta"


def read_meta(connection: Connection) -> dict[str, Any]:
    """The record. A newer format is refused before anything is touched."""
    records = connection.read(f"MATCH (m:{META}) RETURN properties(m)")
    meta = records[0][0] if records else {}
    if meta.get("format", 0) > FORMAT_VERSION:
        raise DatabaseError(describe_newer_format("This graph", meta["format"], FORMAT_VERSION))
    return meta


def write_meta(connection: Connection, **values: Any) -> None:
    """Set some of the record's values, and mark the graph as being in the present format."""
    connection.write(f"MERGE (m:{META}) SET m += $values", values=values | {"format": FORMAT_VERSION})
