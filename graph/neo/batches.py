"""Sending the rows of a frame to a query, in batches of bounded size.

Values are always sent as parameters, with one list for each column of the frame: `$c0`, `$c1` and so on. A query
starts with `UNWIND_ROWS`, and finds each node by its key, since Neo4j gives a deleted node's internal id to another.
"""

from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any

import polars as pl
from neo4j import Record

from groundswell.graph.dtypes import TIME
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import THREADS, Marks, format_mark
from groundswell.graph.progress import show_progress
from groundswell.graph.schema import ENDS, Node

VALUES_PER_BATCH = 100_000
UNWIND_ROWS = "UNWIND range(0, size($c0) - 1) AS i"
# Narrower frames count as this wide, which limits the rows in a batch.
_MIN_WIDTH = 4
_MIN_NODES_PER_THREAD = 1000

# Rounds are sent one after another. The frames within a round are sent in parallel.
Rounds = list[list[pl.DataFrame]]


def format_parameter(frame: pl.DataFrame, column: str) -> str:
    """Return the Cypher for row `i` of a column, as it is sent. Times go as epoch milliseconds."""
    return f"$c{frame.get_column_index(column)}[i]"


def format_value(frame: pl.DataFrame, column: str) -> str:
    """Return the Cypher for row `i` of a column, as it is stored."""
    value = format_parameter(frame, column)
    if frame.schema[column] == TIME:
        return f"CASE WHEN {value} IS NOT NULL THEN datetime({{epochMillis: {value}}}) END"
    return value


def format_map(values: dict[str, str]) -> str:
    """Return a Cypher map of some properties' names and the Cypher for their values."""
    return "{" + ", ".join(f"{quoted(name)}: {value}" for name, value in values.items()) + "}"


def format_match(variable: str, node: Node, key: str, marks: Marks) -> str:
    """Return the clause that finds a node.

    Args:
        variable: What the query calls it.
        node: Its type.
        key: The Cypher for its key.
        marks: The tables whose rows carry an analysis's name.
    """
    return f"MATCH ({variable}:{node.label} {{{node.key}: {key}}}) WHERE {format_mark(variable, node, marks)}"


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop the columns that hold only nulls. A frame with no rows keeps its columns."""
    return frame.drop(column.name for column in frame if 0 < frame.height == column.null_count())


def split_nodes(nodes: pl.DataFrame) -> Rounds:
    """Split nodes into a single round, since writes to different nodes cannot deadlock."""
    rows_per_thread = max(ceil(nodes.height / THREADS), _MIN_NODES_PER_THREAD)
    return [list(nodes.iter_slices(rows_per_thread))]


def split_relationships(edges: pl.DataFrame) -> Rounds:
    """Split relationships into three rounds of two frames that share no node, since sharing one could deadlock.

    Each node gets a colour from 0 to 3. Round 1 has the relationships within colours {0, 1} in one frame and within
    {2, 3} in the other. Round 2 has those between 0 and 2, and between 1 and 3. Round 3 has those between 0 and 3, and
    between 1 and 2. So the round is the XOR of the two colours, or 1 where they are equal.
    """
    if edges.height < VALUES_PER_BATCH // _MIN_WIDTH:
        return [[edges]]
    source_colour, target_colour = (pl.col(end).hash() % 4 for end in ENDS)
    round_number = (source_colour ^ target_colour).clip(lower_bound=1)
    in_first_frame = (source_colour == 0) | (source_colour == round_number)
    return [
        [edges.filter(round_number == number, in_first_frame), edges.filter(round_number == number, ~in_first_frame)]
        for number in (1, 2, 3)
    ]


def send_batches(connection: Connection, query: str, description: str, rounds: Rounds, **more: Any) -> list[Record]:
    """Run a query on each batch of each frame, and return all the records in order.

    Args:
        connection: The database.
        query: The query.
        description: What a progress bar calls the work.
        rounds: The frames.
        **more: The query's other parameters.
    """
    total_rows = sum(frame.height for frames in rounds for frame in frames)
    if not total_rows:
        return []

    def send_frame(frame: pl.DataFrame) -> list[Record]:
        records = []
        rows_per_batch = VALUES_PER_BATCH // max(frame.width, _MIN_WIDTH)
        for batch in frame.with_columns(pl.col(TIME).to_physical()).iter_slices(rows_per_batch):
            columns = {f"c{position}": column.to_list() for position, column in enumerate(batch)}
            records += connection.write(query, **columns, **more)
            advance(batch.height)
        return records

    with show_progress(description, total_rows) as advance, ThreadPoolExecutor(THREADS) as pool:
        return [record for frames in rounds for records in pool.map(send_frame, frames) for record in records]
