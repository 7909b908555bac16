"""Where a dataset and its results are kept: the interface, and the store in memory. `neo/store.py` has the other."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Protocol

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Patch
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import conform
from groundswell.graph.edits import Edits
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.keys import subtract_keys
from groundswell.graph.records import Load, ResultRecord
from groundswell.graph.schema import GraphTable, Layer, Node


@dataclass(frozen=True)
class History:
    """What a store keeps beside its loads, to tell what they made from what a user did.

    Attributes:
        last_number: The highest number that a load has had.
        merged_version: The fingerprint of the loads' merge. While the graph has the same, nobody has edited it.
        hidden_edits: The user's edits that a comparison of that merge with the graph doesn't show.
    """

    last_number: int = 0
    merged_version: str = ""
    hidden_edits: Edits = field(default_factory=lambda: Edits.from_tables({}))


@dataclass(frozen=True)
class Update:
    """A new state of a store's loads and data.

    Attributes:
        graph: The data.
        patch: How it differs from the stored data.
        loads: All the loads.
        rows: The rows of those that are new, by name.
        history: The new history.
        erases: Whether what is removed goes together with anything that a user added to it.
    """

    graph: IndexedGraph
    patch: Patch
    loads: list[Load]
    rows: dict[str, Dataset]
    history: History
    erases: bool = False


@dataclass(frozen=True)
class StoredResult:
    """A result as a store keeps it.

    Attributes:
        layer: What the analysis stores.
        record: What it was computed from.
        tables: A frame for each of the layer's tables, with exactly the declared columns.
        attachments: Further tables that are kept with it, such as the files that its options named.
        computed: All the tables that the analysis computed, if they are to be kept for exports and reports.
    """

    layer: Layer
    record: ResultRecord
    tables: dict[GraphTable, pl.DataFrame]
    attachments: dict[str, pl.DataFrame]
    computed: dict[str, pl.DataFrame] | None = None


class Store(Protocol):
    """A dataset, the loads that made it, and the latest result of each analysis."""

    def locked(self) -> AbstractContextManager[None]:
        """Keep other commands out, so that the block sees one state of the data."""

    def read_graph(self) -> IndexedGraph:
        """Return the data, in the form in which a few rows are quick to find."""

    def read_dataset(self) -> Dataset:
        """Return all the data."""
        return self.read_graph().to_dataset()

    def read_own_properties(self, node: Node, schema: dict[str, pl.DataType]) -> pl.DataFrame:
        """Return the nodes that have any of these properties, which no load has brought. `schema` has the key too."""

    def read_loads(self) -> list[Load]:
        """Return the loads in order."""

    def read_rows(self, names: Collection[str]) -> dict[str, Dataset]:
        """Return the rows that loads keep under these names."""

    def read_indexed_rows(self) -> IndexedRows:
        """Return the rows of all the loads, in the form in which a few are quick to find."""

    def read_history(self) -> History:
        """Return the history of the loads."""

    def write_update(self, update: Update) -> None:
        """Change the loads and the data. If this is interrupted, the next command finishes it."""

    def read_records(self) -> dict[str, ResultRecord]:
        """Return the record of each stored result, by the name of its analysis."""

    def read_tables(self, layer: Layer) -> dict[GraphTable, pl.DataFrame]:
        """Return the tables that an analysis stored."""

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        """Return the tables that are kept with an analysis's result."""

    def read_computed(self, record: ResultRecord) -> dict[str, pl.DataFrame] | None:
        """Return all the tables that were computed for a stored result, or None if they are not at hand."""

    def keep_computed(self, record: ResultRecord, tables: dict[str, pl.DataFrame]) -> None:
        """Keep the tables that were computed for a stored result, for `read_computed` to return."""

    def save_result(self, result: StoredResult) -> None:
        """Replace an analysis's result. If this is interrupted, the earlier result stays."""


