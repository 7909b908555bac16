"""Where a dataset and its results are kept: the interface, and the store in memory. `neo/store.py` has the other."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from groundswell.graph.changes import Change, changes
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import conform
from groundswell.graph.merge import Merged, merge
from groundswell.graph.progress import stage
from groundswell.graph.records import Load, ResultRecord
from groundswell.graph.schema import GraphTable, Layer


@dataclass(frozen=True)
class Update:
    """A new state of the dataset, and how each table differs from the stored one."""

    merged: Merged
    changes: dict[GraphTable, Change]

    @property
    def changes_anything(self) -> bool:
        """Whether any node or relationship is new, updated or removed."""
        return any(change.new.height or change.updated or change.removed.height for change in self.changes.values())


@dataclass(frozen=True)
class StoredResult:
    """A result as a store keeps it.

    Attributes:
        layer: What the analysis stores.
        record: What it was computed from.
        tables: A frame for each of the layer's tables, with exactly the declared columns.
        attachments: Further tables that are kept with it, such as the files that its options named.
    """

    layer: Layer
    record: ResultRecord
    tables: dict[GraphTable, pl.DataFrame]
    attachments: dict[str, pl.DataFrame]


class Store(Protocol):
    """A dataset, the loads that made it, and the latest result of each analysis."""

    def locked(self) -> AbstractContextManager[None]:
        """Keep other commands out, so that the block sees one state of the data."""

    def read_dataset(self) -> Dataset:
        """Return all the data."""

    def read_loads(self) -> list[Load]:
        """Return the loads in order of time."""

    def write_update(self, update: Update, loads: list[Load]) -> None:
        """Change the data, and record the loads that the change came from."""

    def read_records(self) -> dict[str, ResultRecord]:
        """Return the record of each stored result, by the name of its analysis."""

    def read_table(self, layer: Layer, table: GraphTable) -> pl.DataFrame:
        """Return what an analysis stored in one of its tables."""

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        """Return the tables that are kept with an analysis's result."""

    def save_result(self, result: StoredResult) -> None:
        """Replace an analysis's result. If this is interrupted, the earlier result stays."""


class MemoryStore(Store):
    """The store of `--no-db`. It also holds a first large load and its results until they are imported."""

    def __init__(self) -> None:
        self.results: dict[str, StoredResult] = {}
        self._dataset = Dataset.of()
        self._loads: dict[str, Load] = {}

    def locked(self) -> AbstractContextManager[None]:
        return nullcontext()

    def read_dataset(self) -> Dataset:
        return self._dataset

    def read_loads(self) -> list[Load]:
        return list(self._loads.values())

    def write_update(self, update: Update, loads: list[Load]) -> None:
        self._dataset = update.merged.dataset
        self._loads |= {load.digest: replace(load, finished=True) for load in loads}

    def read_records(self) -> dict[str, ResultRecord]:
        return {name: result.record for name, result in self.results.items()}

    def read_table(self, layer: Layer, table: GraphTable) -> pl.DataFrame:
        result = self.results.get(layer.name)
        return result.tables[table] if result else conform(None, layer.schemas[table])

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        return self.results[name].attachments if name in self.results else {}

    def save_result(self, result: StoredResult) -> None:
        self.results[result.layer.name] = result


def plan_merge(before: Dataset, parts: list[Dataset], erase: Callable[[Dataset], Dataset] | None = None) -> Update:
    """Merge new data into the stored data, without writing anything.

    Args:
        before: The stored data.
        parts: The new data.
        erase: Takes out of the merged data what must not be stored.
    """
    with stage("merge", "Merging"):
        merged = merge(before, *parts)
        if erase:
            merged = replace(merged, dataset=erase(merged.dataset))
        return Update(merged, changes(before, merged.dataset))


def plan_replacement(before: Dataset, after: Dataset) -> Update:
    """Return the update that turns one dataset into another."""
    return Update(Merged(after, {}), changes(before, after))
