"""A small change to the loads, narrowed to the rows that it can alter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.edits import Edits
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.merge import Merged, merge_stacked
from groundswell.graph.merge.stacking import PART, PART_TYPE
from groundswell.graph.schema import GraphTable
from groundswell.graph.scope import Scope, ScopeSurroundings
from groundswell.graph.scope_search import find_scope
from groundswell.graph.store import Store

# A change is narrowed if it has no more than this many rows, or no more than this share of the graph's.
_FEW_ROWS = 20_000
_SMALL_SHARE = 0.2


@dataclass(frozen=True)
class NarrowedChange:
    """The loads and the graph within the scope of a change.

    Attributes:
        scope: The scope.
        graph: The whole graph, before the change.
        rows: The rows of all the loads, before and after the change.
    """

    scope: Scope
    graph: IndexedGraph
    rows: IndexedRows

    @cached_property
    def stored(self) -> Dataset:
        """What the graph holds within the scope."""
        return self.scope.select(self.graph)

    def stack(self, names: Sequence[str]) -> Dataset:
        """Do as `stack_datasets` does, for the rows with these names, within the scope."""
        positions = pl.repeat(None, max(self.rows.numbers.values()) + 1, dtype=PART_TYPE, eager=True).alias(PART)
        positions.scatter([self.rows.numbers[name] for name in names], range(len(names)))
        tables = {
            table: frame.with_columns(positions.gather(frame[PART])).drop_nulls(PART)
            for table, frame in self._selected_rows.tables().items()
            if frame.height
        }
        return self._selected_rows.with_tables(tables)

    def merge(self, names: Sequence[str], ranks: Sequence[int]) -> Merged:
        """Do as `merge_stacked` does, for the rows with these names, within the scope."""
        parts = [self.rows.numbers[name] for name in names]
        merged = merge_stacked(self.stack(names), ranks, ScopeSurroundings(self.scope, self.graph, self.rows, parts))
        # A tweet that is here only as a parent was merged without its relationships. It can come or go, but not change.
        tweets = merged.dataset.tweets
        parents = self.stored.tweets.filter(~among("id", self.scope.owners[model.TWEET]), among("id", tweets["id"]))
        tweets = tweets.filter(~among("id", parents["id"])).vstack(parents)
        return Merged(merged.dataset.with_tables({model.TWEET: tweets}), merged.successors)

    def touches(self, edits: Edits) -> bool:
        """Say whether any of a user's edits is of a node in the scope, or of a relationship that starts at one."""
        keys = pl.concat(self.scope.nodes.values()).implode()
        return any(frame.to_series().is_in(keys).any() for frame in edits.to_tables().values())

    @cached_property
    def _selected_rows(self) -> Dataset:
        return self.scope.select(self.rows)


def narrow_change(store: Store, added: dict[str, Dataset], dropped: dict[str, Dataset]) -> NarrowedChange | None:
    """Narrow a change to the loads, or return None if it is large or may alter the graph's columns.

    Args:
        store: The store.
        added: The rows that come, by name.
        dropped: The rows that go, by name.
    """
    graph = store.read_graph()
    changed = added | dropped
    if not graph.rows or sum(rows.rows for rows in changed.values()) > max(_FEW_ROWS, _SMALL_SHARE * graph.rows):
        return None
    declared: dict[GraphTable, dict[str, pl.DataType]] = {node: node.schema for node in model.NODES}
    for datasets, schemas in ((added, graph.schemas), (dropped, declared)):
        for node in model.NODES:
            if not all(rows[node].schema.items() <= schemas[node].items() for rows in datasets.values()):
                return None
    rows = store.read_indexed_rows().add(added, combine=False)
    most_tweets = max(_FEW_ROWS, int(_SMALL_SHARE * graph.checksums[model.TWEET].rows))
    scope = find_scope(rows, changed, most_tweets)
    return NarrowedChange(scope, graph, rows) if scope else None
