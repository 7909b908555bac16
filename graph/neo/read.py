"""Reading tables from Neo4j with one list per column, which is some twenty times faster than a record per row."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from math import ceil
from typing import Any

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import INTEGER, TIME, TYPE_NAMES
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.progress import log
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# The column for Neo4j's own id of a node or relationship, which is valid only until someone else changes the graph.
INTERNAL = "_internal"
# Set on the nodes that an analysis makes, and on its relationships between loaded nodes, to tell them from a user's.
MARK = "analysis"
NODES_PER_QUERY = 50_000
RELATIONSHIPS_PER_QUERY = 2_000_000
THREADS = 2

Schema = dict[str, pl.DataType]
# For each type of node, a frame with each node's `key` and internal id.
InternalIds = dict[Node, pl.DataFrame]
# The value of `MARK` in each table that has it.
Marks = dict[GraphTable, str]


def count_nodes(connection: Connection) -> int:
    """Count every node in the database, whatever its label."""
    return connection.read("MATCH (n) RETURN count(n)")[0].value()


def read_graph(connection: Connection, extras: dict[Node, Schema]) -> Dataset:
    """Read every table of the model. Nodes that share a key count as one.

    Args:
        connection: The database.
        extras: The columns to read besides the model's, for each type of node.
    """
    nodes = {node: _read_nodes(connection, node, node.schema | extras.get(node, {}), "true") for node in model.NODES}
    internal_ids = {node: frame.select(INTERNAL, key=node.key) for node, frame in nodes.items()}

    def read_table(rel: Relationship) -> pl.DataFrame:
        # Internal ids are much quicker to send than keys.
        match = f"MATCH (a)-[r:{rel.type}]->(b) WHERE true"
        frame = _read_relationships(connection, rel, match, {"id(a)": INTEGER, "id(b)": INTEGER})
        frame = _replace_ids_with_keys(frame, rel, internal_ids)
        return frame if rel.repeats else frame.unique(ENDS, keep="first")

    with ThreadPoolExecutor(THREADS) as pool:
        frames = pool.map(read_table, model.RELATIONSHIPS)
        tables = {rel.table: frame for rel, frame in zip(model.RELATIONSHIPS, frames, strict=True)}
    tables |= {node.table: _keep_one_per_key(frame, node) for node, frame in nodes.items()}
    return Dataset.of(**tables)


def read_nodes(connection: Connection, node: Node, schema: Schema, marks: Marks) -> pl.DataFrame:
    """Read the nodes of one type that have a mark, or else those that have any of some properties.

    Args:
        connection: The database.
        node: The type of node.
        schema: The properties to read, the key included.
        marks: The tables whose rows carry an analysis's name.
    """
    has_any = " OR ".join(f"n.{quoted(name)} IS NOT NULL" for name in schema if name != node.key)
    where = format_mark("n", node, marks) if node in marks else has_any
    return _keep_one_per_key(_read_nodes(connection, node, schema, where), node)


def read_relationships(connection: Connection, rel: Relationship, marks: Marks) -> pl.DataFrame:
    """Read an analysis's relationships of one type: the keys of their `source` and `target`, and their properties.

    Args:
        connection: The database.
        rel: The type of relationship.
        marks: The tables whose rows carry the analysis's name.
    """
    conditions = [format_mark("r", rel, marks)]
    ends = {}
    for variable, node in (("a", rel.source), ("b", rel.target)):
        conditions += [_format_has_key(variable, node), format_mark(variable, node, marks)]
        ends[f"{variable}.{node.key}"] = node.columns[0].dtype
    match = f"MATCH (a:{rel.source.label})-[r:{rel.type}]->(b:{rel.target.label}) WHERE {' AND '.join(conditions)}"
    return _read_relationships(connection, rel, match, ends)


def format_mark(variable: str, table: GraphTable, marks: Marks) -> str:
    """Return the condition that a node or relationship has its table's mark, if there is one."""
    return f"{variable}.{MARK} = '{marks[table]}'" if table in marks else "true"


def format_property_lists(schema: Schema) -> list[str]:
    """Return a list comprehension over `all` for each property. Unlike `collect()`, a comprehension keeps nulls."""
    lists = []
    for name, dtype in schema.items():
        value = f"x.{quoted(name)}"
        if dtype == TIME:
            # A user's own Cypher may have stored a date, a local time, an ISO string or anything else.
            as_text = f"coalesce(toStringOrNull({value}), 'a list')"
            value = f"CASE WHEN {value} IS :: ZONED DATETIME THEN {value}.epochMillis ELSE {as_text} END"
        lists.append(f"[x IN all | {value}]")
    return lists


