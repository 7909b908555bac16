"""Keeping each relationship once, and pointing relationships at a node's successor."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import FLAG
from groundswell.graph.merge.sightings import combine
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

REPEAT = "_repeat"


def number_repeats(frame: pl.DataFrame, rel: Relationship) -> pl.DataFrame:
    """Number equal rows 0, 1, 2…, so that a file's repeats count and loading them again adds none."""
    if not rel.repeats:
        return frame
    repeated = frame.select(list(rel.schema)).is_duplicated()
    ordinal = pl.int_range(pl.len(), dtype=pl.UInt32).over(list(rel.schema))
    once = frame.filter(~repeated).with_columns(pl.lit(0, pl.UInt32).alias(REPEAT))
    return pl.concat([once, frame.filter(repeated).with_columns(ordinal.alias(REPEAT))])


def identity(rel: Relationship) -> list[str]:
    """The columns that make two rows the same relationship."""
    return [*ENDS, "at", "kind", "weight", REPEAT] if rel.repeats else list(ENDS)


def distinct(frame: pl.DataFrame, rel: Relationship) -> pl.DataFrame:
    """One row for each pair of ends: the earliest time, the largest other values, a handle only if all used one."""
    if not rel.columns:
        return frame.unique()
    repeated = frame.select(ENDS).is_duplicated()
    kept: list[pl.Expr] = []
    for column in rel.columns:
        value = pl.col(column.name)
        if column.name.endswith("_handle") or column.dtype == FLAG:
            kept.append(pl.when(value.null_count() == 0).then(value.min()))
        else:
            kept.append(value.min() if column is model.AT else value.max())
    return pl.concat([frame.filter(~repeated), frame.filter(repeated).group_by(ENDS).agg(kept)])


def successor(column: str, successors: pl.DataFrame) -> pl.Expr:
    return pl.col(column).replace(successors["old"], successors["new"])


def redirect(dataset: Dataset, node: Node, successors: pl.DataFrame) -> Dataset:
    """Fold each `old` node, with its relationships, into its `new` one."""
    if successors.is_empty():
        return dataset
    frames: dict[GraphTable, pl.DataFrame] = {
        node: combine(dataset[node].with_columns(successor(node.key, successors)), node)
    }
    for rel in model.RELATIONSHIPS:
        if moved := [successor(end, successors) for end, at in rel.ends.items() if at is node]:
            frames[rel] = distinct(dataset[rel].with_columns(moved), rel)
    return dataset.with_tables(frames)
