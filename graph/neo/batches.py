"""Creating, updating and deleting nodes and relationships in batches of bounded size.

Values are always sent as parameters, with one list for each column of a frame: `$c0`, `$c1` and so on.
"""

from concurrent.futures import ThreadPoolExecutor
from math import ceil

import polars as pl
from neo4j import Record

from groundswell.graph.dtypes import TIME
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import INTERNAL, THREADS, InternalIds
from groundswell.graph.progress import show_progress
from groundswell.graph.schema import ENDS, Node, Relationship

VALUES_PER_BATCH = 100_000
# Narrower frames count as this wide, which limits the rows in a batch.
_MIN_WIDTH = 4
_MIN_NODES_PER_THREAD = 1000
# Nodes with adjacent ids get the same colour, so that two threads seldom write to the same page of the store.
_IDS_PER_COLOUR_BLOCK = 64
_UNWIND_ROWS = "UNWIND range(0, size($c0) - 1) AS i"

# Rounds are sent one after another. The frames within a round are sent in parallel.
Rounds = list[list[pl.DataFrame]]


def create_nodes(connection: Connection, node: Node, frame: pl.DataFrame) -> pl.DataFrame:
    """Create a node for each row.

    Args:
        connection: The database.
        node: The type of node.
        frame: The key and other properties of each.

    Returns:
        Each new node's `key` and internal id.
    """
    frame = without_empty_columns(frame).sort(node.key)
    query = f"{_UNWIND_ROWS} CREATE (n:{node.label} {_format_property_map(frame)}) RETURN collect(id(n))"
    records = _send_batches(connection, query, f"{node.label} nodes", _split_between_threads(frame))
    internal_ids = pl.Series(INTERNAL, [id_ for record in records for id_ in record.value()], pl.Int64)
    return pl.DataFrame([frame[node.key].alias("key"), internal_ids])


def set_properties(connection: Connection, node: Node, frame: pl.DataFrame) -> None:
    """Set properties on stored nodes.

    Args:
        connection: The database.
        node: The type of node.
        frame: Each node's internal id, and a column for each property. A null removes the property.
    """
    frame = frame.select(INTERNAL, pl.exclude(INTERNAL)).sort(INTERNAL)
    properties = _format_property_map(frame, skip=1)
    query = f"{_UNWIND_ROWS} MATCH (n) WHERE id(n) = $c0[i] AND n:{node.label} SET n += {properties}"
    _send_batches(connection, query, f"{node.label} properties", _split_between_threads(frame))


def create_relationships(
    connection: Connection, rel: Relationship, frame: pl.DataFrame, internal_ids: InternalIds
) -> None:
    """Create a relationship for each row whose ends are both stored.

    Args:
        connection: The database.
        rel: The type of relationship.
        frame: The keys of the `source` and `target` nodes, and any properties.
        internal_ids: Those of the stored nodes.
    """
    frame = without_empty_columns(with_internal_ids(frame, rel, internal_ids)).sort(ENDS)
    query = (
        f"{_UNWIND_ROWS} MATCH (a) WHERE id(a) = $c0[i] MATCH (b) WHERE id(b) = $c1[i] "
        f"CREATE (a)-[:{rel.type} {_format_property_map(frame, skip=2)}]->(b)"
    )
    _send_batches(connection, query, f"{rel.type} relationships", _rounds(frame))


