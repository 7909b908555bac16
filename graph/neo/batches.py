"""Creating, setting and deleting in bounded batches. Values travel as a list per column, always as parameters."""

from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any

import polars as pl

from groundswell.graph.dtypes import TIME
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, THREADS, InternalIds
from groundswell.graph.progress import show_progress
from groundswell.graph.schema import ENDS, Node, Relationship

VALUES_PER_BATCH = 100_000
# Rounds follow one another. The frames of one round are sent side by side.
Rounds = list[list[pl.DataFrame]]
_ROWS = "UNWIND range(0, size($c0) - 1) AS i"


def create_nodes(connection: Connection, node: Node, frame: pl.DataFrame) -> pl.DataFrame:
    """Create a node for each row, and return their keys and internal ids."""
    frame = without_empty_columns(frame).sort(node.key)
    query = f"{_ROWS} CREATE (n:{node.label} {_properties(frame)}) RETURN collect(id(n))"
    batches = _send(connection, query, f"{node.label} nodes", _shared_out(frame))
    internal = pl.Series(INTERNAL, [id_ for batch in batches for id_ in batch[0][0]], pl.Int64)
    return pl.DataFrame([frame[node.key].alias("key"), internal])


def set_properties(connection: Connection, node: Node, frame: pl.DataFrame) -> None:
    """Set the frame's columns on the nodes with its internal ids. A null removes the property."""
    frame = frame.select(INTERNAL, pl.exclude(INTERNAL)).sort(INTERNAL)
    query = f"{_ROWS} MATCH (n) WHERE id(n) = $c0[i] AND n:{node.label} SET n += {_properties(frame, skip=1)}"
    _send(connection, query, f"{node.label} properties", _shared_out(frame))


def create_relationships(
    connection: Connection, rel: Relationship, frame: pl.DataFrame, internal_ids: InternalIds
) -> None:
    frame = without_empty_columns(with_internal_ids(frame, rel, internal_ids)).sort(ENDS)
    query = (
        f"{_ROWS} MATCH (a) WHERE id(a) = $c0[i] MATCH (b) WHERE id(b) = $c1[i] "
        f"CREATE (a)-[:{rel.type} {_properties(frame, skip=2)}]->(b)"
    )
    _send(connection, query, f"{rel.type} relationships", _rounds(frame))


def _rounds(edges: pl.DataFrame) -> Rounds:
    """Batches that share a node would deadlock, so nodes get one of four colours, and a round pairs the colours off.

    Neighbours in the store share a colour, and so seldom a page with another.
    """
    if edges.height < VALUES_PER_BATCH // 4:
        return [[edges]]
    one, other = ((pl.col(end) // 64) % 4 for end in ENDS)
    # Colours that differ by `step` pair off as 0 with `step`, and the two others. Equal colours go with step 1.
    step = (one ^ other).clip(1)
    with_zero = (one == 0) | (one == step)
    return [[edges.filter(step == each, with_zero == side) for side in (True, False)] for each in (1, 2, 3)]


def delete_relationships(connection: Connection, rel: Relationship, ids: pl.Series) -> None:
    query = f"UNWIND $c0 AS id MATCH ()-[r]->() WHERE id(r) = id AND type(r) = '{rel.type}' DELETE r"
    _send(connection, query, f"Old {rel.type} relationships", [[ids.sort().to_frame()]])


def delete_nodes(connection: Connection, node: Node, ids: pl.Series) -> None:
    query = f"UNWIND $c0 AS id MATCH (n) WHERE id(n) = id AND n:{node.label} DETACH DELETE n"
    _send(connection, query, f"Old {node.label} nodes", [[ids.to_frame()]])


def with_internal_ids(frame: pl.DataFrame, rel: Relationship, internal_ids: InternalIds) -> pl.DataFrame:
    """The frame with internal ids in place of the keys of its ends."""
    for end, node in rel.ends.items():
        frame = (
            frame.join(internal_ids[node].rename({"key": end}), on=end)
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


def _shared_out(nodes: pl.DataFrame) -> Rounds:
    return [list(nodes.iter_slices(max(ceil(nodes.height / THREADS), 1000)))]


def _send(connection: Connection, query: str, description: str, rounds: Rounds) -> list[Any]:
    """Each batch's records, in order."""
    total = sum(frame.height for frames in rounds for frame in frames)
    if not total:
        return []

    def send(frame: pl.DataFrame) -> list[Any]:
        answers = []
        rows = VALUES_PER_BATCH // max(frame.width, 4)
        for batch in frame.with_columns(pl.col(TIME).to_physical()).iter_slices(rows):
            answers.append(connection.write(query, **{f"c{i}": column.to_list() for i, column in enumerate(batch)}))
            advance(batch.height)
        return answers

    with show_progress(description, total) as advance, ThreadPoolExecutor(THREADS) as pool:
        return [answer for frames in rounds for answers in pool.map(send, frames) for answer in answers]
