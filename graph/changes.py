"""How two states of a table differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import TEXT
from groundswell.graph.merge.edges import REPEAT, number_repeats
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# The suffixes of columns that hold the earlier, or the later, values.
BEFORE = " before"
AFTER = " after"


@dataclass(frozen=True)
class NodeChange:
    """The nodes of one type that differ between two states, as they are in each. Both frames have the same columns."""

    node: Node
    before: pl.DataFrame
    after: pl.DataFrame

    @classmethod
    def between(cls, node: Node, before: pl.DataFrame, after: pl.DataFrame) -> Self:
        """Compare two states of a table, matching rows by key. A column that one of them lacks counts as null."""
        whole = cls(node, _add_columns_of(before, after), _add_columns_of(after, before))
        if before.is_empty() or after.is_empty():
            return whole
        is_equal = ~pl.any_horizontal(False, *whole._list_differences().values())
        is_changed = ~among(node.key, whole.matched.filter(is_equal)[node.key])
        return cls(node, whole.before.filter(is_changed), whole.after.filter(is_changed))

    @cached_property
    def new(self) -> pl.DataFrame:
        """The nodes to create."""
        return self.after.join(self.before, on=self.node.key, how="anti") if self.before.height else self.after

    @cached_property
    def removed(self) -> pl.DataFrame:
        """The nodes to delete."""
        return self.before.join(self.after, on=self.node.key, how="anti") if self.before.height else self.before

    @cached_property
    def matched(self) -> pl.DataFrame:
        """The nodes that are in both states. The columns of their earlier values end in `BEFORE`."""
        return self.after.join(self.before, on=self.node.key, suffix=BEFORE)

    def compare_matched(self) -> pl.DataFrame:
        """Say where `matched` differs: return a column of flags for each property that differs in any row."""
        differs = self.matched.select(**self._list_differences())
        return pl.DataFrame([column for column in differs if column.any()])

    def list_changed_cells(self) -> pl.DataFrame:
        """Return the `key` and `column` of each value that differs. All the values of a new node do."""
        cells = [pl.DataFrame(schema={"key": self.after.schema[self.node.key], "column": TEXT})]
        for name, differs in self._list_differences().items():
            for rows in (self.matched.filter(differs), self.new.drop_nulls(name)):
                cells.append(rows.select(key=self.node.key).with_columns(column=pl.lit(name)))
        return pl.concat(cells)

    def reverse(self) -> NodeChange:
        """Return the change that undoes this one."""
        return NodeChange(self.node, self.after, self.before)

    def _list_differences(self) -> dict[str, pl.Expr]:
        """Return for each column whether a matched row differs in it. In a column of another type, all values do."""
        differences = {}
        for name, dtype in self.after.drop(self.node.key).schema.items():
            value = pl.col(name)
            earlier = pl.col(name + BEFORE)
            if dtype == self.before.schema[name]:
                differences[name] = value.ne_missing(earlier)
            else:
                differences[name] = value.is_not_null() | earlier.is_not_null()
        return differences


@dataclass(frozen=True)
class RelationshipChange:
    """The relationships of one type between each pair of nodes whose ties differ, as they are in two states.

    One whose properties differ is removed and created again.
    """

    relationship: Relationship
    before: pl.DataFrame
    after: pl.DataFrame

    @classmethod
    def between(cls, relationship: Relationship, before: pl.DataFrame, after: pl.DataFrame) -> Self:
        """Compare two states of a table."""
        whole = cls(relationship, before, after)
        if before.is_empty() or after.is_empty():
            return whole
        all_kept = after.height - whole.new.height == before.height
        pairs = whole.new if all_kept else pl.concat([whole.new, whole.removed])
        return cls(relationship, *(rows.join(pairs, on=list(ENDS), how="semi") for rows in (before, after)))

    @cached_property
    def new(self) -> pl.DataFrame:
        """The relationships to create."""
        return subtract_rows(self.after, self.before, self.relationship)

    @cached_property
    def removed(self) -> pl.DataFrame:
        """The relationships to delete."""
        return subtract_rows(self.before, self.after, self.relationship)

    def reverse(self) -> RelationshipChange:
        """Return the change that undoes this one."""
        return RelationshipChange(self.relationship, self.after, self.before)


@dataclass(frozen=True)
class Patch:
    """What is written to turn one state of the graph into another.

    Attributes:
        nodes: The change to each table of nodes that changes.
        relationships: The same for the tables of relationships.
        successors: Each `old` key whose node gives way to a `new` one, which takes over what a user added to it.
    """

    nodes: dict[Node, NodeChange]
    relationships: dict[Relationship, RelationshipChange]
    successors: dict[Node, pl.DataFrame]

    @classmethod
    def between(cls, before: Dataset, after: Dataset, successors: dict[Node, pl.DataFrame]) -> Self:
        """Compare two datasets."""
        return cls._without_unchanged(
            {node: NodeChange.between(node, before[node], after[node]) for node in model.NODES},
            {rel: RelationshipChange.between(rel, before[rel], after[rel]) for rel in model.RELATIONSHIPS},
            successors,
        )

    @classmethod
    def from_tables(cls, tables: dict[str, pl.DataFrame]) -> Self:
        """Return the patch of the graph model's tables that `to_tables` was called on."""

        def get_states(table: GraphTable) -> tuple[pl.DataFrame, pl.DataFrame]:
            empty = pl.DataFrame(schema=table.schema)
            return tables.get(f"before/{table.table}", empty), tables.get(f"after/{table.table}", empty)

        successors = {node: tables.get(f"successors/{node.table}") for node in model.NODES}
        return cls._without_unchanged(
            {node: NodeChange(node, *get_states(node)) for node in model.NODES},
            {rel: RelationshipChange(rel, *get_states(rel)) for rel in model.RELATIONSHIPS},
            {node: frame for node, frame in successors.items() if frame is not None},
        )

    @classmethod
    def _without_unchanged(
        cls,
        nodes: dict[Node, NodeChange],
        relationships: dict[Relationship, RelationshipChange],
        successors: dict[Node, pl.DataFrame],
    ) -> Self:
        return cls(
            {node: change for node, change in nodes.items() if change.before.height or change.after.height},
            {rel: change for rel, change in relationships.items() if change.before.height or change.after.height},
            successors,
        )

    def to_tables(self) -> dict[str, pl.DataFrame]:
        """Return all that it holds as frames by name."""
        tables = {f"successors/{node.table}": frame for node, frame in self.successors.items()}
        for table, change in self.list_changes():
            tables |= {f"before/{table.table}": change.before, f"after/{table.table}": change.after}
        return tables

    @property
    def is_empty(self) -> bool:
        """Whether it changes nothing."""
        return not self.list_changes()

    def reverse(self) -> Patch:
        """Return the patch that undoes this one."""
        return Patch(
            {node: change.reverse() for node, change in self.nodes.items()},
            {rel: change.reverse() for rel, change in self.relationships.items()},
            {node: frame.select(old="new", new="old") for node, frame in self.successors.items()},
        )

    def list_changes(self) -> list[tuple[GraphTable, NodeChange | RelationshipChange]]:
        """Return each table that it changes, with the change."""
        return [*self.nodes.items(), *self.relationships.items()]


