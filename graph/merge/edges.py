"""Keeping each relationship once, and pointing relationships at the node that replaces another."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import FLAG
from groundswell.graph.keys import flag_repeats
from groundswell.graph.mapped import spill
from groundswell.graph.merge.sightings import RANK, take_latest
from groundswell.graph.merge.stacking import PART
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# The temporary column that tells equal rows apart.
REPEAT = "_repeat"


def number_repeats(frame: pl.DataFrame, relationship: Relationship, columns: list[str]) -> pl.DataFrame:
    """Number equal rows 0, 1, 2…, so that they can be told apart.

    Args:
        frame: The rows from one file or dataset.
        relationship: Their type.
        columns: The columns in which they are equal.

    Returns:
        The rows with their numbers in `REPEAT`, or as they were if this type of relationship doesn't repeat.
    """
    if not relationship.repeats:
        return frame
    is_repeated = flag_repeats(frame.select(columns))
    ordinal = pl.int_range(pl.len(), dtype=pl.UInt32).over(columns)
    single = frame.filter(~is_repeated).with_columns(pl.lit(0, pl.UInt32).alias(REPEAT))
    repeated = frame.filter(is_repeated).with_columns(ordinal.alias(REPEAT))
    return pl.concat([single, repeated])


def number_events(interactions: pl.DataFrame) -> pl.DataFrame:
    """Give stacked interactions, in place of their `PART`, a `REPEAT` that is equal where two rows are one event.

    A row with a time is the same event in every file that has it. Rows without a time all count, and so do the repeats
    within one file: where times are only dates, a pair can meet twice in a day.

    Args:
        interactions: The interactions of several files.
    """
    has_time = pl.col("at").is_not_null()
    timed = number_repeats(interactions.filter(has_time), model.INTERACTED, interactions.columns)
    untimed = interactions.filter(~has_time).with_columns(pl.int_range(pl.len(), dtype=pl.UInt32).alias(REPEAT))
    return pl.concat([timed, untimed]).drop(PART)


def list_key_columns(relationship: Relationship) -> list[str]:
    """Return the columns that make two rows the same relationship."""
    return [*ENDS, "at", "kind", "weight", REPEAT] if relationship.repeats else list(ENDS)


def combine_duplicates(frame: pl.DataFrame, relationship: Relationship) -> pl.DataFrame:
    """Reduce the rows to one for each pair of ends.

    It has the earliest time and comment, a handle or a flag only if every row had one, and the latest other values.

    Args:
        frame: The rows, with their `RANK` if a later command can overrule them.
        relationship: Their type.
    """
    is_repeated = flag_repeats(frame.select(ENDS))
    if not is_repeated.any():
        return frame
    aggregates: list[pl.Expr] = []
    for column in relationship.columns:
        value = pl.col(column.name)
        if column.name.endswith("_handle") or column.dtype == FLAG:
            aggregates.append(pl.when(value.null_count() == 0).then(value.min()))
        elif column is model.AT:
            aggregates.append(value.min())
        elif column.name in ("comment", "commented_at"):
            has_comment = pl.col("comment").is_not_null()
            later_first = -pl.col(RANK).cast(pl.Int64)
            aggregates.append(value.sort_by(~has_comment, "commented_at", later_first, "comment").first())
        else:
            aggregates.append(take_latest(column.name))
    if RANK in frame.columns:
        aggregates.append(pl.col(RANK).max())
    return spill(pl.concat([frame.filter(~is_repeated), frame.filter(is_repeated).group_by(ENDS).agg(aggregates)]))


def successor(column: str, successors: pl.DataFrame) -> pl.Expr:
    """A column of keys, with each one that has a successor replaced by it.

    Args:
        column: The column's name.
        successors: Each `old` key with its `new` one.
    """
    return pl.col(column).replace(successors["old"], successors["new"])


def redirect_relationships(dataset: Dataset, node: Node, successors: pl.DataFrame) -> Dataset:
    """Return the dataset with the relationships of some nodes moved to those nodes' successors.

    Args:
        dataset: The data.
        node: The type of the nodes.
        successors: Each `old` key with its `new` one.
    """
    if successors.is_empty():
        return dataset
    tables: dict[GraphTable, pl.DataFrame] = {}
    for relationship in model.RELATIONSHIPS:
        new_ends = [successor(end, successors) for end, end_node in relationship.ends.items() if end_node is node]
        if new_ends:
            tables[relationship] = combine_duplicates(dataset[relationship].with_columns(new_ends), relationship)
    return dataset.with_tables(tables)
