"""Reading tables from Neo4j with one list per column, which is some twenty times faster than a record per row."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from typing import Any

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TEXTS, TIME
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.schema import ENDS, Node, Relationship

# The column for Neo4j's own id of a node or relationship, which is valid only until someone else changes the graph.
INTERNAL = "_internal"
NODES_PER_QUERY = 50_000
RELATIONSHIPS_PER_QUERY = 2_000_000
THREADS = 2
_ID_LIST = "[x IN all | id(x)]"

Schema = dict[str, pl.DataType]
# For each type of node, a frame with each node's `key` and internal id.
InternalIds = dict[Node, pl.DataFrame]


@dataclass(frozen=True)
class StoredGraph:
    """The stored dataset, with each node's `key` and internal id."""

    dataset: Dataset
    internal_ids: InternalIds


def read_graph(connection: Connection, extras: dict[Node, Schema]) -> StoredGraph:
    """Read every table of the model.

    Args:
        connection: The database.
        extras: The columns to read besides the model's, for each type of node.
    """
    nodes = {node: read_nodes(connection, node, node.schema | extras.get(node, {})) for node in model.NODES}
    internal_ids = {node: internal_ids_of(frame, node) for node, frame in nodes.items()}

    def read_table(rel: Relationship) -> pl.DataFrame:
        frame = read_relationships(connection, rel, internal_ids)
        return frame if rel.repeats else frame.unique(ENDS, keep="first")

    with ThreadPoolExecutor(THREADS) as pool:
        frames = pool.map(read_table, model.RELATIONSHIPS)
        tables = {rel.table: frame for rel, frame in zip(model.RELATIONSHIPS, frames, strict=True)}
    tables |= {node.table: frame.drop(INTERNAL) for node, frame in nodes.items()}
    return StoredGraph(Dataset.of(**tables), internal_ids)


def internal_ids_of(frame: pl.DataFrame, node: Node) -> pl.DataFrame:
    """Return the `key` and internal id of each row in a frame of nodes."""
    return frame.select(pl.col(node.key).alias("key"), INTERNAL)


def read_nodes(connection: Connection, node: Node, schema: Schema, where: str = "true") -> pl.DataFrame:
    """Read the nodes of one type that have a key.

    Args:
        connection: The database.
        node: The type of node.
        schema: The properties to read, the key included.
        where: A Cypher condition on the node `n`.

    Returns:
        Each node's internal id and properties.
    """
    ids = connection.read(f"MATCH (n:{node.label}) WHERE {where} RETURN collect(id(n))")[0].value()
    returned = ", ".join([_ID_LIST, *_format_property_lists(schema)])
    query = f"UNWIND $ids AS id MATCH (n) WHERE id(n) = id WITH collect(n) AS all RETURN {returned}"
    frame_schema = {INTERNAL: pl.Int64()} | schema

    def read_chunk(start: int) -> pl.DataFrame:
        record = connection.read(query, ids=ids[start : start + NODES_PER_QUERY])[0]
        return _build_frame(record, frame_schema)

    with ThreadPoolExecutor(THREADS) as pool:
        frames = list(pool.map(read_chunk, range(0, len(ids), NODES_PER_QUERY)))
    return pl.concat(frames or [pl.DataFrame(schema=frame_schema)]).drop_nulls(node.key)


def read_relationships(
    connection: Connection,
    rel: Relationship,
    internal_ids: InternalIds,
    *,
    sources: list[int] | None = None,
    where: str = "true",
    with_ids: bool = False,
) -> pl.DataFrame:
    """Read the relationships of one type between known nodes.

    Args:
        connection: The database.
        rel: The type of relationship.
        internal_ids: Those of the known nodes.
        sources: If given, only relationships that start at these internal ids are read.
        where: A Cypher condition on the relationship `r`.
        with_ids: Whether to read the relationships' own internal ids too.

    Returns:
        The keys of each relationship's `source` and `target`, and its properties.
    """
    properties = {column.name: column.dtype for column in rel.columns}
    id_columns = [*ENDS, INTERNAL] if with_ids else list(ENDS)
    schema: Schema = dict.fromkeys(id_columns, pl.Int64()) | properties
    match = f"MATCH (a)-[r:{rel.type}]->(b) WHERE {where}"
    collect = _format_relationship_columns(properties, with_ids)
    frames = [pl.DataFrame(schema=schema)]
    if sources is not None:
        records = connection.read(f"UNWIND $ids AS id {match} AND id(a) = id {collect}", ids=sources)
        frames += [_build_frame(record, schema) for record in records]
    else:
        count = connection.read(f"MATCH ()-[r:{rel.type}]->() RETURN count(r)")[0].value()
        parts = ceil(count / RELATIONSHIPS_PER_QUERY)
        query = f"{match} AND id(r) % $parts = $part {collect}"
        frames += [_build_frame(connection.read(query, parts=parts, part=part)[0], schema) for part in range(parts)]
    return _replace_ids_with_keys(pl.concat(frames), rel, internal_ids)


def _format_relationship_columns(properties: Schema, with_ids: bool) -> str:
    """Return the clauses that turn the matches of `(a)-[r]->(b)` into one record with a list for each column."""
    collect_ends = "WITH collect(id(a)) AS sources, collect(id(b)) AS targets"
    lists = _format_property_lists(properties)
    if with_ids:
        lists.insert(0, _ID_LIST)
    if not lists:
        return f"{collect_ends} RETURN sources, targets"
    return f"{collect_ends}, collect(r) AS all RETURN sources, targets, {', '.join(lists)}"


def _replace_ids_with_keys(frame: pl.DataFrame, rel: Relationship, internal_ids: InternalIds) -> pl.DataFrame:
    for end, node in rel.ends.items():
        frame = (
            frame.join(internal_ids[node].rename({INTERNAL: end}), on=end)
            .with_columns(pl.col("key").alias(end))
            .drop("key")
        )
    return frame


def _format_property_lists(schema: Schema) -> list[str]:
    """Return a list comprehension over `all` for each property. Unlike `collect()`, a comprehension keeps nulls."""
    return [f"[x IN all | {_format_property(name, dtype)}]" for name, dtype in schema.items()]


def _format_property(name: str, dtype: pl.DataType) -> str:
    """Return the Cypher expression that reads a property of `x` in the form that `_build_frame` expects."""
    value = f"x.{quoted(name)}"
    if dtype == TIME:
        # A user's own Cypher may have stored a date, a local time or an ISO string.
        return f"CASE WHEN {value} IS :: ZONED DATETIME THEN {value} ELSE datetime(toString({value})) END.epochMillis"
    if dtype == TEXTS:
        return f"CASE WHEN {value} IS :: LIST<STRING> THEN {value} END"
    return value


def _build_frame(columns: Iterable[list[Any]], schema: Schema) -> pl.DataFrame:
    """Build a frame from a list for each column. A value that cannot be converted to its column's type becomes null."""
    return pl.DataFrame(
        pl.Series(name, values, pl.Int64 if dtype == TIME else dtype, strict=False).cast(dtype)
        for (name, dtype), values in zip(schema.items(), columns, strict=True)
    )
