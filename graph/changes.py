"""What must be written to turn one state of a table into another."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.merge.edges import REPEAT, number_repeats
from groundswell.graph.schema import Node, Relationship, Table, conform


@dataclass(frozen=True)
class Change:
    new: pl.DataFrame
    updated: pl.DataFrame
    removed: pl.DataFrame


def node_change(before: pl.DataFrame, after: pl.DataFrame, node: Node) -> Change:
    if before.is_empty():
        return Change(after, after.clear(), before)
    both = after.join(
        conform(before, dict.fromkeys(set(after.columns) - set(before.columns), pl.Null())),
        on=node.key,
        suffix=" before",
    )
    differences = [
        pl.col(name).ne_missing(pl.col(f"{name} before"))
        if both.schema[f"{name} before"] == dtype
        else pl.col(name).is_not_null()
        for name, dtype in after.schema.items()
        if name != node.key
    ]
    updated = both.filter(pl.any_horizontal(differences)).select(after.columns) if differences else after.clear()
    return Change(after.join(before, on=node.key, how="anti"), updated, before.join(after, on=node.key, how="anti"))


def relationship_change(before: pl.DataFrame, after: pl.DataFrame, rel: Relationship) -> Change:
    """A relationship whose properties differ is removed and made anew."""
    if before.is_empty():
        return Change(after, after.clear(), before)
    before, after = number_repeats(before, rel), number_repeats(after, rel)
    new, removed = (
        one.join(other, on=after.columns, how="anti", nulls_equal=True).drop(REPEAT, strict=False)
        for one, other in ((after, before), (before, after))
    )
    return Change(new, new.clear(), removed)


def changes(before: Dataset, after: Dataset) -> dict[Table, Change]:
    found: dict[Table, Change] = {node: node_change(before[node], after[node], node) for node in model.NODES}
    return found | {rel: relationship_change(before[rel], after[rel], rel) for rel in model.RELATIONSHIPS}
