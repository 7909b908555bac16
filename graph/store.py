"""Where a dataset and its analyses are kept. This base keeps them in memory, for `--no-db`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from groundswell.graph.changes import Change, changes
from groundswell.graph.dataset import Dataset
from groundswell.graph.merge import Merged, merge
from groundswell.graph.progress import stage
from groundswell.graph.records import Analysis, Load
from groundswell.graph.schema import Layer, Relationship, Table, conform


class Store:
    def __init__(self) -> None:
        self._dataset = Dataset.of()
        self._loads: dict[str, Load] = {}
        self._layers: dict[str, tuple[Analysis, dict[str, pl.DataFrame]]] = {}

    def close(self) -> None:
        """Let go of whatever the store holds open."""

    @contextmanager
    def job(self) -> Iterator[None]:
        """One piece of work, which sees one state of the data."""
        yield

    def dataset(self) -> Dataset:
        return self._dataset

    def loads(self) -> list[Load]:
        return list(self._loads.values())

    def add(self, parts: list[Dataset], loads: list[Load]) -> dict[Table, Change]:
        """Merge the parts into what is stored, and return what that changed."""
        with self.job():
            before = self.dataset()
            with stage("merge", "Merging"):
                merged = merge(before, *parts)
                changed = changes(before, merged.dataset)
            self._write(merged, changed, loads)
        return changed

    def analysis(self, layer: Layer) -> Analysis | None:
        """The record of the layer's last analysis."""
        return self._layers[layer.name][0] if layer.name in self._layers else None

    def derived(self, layer: Layer, rel: Relationship) -> pl.DataFrame:
        """The stored relationships of an analysis."""
        return conform(self._layers[layer.name][1].get(rel.table) if layer.name in self._layers else None, rel.schema)

    def save(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        self._layers[layer.name] = (replace(analysis, finished=True), tables)

    def _write(self, merged: Merged, changed: dict[Table, Change], loads: list[Load]) -> None:
        self._dataset = merged.dataset
        self._loads |= {load.digest: replace(load, finished=True) for load in loads}