def subtract_rows(rows: pl.DataFrame, other: pl.DataFrame, relationship: Relationship) -> pl.DataFrame:
    """Return the rows that are not in `other`. If equal rows are separate events, each of its rows cancels one.

    Args:
        rows: Relationships, which may have further columns.
        other: Relationships with the columns to compare.
        relationship: Their type.
    """
    if rows.is_empty() or other.is_empty():
        return rows
    rows = number_repeats(rows, relationship, other.columns)
    other = number_repeats(other, relationship, other.columns)
    return rows.join(other, on=other.columns, how="anti", nulls_equal=True).drop(REPEAT, strict=False)


def pair_events(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Pair interactions with those that take their places, as when a file is read in another time zone.

    Two rows are a pair if they have the same ends and time. The others between two users are paired in order of time,
    if there are as many old ones as new ones.

    Args:
        old: The rows that go.
        new: The rows that come.

    Returns:
        A row for each pair, in which the names of the new one's other columns end in `AFTER`.
    """

    def number(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
        rows = rows.sort("at", "kind", "weight")
        return rows.with_columns(_place=pl.int_range(pl.len()).over(keys), _count=pl.len().over(keys))

    old = old.with_row_index("_old")
    new = new.with_row_index("_new").with_columns(pl.exclude(*ENDS, "_new").name.suffix(AFTER))
    pairs = []
    ends: list[str] = list(ENDS)
    for keys, also in (([*ends, "at"], ["_place"]), (ends, ["_place", "_count"])):
        candidates = number(new, keys).select(*keys, *also, "_new", pl.selectors.ends_with(AFTER))
        matched = number(old, keys).join(candidates, on=[*keys, *also], nulls_equal=True)
        pairs.append(matched)
        old = old.join(matched, on="_old", how="anti")
        new = new.join(matched, on="_new", how="anti")
    return pl.concat(pairs).drop("_old", "_new", "_place", "_count")


def _add_columns_of(frame: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    present = set(frame.columns)
    missing = [pl.lit(None, dtype).alias(name) for name, dtype in other.schema.items() if name not in present]
    return frame.with_columns(missing) if missing else frame
