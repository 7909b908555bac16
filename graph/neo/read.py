"""Tables out of Neo4j, a list per column, which is some twenty times faster than a record per row."""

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

# Neo4j's own id of a node or relationship. It holds only until the graph is changed by someone else.
INTERNAL = "_internal"
NODES_PER_QUERY = 50_000
RELATIONSHIPS_PER_QUERY = 2_000_000
THREADS = 2

Schema = dict[str, pl.DataType]
InternalIds = dict[Node, pl.DataFrame]


@dataclass(frozen=True)
class StoredGraph:
    """The stored dataset, with each node's `key` and internal id."""

    dataset: Dataset
    internal_ids: InternalIds


def read_graph(connection: Connection, extras: dict[Node, Schema]) -> StoredGraph:
    nodes = {node: read_nodes(connection, node, node.schema | extras.get(node, {})) for node in model.NODES}
    internal_ids = {node: internal_ids_of(frame, node) for node, frame in nodes.items()}

    def read(rel: Relationship) -> pl.DataFrame:
        frame = read_relationships(connection, rel, internal_ids)
        return frame if rel.repeats else frame.unique(ENDS, keep="first")

    with ThreadPoolExecutor(THREADS) as pool:
        frames = {
            rel.table: frame
            for rel, frame in zip(model.RELATIONSHIPS, pool.map(read, model.RELATIONSHIPS), strict=True)
        }
    return StoredGraph(
        Dataset.of(**frames, **{node.table: frame.drop(INTERNAL) for node, frame in nodes.items()}), internal_ids
    )


def internal_ids_of(frame: pl.DataFrame, node: Node) -> pl.DataFrame:
    return frame.select(pl.col(node.key).alias("key"), INTERNAL)


def read_nodes(connection: Connection, node: Node, schema: Schema, where: str = "true") -> pl.DataFrame:
    """The nodes that have a key, with their internal ids."""
    ids = connection.read(f"MATCH (n:{node.label}) WHERE {where} RETURN collect(id(n))")[0][0]
    query = (
        "UNWIND $ids AS id MATCH (n) WHERE id(n) = id WITH collect(n) AS all "
        f"RETURN [x IN all | id(x)], {_lists(schema)}"
    )
    chunks = [ids[start : start + NODES_PER_QUERY] for start in range(0, len(ids), NODES_PER_QUERY)]
    schema = {INTERNAL: pl.Int64()} | schema
    with ThreadPoolExecutor(THREADS) as pool:
        frames = list(pool.map(lambda chunk: _frame(connection.read(query, ids=chunk)[0], schema), chunks))
    return pl.concat(frames or [pl.DataFrame(schema=schema)]).drop_nulls(node.key)


def read_relationships(
    connection: Connection,
    rel: Relationship,
    internal_ids: InternalIds,
    *,
    sources: list[int] | None = None,
    where: str = "true",
    with_ids: bool = False,
) -> pl.DataFrame:
    """The relationships between known nodes, or only those that start at the internal ids in `sources`."""
    properties = {column.name: column.dtype for column in rel.columns}
    schema: Schema = dict.fromkeys([*ENDS, *([INTERNAL] if with_ids else [])], pl.Int64()) | properties
    returned = [
        "sources",
        "targets",
        *(["[x IN all | id(x)]"] if with_ids else []),
        *filter(None, [_lists(properties)]),
    ]
    kept = ", collect(r) AS all" if len(returned) > 2 else ""
    collect = f"WITH collect(id(a)) AS sources, collect(id(b)) AS targets{kept} RETURN {', '.join(returned)}"
    pattern = f"MATCH (a)-[r:{rel.type}]->(b) WHERE {where}"
    if sources is not None:
        records = connection.read(f"UNWIND $ids AS id {pattern} AND id(a) = id {collect}", ids=sources)
    else:
        count = connection.read(f"MATCH ()-[r:{rel.type}]->() RETURN count(r)")[0][0]
        parts = ceil(count / RELATIONSHIPS_PER_QUERY)
        query = f"{pattern} AND id(r) % $parts = $part {collect}"
        records = (connection.read(query, parts=parts, part=part)[0] for part in range(parts))  # type: ignore[assignment]
    frame = pl.concat([pl.DataFrame(schema=schema), *(_frame(record, schema) for record in records)])
    for end, node in rel.ends.items():
        frame = (
            frame.join(internal_ids[node].rename({INTERNAL: end}), on=end)
            .with_columns(pl.col("key").alias(end))
            .drop("key")
        )
    return frame


def _lists(schema: Schema) -> str:
    """Comprehensions keep nulls, which `collect()` drops."""
    return ", ".join(f"[x IN all | {_value('x.' + quoted(name), dtype)}]" for name, dtype in schema.items())


def _value(value: str, dtype: pl.DataType) -> str:
    if dtype == TIME:
        # A user's own Cypher may have stored a date, a local time or an ISO string.
        return f"CASE WHEN {value} IS :: ZONED DATETIME THEN {value} ELSE datetime(toString({value})) END.epochMillis"
    return f"CASE WHEN {value} IS :: LIST<STRING> THEN {value} END" if dtype == TEXTS else value


def _frame(columns: Iterable[list[Any]], schema: Schema) -> pl.DataFrame:
    return pl.DataFrame(
        pl.Series(name, values, pl.Int64 if dtype == TIME else dtype, strict=False).cast(dtype)
        for (name, dtype), values in zip(schema.items(), columns, strict=True)
    )
