"""A user's own Cypher, and its answer as plain values."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from groundswell.graph.errors import QueryError
from groundswell.graph.neo.connection import Connection, first_line
from groundswell.graph.neo.files import FILE


@dataclass
class Answer:
    """A query's columns and rows, whether more rows were cut, and how much it changed."""

    columns: list[str]
    rows: list[list[Any]] = field(default_factory=list)
    truncated: bool = False
    changes: dict[str, int] = field(default_factory=dict)
    # The nodes and relationships anywhere in the rows, for drawing.
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    relationships: dict[str, tuple[str, str, str]] = field(default_factory=dict)

    # The keys of all maps in the rows, and of all properties.
    keys: set[str] = field(default_factory=set)

    def list_graph_names(self) -> set[str]:
        """Return the labels, relationship types and keys anywhere in the rows."""
        labels = {label for node in self.nodes.values() for label in node["_labels"]}
        return self.keys | labels | {kind for _, _, kind in self.relationships.values()}

    def to_dicts(self) -> list[dict[str, Any]]:
        """Return each row by its columns' names."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def convert(self, value: Any) -> Any:
        """Return a value from the driver as plain Python, noting the nodes and relationships in it."""
        match value:
            case str() | int() | float() | None:
                return value
            case Node() if FILE.label in value.labels:
                # Its data can run to a megabyte, and means nothing to a reader.
                return {"_labels": [FILE.label], "file": value.get("file"), "part": value.get("part")}
            case Node():
                return self.nodes.setdefault(
                    value.element_id, {"_labels": sorted(value.labels), **self.convert(dict(value))}
                )
            case Relationship() if value.start_node is not None and value.end_node is not None:
                self.relationships[value.element_id] = (
                    value.start_node.element_id,
                    value.end_node.element_id,
                    value.type,
                )
                return {"_type": value.type, **self.convert(dict(value))}
            case Path():
                steps = [part for pair in zip(value.relationships, value.nodes[1:], strict=True) for part in pair]
                return self.convert([value.start_node, *steps])
            case DateTime() | Date() | Time():
                return value.to_native()
            case Duration():
                return value.iso_format()
            case list() | Point():
                return [self.convert(item) for item in value]
            case dict():
                self.keys.update(value)
                return {name: self.convert(item) for name, item in value.items()}
        return str(value)


def run_query(
    connection: Connection,
    cypher: str,
    parameters: dict[str, Any],
    *,
    write: bool,
    timeout: float | None,
    most_rows: int | None = None,
) -> Answer:
    """Run a user's query.

    Args:
        connection: The database.
        cypher: The query.
        parameters: Its parameters.
        write: Whether it may change the graph.
        timeout: The seconds after which it is stopped.
        most_rows: The most rows to fetch.
    """
    # Never retried, as a user's write may not be safe to repeat; and so `CALL … IN TRANSACTIONS` works.
    with connection.explained(), connection.session(write=write) as session, refusals(timeout):
        try:
            result = session.run(neo4j.Query(cypher, timeout=timeout), parameters)
            answer = Answer(list(result.keys()))
            answer.rows = [[answer.convert(value) for value in record] for record in islice(result, most_rows)]
            answer.truncated = result.peek() is not None
            answer.changes = {
                name: count
                for name, count in vars(result.consume().counters).items()
                if not name.startswith("_") and type(count) is int
            }
        except KeyboardInterrupt:
            connection.close()  # the server ends a query whose client has gone; closing the session would wait for it
            raise
    return answer


@contextmanager
def refusals(timeout: float | None) -> Iterator[None]:
    """Tell a fault in the query from one in the database."""
    try:
        yield
    except Neo4jError as error:
        code = error.code or ""
        if "AccessMode" in code:
            raise QueryError("Neo4j refused this query because it writes. Add --write to allow that.") from error
        if "TimedOut" in code:
            raise QueryError(f"The query was stopped after {timeout or 0:g} seconds.") from error
        if isinstance(error, AuthError) or "Unavailable" in code:
            raise
        raise QueryError(f"Neo4j says: {first_line(error.message)}") from error
    except (OverflowError, TypeError, ValueError) as error:
        raise QueryError(f"A value can't pass to or from Neo4j: {error}") from error