class MemoryStore(Store):
    """The store of `--no-db`. It also holds a first large load and its results until they are imported."""

    def __init__(self) -> None:
        self.results: dict[str, StoredResult] = {}
        self._graph = IndexedGraph.of(Dataset.of())
        self._indexed_rows = IndexedRows([], {}, {})
        self._loads: list[Load] = []
        self._rows: dict[str, Dataset] = {}
        self._history = History()

    def locked(self) -> AbstractContextManager[None]:
        return nullcontext()

    def read_graph(self) -> IndexedGraph:
        return self._graph

    def read_own_properties(self, node: Node, schema: dict[str, pl.DataType]) -> pl.DataFrame:
        return conform(None, schema)

    def read_loads(self) -> list[Load]:
        return self._loads

    def read_rows(self, names: Collection[str]) -> dict[str, Dataset]:
        return {name: self._rows[name] for name in names}

    def read_indexed_rows(self) -> IndexedRows:
        self._indexed_rows = complete_rows(self._indexed_rows, self)
        return self._indexed_rows

    def read_history(self) -> History:
        return self._history

    def write_update(self, update: Update) -> None:
        in_use = {load.rows for load in update.loads}
        self._graph = update.graph
        self._loads = update.loads
        self._rows = {name: rows for name, rows in (self._rows | update.rows).items() if name in in_use}
        self._history = update.history

    def read_records(self) -> dict[str, ResultRecord]:
        return {name: result.record for name, result in self.results.items()}

    def read_tables(self, layer: Layer) -> dict[GraphTable, pl.DataFrame]:
        result = self.results.get(layer.name)
        return drop_absent_nodes(result.tables, self.read_dataset()) if result else make_empty_tables(layer)

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        return self.results[name].attachments if name in self.results else {}

    def read_computed(self, record: ResultRecord) -> dict[str, pl.DataFrame] | None:
        return self.results[record.name].computed

    def keep_computed(self, record: ResultRecord, tables: dict[str, pl.DataFrame]) -> None:
        self.results[record.name] = replace(self.results[record.name], computed=tables)

    def save_result(self, result: StoredResult) -> None:
        self.results[result.layer.name] = result


def complete_rows(indexed: IndexedRows, store: Store) -> IndexedRows:
    """Return the indexed rows of just a store's loads, from those of an earlier state. Only the others are read."""
    names = dict.fromkeys(load.rows for load in store.read_loads())
    kept = indexed.keep(names, store.read_graph().schemas)
    return kept.add(store.read_rows([name for name in names if name not in kept.numbers]))


def make_empty_tables(layer: Layer) -> dict[GraphTable, pl.DataFrame]:
    """Return a layer's tables with no rows, as they are before the analysis first runs."""
    return {table: conform(None, schema) for table, schema in layer.schemas.items()}


def drop_absent_nodes(tables: dict[GraphTable, pl.DataFrame], dataset: Dataset) -> dict[GraphTable, pl.DataFrame]:
    """Return a result's tables without the rows about loaded nodes that the dataset no longer has."""
    kept = {}
    for table, frame in tables.items():
        for column, node in list_loaded_keys(table).items():
            frame = frame.filter(among(column, dataset[node][node.key]))
        kept[table] = frame
    return kept


def has_absent_nodes(tables: dict[GraphTable, pl.DataFrame], dataset: Dataset) -> bool:
    """Say whether a result's tables have a row about a loaded node that the dataset lacks."""
    return any(
        len(subtract_keys(frame[column], dataset[node][node.key]))
        for table, frame in tables.items()
        for column, node in list_loaded_keys(table).items()
    )


def list_loaded_keys(table: GraphTable) -> dict[str, Node]:
    """Return those columns of a result's table that hold the keys of loaded nodes, each with its type of node."""
    columns = [(table.key, table)] if isinstance(table, Node) else table.ends.items()
    return {column: node for column, node in columns if node in model.NODES}
