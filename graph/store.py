"""Where a dataset and its analyses are kept. This base keeps them in memory, for `--no-db`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from groundswell.graph.changes import Change, changes
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import conform
from groundswell.graph.merge import Merged, merge
from groundswell.graph.progress import stage
from groundswell.graph.records import Analysis, Load
from groundswell.graph.schema import GraphTable, Layer


class Store:
    def __init__(self) -> None:
        self._dataset = Dataset.of()
        self._loads: dict[str, Load] = {}
        self._analyses: dict[Layer, Analysis] = {}
        self._tables: dict[Layer, dict[str, pl.DataFrame]] = {}

    @contextmanager
    def job(self) -> Iterator[None]:
        """One piece of work, which sees one state of the data."""
        yield

    def dataset(self) -> Dataset:
        return self._dataset

    def loads(self) -> list[Load]:
        return list(self._loads.values())

    def add(
        self, parts: list[Dataset], loads: list[Load], sift: Callable[[Dataset], Dataset] | None = None
    ) -> dict[GraphTable, Change]:
        """Merge the parts into what is stored, and return what that changed.

        `sift` takes out what must not be stored.
        """
        with self.job():
            before = self.dataset()
            with stage("merge", "Merging"):
                merged = merge(before, *parts)
                merged = replace(merged, dataset=sift(merged.dataset)) if sift else merged
                changed = changes(before, merged.dataset)
            self._write(merged, changed, loads)
        return changed

    def replace(self, dataset: Dataset) -> None:
        with self.job():
            self._write(Merged(dataset, {}), changes(self.dataset(), dataset), [])

    def analysis(self, layer: Layer) -> Analysis | None:
        """The record of the layer's last analysis."""
        return self._analyses.get(layer)

    def derived(self, layer: Layer, table: GraphTable) -> pl.DataFrame:
        """What the layer's last analysis stored in one table."""
        return conform(self._tables.get(layer, {}).get(table.table), layer.schemas[table])

    def save(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        """Replace the layer's last analysis. Of the tables, only what the layer declares is kept."""
        declared = {
            table.table: conform(tables.get(table.table), schema).select(list(schema))
            for table, schema in layer.schemas.items()
        }
        self._save(layer, declared, analysis)

    def _save(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        self._analyses[layer], self._tables[layer] = replace(analysis, finished=True), tables

    def _write(self, merged: Merged, changed: dict[GraphTable, Change], loads: list[Load]) -> None:
        self._dataset = merged.dataset
        self._loads |= {load.digest: replace(load, finished=True) for load in loads}
