"""A dataset and its analyses, kept in Neo4j."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Change
from groundswell.graph.database import Database
from groundswell.graph.dataset import Dataset
from groundswell.graph.local import bulk
from groundswell.graph.merge import Merged
from groundswell.graph.neo import records
from groundswell.graph.neo.cache import SnapshotCache
from groundswell.graph.neo.indexes import PREFIX, ensure_indexes, index_names
from groundswell.graph.neo.read import INTERNAL, Snapshot, addresses_of, read_relationships, read_snapshot
from groundswell.graph.neo.results import read_derived, write_layer
from groundswell.graph.neo.write import write_changes
from groundswell.graph.progress import stage
from groundswell.graph.records import Analysis, Load
from groundswell.graph.schema import Layer, Relationship, Table
from groundswell.graph.store import Store


class Neo4jStore(Store):
    def __init__(self, database: Database) -> None:
        self.database = database
        self.cache = SnapshotCache(database.workspace)
        self._snapshot: Snapshot | None = None
        self._version = ""  # of the database when the snapshot was last known to match it
        self._in_job = self._checked = self._wrote_data = self._wrote = False

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def job(self) -> Iterator[None]:
        if self._in_job:
            yield
            return
        with self.database.workspace.exclusive():
            self._in_job, self._checked, self._wrote, self._wrote_data = True, False, False, False
            try:
                yield
                if self._wrote:
                    self._remember_own_writes()
            except BaseException:
                self._snapshot = None
                raise
            finally:
                self._in_job = False

    def dataset(self) -> Dataset:
        return self._current().dataset

    def loads(self) -> list[Load]:
        server = self.database.server
        return [] if server and not server.exists else records.read_loads(self.database.connect())

    def analysis(self, layer: Layer) -> Analysis | None:
        return records.read_analysis(self.database.connect(), layer.name)

    def derived(self, layer: Layer, rel: Relationship) -> pl.DataFrame:
        connection = self.database.connect()
        own = {node: addresses_of(read_derived(connection, layer, node), node) for node in layer.nodes}
        return read_relationships(connection, rel, self._current().addresses | own)

    def save(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        with self.job(), stage("store", f"Storing the {layer.name} results in Neo4j"):
            addresses, connection = self._current().addresses, self.database.connect()
            self._wrote = True
            records.write_analysis(connection, layer.name, analysis)
            write_layer(connection, layer, tables, addresses)
            records.write_analysis(connection, layer.name, replace(analysis, finished=True))

    def _current(self) -> Snapshot:
        with self.job():
            if self._snapshot and self._checked:
                return self._snapshot
            connection = self.database.connect()
            version = connection.version()
            if self._snapshot is None or version != self._version:
                self._snapshot = self.cache.get(version) or self._read(version)
            self._version, self._checked = version, True
            return self._snapshot

    def _read(self, version: str) -> Snapshot:
        connection = self.database.connect()
        if self._is_blank():
            nowhere = pl.DataFrame(schema={"key": pl.String, INTERNAL: pl.Int64})
            return Snapshot(Dataset.of(), dict.fromkeys(model.NODES, nowhere))
        with stage("read", "Reading the graph"):
            snapshot = read_snapshot(connection, records.read_extras(connection))
            self.cache.put(version, snapshot)
        return snapshot

    def _is_blank(self) -> bool:
        return self.database.connect().read("MATCH (n) RETURN count(n)")[0][0] == 0

    def _write(self, merged: Merged, changed: dict[Table, Change], loads: list[Load]) -> None:
        before, server = self._current(), self.database.server
        self._wrote = self._wrote_data = True
        with stage("write", "Writing to Neo4j"):
            importable = (
                server
                and merged.dataset.rows >= bulk.WORTHWHILE_ROWS
                and not server.others()
                and self._is_blank()
                and all(name.startswith(PREFIX) for name in index_names(self.database.connect()))
            )
            if server and importable:
                self.database.disconnect()
                self._snapshot = Snapshot(merged.dataset, bulk.import_dataset(server, merged.dataset))
            connection = self.database.connect()
            records.write_loads(connection, loads)
            records.write_extras(connection, merged.dataset)
            if not importable:
                # On a blank database, indexes are cheaper to build afterwards than to keep up.
                if before.dataset.rows:
                    ensure_indexes(connection)
                self._snapshot = write_changes(connection, before, merged, changed)
            ensure_indexes(connection)
            records.write_loads(connection, [replace(load, finished=True) for load in loads])

    def _remember_own_writes(self) -> None:
        """Keep the snapshot for the next command, unless someone else could have written while we did."""
        server = self.database.server
        if self._snapshot and server and server.is_private():
            version = self.database.connect().version()
            if self._wrote_data or not self.cache.rekey(self._version, version):
                self.cache.put(version, self._snapshot)
            self._version = version
        else:
            self._snapshot = None