def _rounds(edges: pl.DataFrame) -> Rounds:
    """Split relationships into three rounds of two frames that share no node, since sharing one could deadlock.

    Each node gets a colour from 0 to 3. Round 1 has the relationships within colours {0, 1} in one frame and within
    {2, 3} in the other. Round 2 has those between 0 and 2, and between 1 and 3. Round 3 has those between 0 and 3, and
    between 1 and 2. So the round is the XOR of the two colours, or 1 where they are equal.
    """
    if edges.height < VALUES_PER_BATCH // _MIN_WIDTH:
        return [[edges]]
    source_colour, target_colour = ((pl.col(end) // _IDS_PER_COLOUR_BLOCK) % 4 for end in ENDS)
    round_number = (source_colour ^ target_colour).clip(lower_bound=1)
    in_first_frame = (source_colour == 0) | (source_colour == round_number)
    return [
        [edges.filter(round_number == number, in_first_frame), edges.filter(round_number == number, ~in_first_frame)]
        for number in (1, 2, 3)
    ]


def delete_relationships(connection: Connection, rel: Relationship, ids: pl.Series) -> None:
    """Delete the relationships of one type that have the given internal ids."""
    query = f"UNWIND $c0 AS id MATCH ()-[r]->() WHERE id(r) = id AND type(r) = '{rel.type}' DELETE r"
    _send_batches(connection, query, f"Old {rel.type} relationships", [[ids.sort().to_frame()]])


def delete_nodes(connection: Connection, node: Node, ids: pl.Series) -> None:
    """Delete the nodes of one type that have the given internal ids, and all their relationships."""
    query = f"UNWIND $c0 AS id MATCH (n) WHERE id(n) = id AND n:{node.label} DETACH DELETE n"
    _send_batches(connection, query, f"Old {node.label} nodes", [[ids.to_frame()]])


def with_internal_ids(frame: pl.DataFrame, rel: Relationship, internal_ids: InternalIds) -> pl.DataFrame:
    """Replace the keys in `source` and `target` with internal ids, and put those two columns first.

    Args:
        frame: Relationships. Those with an end that is not stored are dropped.
        rel: Their type.
        internal_ids: Those of the stored nodes.
    """
    for end, node in rel.ends.items():
        frame = (
            frame.join(internal_ids[node].rename({"key": end}), on=end)
            .with_columns(pl.col(INTERNAL).alias(end))
            .drop(INTERNAL)
        )
    return frame.select(*ENDS, pl.exclude(ENDS))


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop the columns that hold only nulls. A frame with no rows keeps its columns."""
    return frame.drop(column.name for column in frame if 0 < frame.height == column.null_count())


def _format_property_map(frame: pl.DataFrame, skip: int = 0) -> str:
    """Return a Cypher map of row `i`'s values, without the first `skip` columns."""
    entries = []
    for position, (name, dtype) in enumerate(frame.schema.items()):
        value = f"$c{position}[i]"
        if dtype == TIME:
            value = f"CASE WHEN {value} IS NOT NULL THEN datetime({{epochMillis: {value}}}) END"
        entries.append(f"{quoted(name)}: {value}")
    return "{" + ", ".join(entries[skip:]) + "}"


def _split_between_threads(nodes: pl.DataFrame) -> Rounds:
    """Return a single round, since writes to different nodes cannot deadlock."""
    rows_per_thread = max(ceil(nodes.height / THREADS), _MIN_NODES_PER_THREAD)
    return [list(nodes.iter_slices(rows_per_thread))]


def _send_batches(connection: Connection, query: str, description: str, rounds: Rounds) -> list[Record]:
    """Run a query on each batch of each frame, and return all the records in order. Times go as epoch milliseconds."""
    total_rows = sum(frame.height for frames in rounds for frame in frames)
    if not total_rows:
        return []

    def send_frame(frame: pl.DataFrame) -> list[Record]:
        records = []
        rows_per_batch = VALUES_PER_BATCH // max(frame.width, _MIN_WIDTH)
        for batch in frame.with_columns(pl.col(TIME).to_physical()).iter_slices(rows_per_batch):
            columns = {f"c{position}": column.to_list() for position, column in enumerate(batch)}
            records += connection.write(query, **columns)
            advance(batch.height)
        return records

    with show_progress(description, total_rows) as advance, ThreadPoolExecutor(THREADS) as pool:
        return [record for frames in rounds for records in pool.map(send_frame, frames) for record in records]