def build_frame(columns: Iterable[list[Any]], schema: Schema, kind: str) -> pl.DataFrame:
    """Build a frame from a list for each column. A value that doesn't fit its column becomes null, with a warning.

    Args:
        columns: The lists. The first identifies the rows.
        schema: Their names and types.
        kind: The label or the type of relationship, for the warning.
    """
    lists = list(columns)
    series = []
    for (name, dtype), values in zip(schema.items(), lists, strict=True):
        column = _build_column(name, values, dtype)
        if column.null_count() and column.null_count() != values.count(None):
            misfits = [row for row in column.is_null().arg_true() if values[row] is not None]
            log.warning(
                "%s %r has the %s %.60r, which is not of type %s. It stays in the graph, and counts as missing.%s",
                kind,
                lists[0][misfits[0]],
                name,
                values[misfits[0]],
                TYPE_NAMES[dtype],
                f" So do {len(misfits) - 1:,} more." if len(misfits) > 1 else "",
            )
        series.append(column)
    return pl.DataFrame(series)


def _build_column(name: str, values: list[Any], dtype: pl.DataType) -> pl.Series:
    with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        return pl.Series(name, values, INTEGER if dtype == TIME else dtype).cast(dtype)
    return pl.Series(name, [_convert(value, dtype) for value in values], dtype)


def _convert(value: Any, dtype: pl.DataType) -> Any:
    """Convert one value of a column in which some have another type, or return None."""
    wanted = dtype.to_python()
    with suppress(TypeError, ValueError, OverflowError):
        if wanted is datetime:
            time = (
                datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value / 1000, UTC)
            )
            return time if time.tzinfo else time.replace(tzinfo=UTC)
        if wanted is list:
            return value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None
        if type(value) is wanted:
            return value
        if wanted is not bool and type(value) in (int, float, str):
            converted = wanted(value)  # type: ignore[call-arg]
            return converted if wanted is not int or abs(converted) < 2**63 else None  # type: ignore[arg-type]
    return None


def _format_has_key(variable: str, node: Node) -> str:
    kind = "INTEGER" if node.columns[0].dtype == INTEGER else "STRING"
    return f"{variable}.{node.key} IS :: {kind} NOT NULL"


def _read_nodes(connection: Connection, node: Node, schema: Schema, where: str) -> pl.DataFrame:
    """Read the properties and internal ids of the nodes that have a key and meet a condition on `n`."""
    has_key = _format_has_key("n", node)
    ids = connection.read(f"MATCH (n:{node.label}) WHERE ({where}) RETURN collect(id(n))")[0].value()
    returned = ", ".join([*format_property_lists(schema), "[x IN all | id(x)]"])
    query = (
        f"UNWIND $ids AS id MATCH (n) WHERE id(n) = id WITH n SKIP 0 WHERE n:{node.label} AND {has_key} "
        f"WITH collect(n) AS all RETURN {returned}"
    )
    frame_schema = schema | {INTERNAL: INTEGER}

    def read_chunk(start: int) -> pl.DataFrame:
        record = connection.read(query, ids=ids[start : start + NODES_PER_QUERY])[0]
        return build_frame(record, frame_schema, node.label)

    with ThreadPoolExecutor(THREADS) as pool:
        frames = list(pool.map(read_chunk, range(0, len(ids), NODES_PER_QUERY)))
    return pl.concat(frames or [pl.DataFrame(schema=frame_schema)])


def _keep_one_per_key(frame: pl.DataFrame, node: Node) -> pl.DataFrame:
    frame = frame.drop(INTERNAL)
    repeated = frame[node.key].filter(frame[node.key].is_duplicated())
    if repeated.is_empty():
        return frame
    log.warning("Several %s nodes have the %s %r. They count as one.", node.label, node.key, repeated[0])
    return frame.group_by(node.key).agg(pl.all().drop_nulls().first())


def _read_relationships(connection: Connection, rel: Relationship, match: str, ends: Schema) -> pl.DataFrame:
    """Read the relationships `r` that a clause matches. `ends` has the Cypher and the type for each end."""
    properties = {column.name: column.dtype for column in rel.columns}
    schema = dict(zip(ENDS, ends.values(), strict=True)) | properties
    source, target = ends
    collect = f"WITH collect({source}) AS sources, collect({target}) AS targets"
    if properties:
        collect += ", collect(r) AS all"
    returned = ", ".join(["sources", "targets", *format_property_lists(properties)])
    query = f"{match} AND id(r) % $parts = $part {collect} RETURN {returned}"
    count = connection.read(f"MATCH ()-[r:{rel.type}]->() RETURN count(r)")[0].value()
    parts = ceil(count / RELATIONSHIPS_PER_QUERY)
    kind = f"The {rel.type} from node"
    frames = [build_frame(connection.read(query, parts=parts, part=part)[0], schema, kind) for part in range(parts)]
    return pl.concat([pl.DataFrame(schema=schema), *frames])


def _replace_ids_with_keys(frame: pl.DataFrame, rel: Relationship, internal_ids: InternalIds) -> pl.DataFrame:
    for end, node in rel.ends.items():
        frame = (
            frame.join(internal_ids[node].rename({INTERNAL: end}), on=end)
            .with_columns(pl.col("key").alias(end))
            .drop("key")
        )
    return frame
