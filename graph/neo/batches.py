"""Creating, setting and deleting in bounded batches. Values travel as a list per column, always as parameters."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, THREADS, Addresses
from groundswell.graph.progress import bar
from groundswell.graph.schema import ENDS, TIME, Node, Relationship

VALUES_PER_BATCH = 100_000
_ROWS = "UNWIND range(0, size($c0) - 1) AS i"


def create_nodes(connection: Connection, node: Node, frame: pl.DataFrame) -> pl.DataFrame:
    """Create a node for each row, and return their keys and internal ids."""
    frame = without_empty_columns(frame)
    query = f"{_ROWS} CREATE (n:{node.label} {_properties(frame)}) RETURN collect(id(n))"
    batches = _send(connection, query, frame, f"{node.label} nodes", THREADS)
    internal = pl.Series(INTERNAL, [id_ for batch in batches for id_ in batch[0][0]], pl.Int64)
    return pl.DataFrame([frame[node.key].alias("key"), internal])


def set_properties(connection: Connection, node: Node, frame: pl.DataFrame) -> None:
    """Set the frame's columns on the nodes with its internal ids. A null removes the property."""
    frame = frame.select(INTERNAL, pl.exclude(INTERNAL)).sort(INTERNAL)
    query = f"{_ROWS} MATCH (n) WHERE id(n) = $c0[i] AND n:{node.label} SET n += {_properties(frame, skip=1)}"
    _send(connection, query, frame, f"{node.label} properties", THREADS)


def create_relationships(connection: Connection, rel: Relationship, frame: pl.DataFrame, addresses: Addresses) -> None:
    frame = without_empty_columns(addressed(frame, rel, addresses)).sort(ENDS)
    query = (
        f"{_ROWS} MATCH (a) WHERE id(a) = $c0[i] MATCH (b) WHERE id(b) = $c1[i] "
        f"CREATE (a)-[:{rel.type} {_properties(frame, skip=2)}]->(b)"
    )
    # Batches that share a node would deadlock.
    _send(connection, query, frame, f"{rel.type} relationships", threads=1)


def delete_relationships(connection: Connection, rel: Relationship, ids: pl.Series) -> None:
    query = f"UNWIND $c0 AS id MATCH ()-[r]->() WHERE id(r) = id AND type(r) = '{rel.type}' DELETE r"
    _send(connection, query, ids.sort().to_frame(), f"Old {rel.type} relationships", threads=1)


def delete_nodes(connection: Connection, node: Node, ids: pl.Series) -> None:
    query = f"UNWIND $c0 AS id MATCH (n) WHERE id(n) = id AND n:{node.label} DETACH DELETE n"
    _send(connection, query, ids.to_frame(), f"Old {node.label} nodes", threads=1)


def addressed(frame: pl.DataFrame, rel: Relationship, addresses: Addresses) -> pl.DataFrame:
    """The frame with internal ids in place of the keys of its ends."""
    for end, node in rel.ends.items():
        frame = (
            frame.join(addresses[node].rename({"key": end}), on=end)
            .with_columns(pl.col(INTERNAL).alias(end))
            .drop(INTERNAL)
        )
    return frame.select(*ENDS, pl.exclude(ENDS))


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.drop(column.name for column in frame if 0 < frame.height == column.null_count())


def _properties(frame: pl.DataFrame, skip: int = 0) -> str:
    def value(position: int, dtype: pl.DataType) -> str:
        cell = f"$c{position}[i]"
        return f"CASE WHEN {cell} IS NOT NULL THEN datetime({{epochMillis: {cell}}}) END" if dtype == TIME else cell

    entries = [f"{quoted(name)}: {value(i, dtype)}" for i, (name, dtype) in enumerate(frame.schema.items())]
    return "{" + ", ".join(entries[skip:]) + "}"


def _send(connection: Connection, query: str, frame: pl.DataFrame, description: str, threads: int) -> list[Any]:
    if frame.is_empty():
        return []

    def send(batch: pl.DataFrame, advance: Callable[[float], None]) -> Any:
        columns = {
            f"c{i}": (column.to_physical() if column.dtype == TIME else column).to_list()
            for i, column in enumerate(batch)
        }
        records = connection.write(query, **columns)
        advance(batch.height)
        return records

    with bar(description, frame.height) as advance, ThreadPoolExecutor(threads) as pool:
        batches = frame.iter_slices(VALUES_PER_BATCH // max(frame.width, 4))
        return list(pool.map(lambda batch: send(batch, advance), batches))
