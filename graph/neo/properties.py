"""Setting the properties of nodes. Only values that changed are sent, and one that someone else has set stays."""

import polars as pl

from groundswell.graph.changes import BEFORE, NodeChange
from groundswell.graph.dtypes import DTYPES, NUMBER, TIME, TYPE_NAMES
from groundswell.graph.neo.batches import (
    UNWIND_ROWS,
    format_map,
    format_match,
    format_parameter,
    format_value,
    send_batches,
    split_nodes,
    without_empty_columns,
)
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.read import Marks
from groundswell.graph.schema import Node

# A property that changes on this many nodes, and on this share of those that change at all, is sent as a column.
_MANY_NODES = 2000
_LARGE_SHARE = 0.25


def update_nodes(connection: Connection, change: NodeChange, marks: Marks) -> None:
    """Set the values that a change alters, except where someone has set another since its earlier state was read.

    Args:
        connection: The database.
        change: The change.
        marks: The tables whose rows carry an analysis's name.
    """
    if change.before.is_empty() or change.after.is_empty():
        return
    differs = change.compare_matched()
    connection.register_names(keys=differs.columns)
    least = max(_MANY_NODES, _LARGE_SHARE * differs.height)
    common = pl.DataFrame([column for column in differs if column.sum() >= least])
    if common.width:
        rows = change.matched.filter(common.select(pl.any_horizontal(pl.all())).to_series())
        _set_columns(connection, change.node, rows, common.columns, marks)
    if rare := [column for column in differs if column.name not in common.columns]:
        cells = [_list_cells(change.matched, change.node, column) for column in rare]
        _set_cells(connection, change.node, cells, marks)


def format_update(frame: pl.DataFrame, names: list[str]) -> str:
    """Return the clause that sets properties of `n` from a frame in which a missing column stands for nulls."""
    values = {}
    for name in names:
        stored = f"n.{quoted(name)}"
        new_value = format_value(frame, name) if name in frame.columns else "null"
        is_unchanged = f"{stored} IS NULL"
        if name + BEFORE in frame.columns:
            earlier = frame[name + BEFORE]
            may_be_nan = earlier.dtype == NUMBER and earlier.is_nan().any()
            is_unchanged += f" OR {_format_equality(stored, frame, earlier.name, may_be_nan=may_be_nan)}"
        values[name] = f"CASE WHEN {is_unchanged} THEN {new_value} ELSE {stored} END"
    return f"SET n += {format_map(values)}"


def _set_columns(connection: Connection, node: Node, rows: pl.DataFrame, names: list[str], marks: Marks) -> None:
    frame = without_empty_columns(rows.select(node.key, *names, *(name + BEFORE for name in names))).sort(node.key)
    query = f"{UNWIND_ROWS} {format_match('n', node, '$c0[i]', marks)} {format_update(frame, names)}"
    send_batches(connection, query, f"{node.label} properties", split_nodes(frame))


def _list_cells(matched: pl.DataFrame, node: Node, differs: pl.Series) -> pl.DataFrame:
    """Return the changed values of one property, with the new and the earlier one each in the column for its type."""
    name = differs.name
    new = pl.col(name).alias(TYPE_NAMES[matched.schema[name]])
    earlier = pl.col(name + BEFORE).alias(TYPE_NAMES[matched.schema[name + BEFORE]] + BEFORE)
    return matched.lazy().filter(differs).select(new, earlier, key=node.key, name=pl.lit(name)).collect()


def _set_cells(connection: Connection, node: Node, cells: list[pl.DataFrame], marks: Marks) -> None:
    """Set single values. The query is the same for any properties, so Neo4j plans it only once."""
    schema = {"key": node.columns[0].dtype, "name": pl.String()}
    schema |= {kind + suffix: dtype for suffix in ("", BEFORE) for kind, dtype in DTYPES.items()}
    frame = pl.concat([pl.DataFrame(schema=schema), *cells], how="diagonal").sort("key")
    new_value = ", ".join(format_value(frame, kind) for kind in DTYPES)
    equalities = [_format_equality("stored", frame, kind + BEFORE, may_be_nan=kind == "number") for kind in DTYPES]
    query = (
        f"{UNWIND_ROWS} {format_match('n', node, '$c0[i]', marks)} WITH n, i, n[$c1[i]] AS stored "
        f"WHERE stored IS NULL OR {' OR '.join(equalities)} SET n[$c1[i]] = coalesce({new_value})"
    )
    send_batches(connection, query, f"{node.label} properties", split_nodes(frame))


def _format_equality(stored: str, frame: pl.DataFrame, column: str, *, may_be_nan: bool) -> str:
    """Return the condition that a stored value is the one in row `i` of a column."""
    earlier = format_parameter(frame, column)
    if frame.schema[column] == TIME:
        return f"CASE WHEN {stored} IS :: ZONED DATETIME THEN {stored}.epochMillis END = {earlier}"
    if may_be_nan:
        return f"{stored} = {earlier} OR ({stored} <> {stored} AND {earlier} <> {earlier})"
    return f"{stored} = {earlier}"
