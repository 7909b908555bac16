"""What must be written to turn one state of a table into another."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TEXT, conform
from groundswell.graph.merge.edges import REPEAT, number_repeats
from groundswell.graph.schema import GraphTable, Node, Relationship

# The suffix of a column that holds the earlier values.
_BEFORE = " before"


@dataclass(frozen=True)
class Change:
    """How one table differs between two states.

    Attributes:
        new: The rows to create.
        updated: Groups of nodes to update. Each has the key, and the columns that differ in any of its rows.
        removed: The rows to delete.
    """

    new: pl.DataFrame
    updated: list[pl.DataFrame]
    removed: pl.DataFrame


def node_change(before: pl.DataFrame, after: pl.DataFrame, node: Node) -> Change:
    """Compare two states of a table of nodes, matching rows by key.

    Args:
        before: The stored rows.
        after: The rows that are wanted. They may have more columns.
        node: The type of node.
    """
    if before.is_empty():
        return Change(new=after, updated=[], removed=before)
    added_columns = set(after.columns) - set(before.columns)
    both = after.join(conform(before, dict.fromkeys(added_columns, pl.Null())), on=node.key, suffix=_BEFORE)
    updated = _group_updates(both, after.schema, node.key)
    all_kept = both.height >= before.height
    removed = before.clear() if all_kept else before.join(after, on=node.key, how="anti")
    return Change(new=after.join(before, on=node.key, how="anti"), updated=updated, removed=removed)


def _group_updates(both: pl.DataFrame, schema: pl.Schema, key: str) -> list[pl.DataFrame]:
    """Return the rows that differ, in up to two groups. `both` has each column's new and earlier values."""
    differs = {name: _differs(name, both.schema) for name in schema if name != key}
    changed = both.filter(pl.any_horizontal(False, *differs.values()))
    # Counts change with every sighting and text seldom does. Grouping them apart saves writing unchanged text again.
    text_differs = pl.any_horizontal(False, *(differs[name] for name in differs if schema[name] == TEXT))
    groups = []
    for rows in (changed.filter(text_differs), changed.filter(~text_differs)):
        if rows.height:
            changed_columns = [name for name in differs if rows.select(differs[name].any()).item()]
            groups.append(rows.select(key, *changed_columns))
    return groups


def _differs(name: str, schema: pl.Schema) -> pl.Expr:
    """Whether a column differs from its earlier value. If it is new or has another type, every value counts as new."""
    if schema[name + _BEFORE] != schema[name]:
        return pl.col(name).is_not_null()
    return pl.col(name).ne_missing(pl.col(name + _BEFORE))


def relationship_change(before: pl.DataFrame, after: pl.DataFrame, rel: Relationship) -> Change:
    """Compare two states of a table of relationships. One whose properties differ is removed and created again.

    Args:
        before: The stored rows. Further columns, such as internal ids, are not compared, and stay in the removed rows.
        after: The rows that are wanted.
        rel: The type of relationship.
    """
    if before.is_empty():
        return Change(new=after, updated=[], removed=before)
    before = number_repeats(before, rel)
    after = number_repeats(after, rel)
    new = _subtract_rows(after, before, after.columns)
    all_kept = after.height - new.height == before.height
    removed = before.clear().drop(REPEAT, strict=False) if all_kept else _subtract_rows(before, after, after.columns)
    return Change(new=new, updated=[], removed=removed)


def _subtract_rows(rows: pl.DataFrame, other: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    return rows.join(other, on=columns, how="anti", nulls_equal=True).drop(REPEAT, strict=False)


def changes(before: Dataset, after: Dataset) -> dict[GraphTable, Change]:
    """Return how each table differs between the stored dataset and the one that is wanted."""
    by_table: dict[GraphTable, Change] = {node: node_change(before[node], after[node], node) for node in model.NODES}
    return by_table | {rel: relationship_change(before[rel], after[rel], rel) for rel in model.RELATIONSHIPS}
