"""What must be written to turn one state of a table into another."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TEXT, conform
from groundswell.graph.merge.edges import REPEAT, number_repeats
from groundswell.graph.schema import GraphTable, Node, Relationship


@dataclass(frozen=True)
class Change:
    new: pl.DataFrame
    # Keys with the columns that differ, in groups of rows that differ alike.
    updated: list[pl.DataFrame]
    removed: pl.DataFrame


def node_change(before: pl.DataFrame, after: pl.DataFrame, node: Node) -> Change:
    if before.is_empty():
        return Change(after, [], before)
    both = after.join(
        conform(before, dict.fromkeys(set(after.columns) - set(before.columns), pl.Null())),
        on=node.key,
        suffix=" before",
    )
    differs = {
        name: pl.col(name).ne_missing(pl.col(f"{name} before"))
        if both.schema[f"{name} before"] == dtype
        else pl.col(name).is_not_null()
        for name, dtype in after.schema.items()
        if name != node.key
    }
    stayed = both.filter(pl.any_horizontal(False, *differs.values()))
    # Counts change with every sighting and words seldom do, so the few rows with new words go apart.
    reworded = pl.any_horizontal(False, *(differs[name] for name in differs if after.schema[name] == TEXT))
    groups = [rows for rows in (stayed.filter(reworded), stayed.filter(~reworded)) if rows.height]
    updated = [
        rows.select(node.key, *(name for name in differs if rows.select(differs[name].any()).item())) for rows in groups
    ]
    removed = before.join(after, on=node.key, how="anti") if both.height < before.height else before.clear()
    return Change(after.join(before, on=node.key, how="anti"), updated, removed)


def relationship_change(before: pl.DataFrame, after: pl.DataFrame, rel: Relationship) -> Change:
    """A relationship whose properties differ is removed and made anew."""
    if before.is_empty():
        return Change(after, [], before)
    before, after = number_repeats(before, rel), number_repeats(after, rel)
    new = _lacking(after, before, after.columns)
    all_kept = after.height - new.height == before.height
    removed = before.clear().drop(REPEAT, strict=False) if all_kept else _lacking(before, after, after.columns)
    return Change(new, [], removed)


def _lacking(one: pl.DataFrame, other: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    return one.join(other, on=columns, how="anti", nulls_equal=True).drop(REPEAT, strict=False)


def changes(before: Dataset, after: Dataset) -> dict[GraphTable, Change]:
    found: dict[GraphTable, Change] = {node: node_change(before[node], after[node], node) for node in model.NODES}
    return found | {rel: relationship_change(before[rel], after[rel], rel) for rel in model.RELATIONSHIPS}
