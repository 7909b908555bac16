"""A dataset and its analyses, kept in Neo4j."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec
import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Change
from groundswell.graph.database import Database
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import GroundswellError
from groundswell.graph.files import explain_full_disk, write_text
from groundswell.graph.local import bulk
from groundswell.graph.local.warmup import install
from groundswell.graph.merge import Merged
from groundswell.graph.neo import records, results
from groundswell.graph.neo.cache import GraphCache
from groundswell.graph.neo.indexes import PREFIX, ensure_indexes, index_names
from groundswell.graph.neo.read import INTERNAL, StoredGraph, read_graph
from groundswell.graph.neo.write import write_changes
from groundswell.graph.progress import stage
from groundswell.graph.records import Analysis, Load
from groundswell.graph.schema import GraphTable, Layer
from groundswell.graph.store import Store

_JUST_IMPORTED = "just imported"
_BLANK = StoredGraph(
    Dataset.of(), dict.fromkeys(model.NODES, pl.DataFrame(schema={"key": pl.String, INTERNAL: pl.Int64}))
)


class Neo4jStore(Store):
    """A job that begins with a blank local database works in memory, as the base does, and is imported when it ends.

    The importer then writes data and results in one pass, many times faster than Bolt could add the results.
    """

    def __init__(self, database: Database) -> None:
        super().__init__()
        self.database = database
        self.cache = GraphCache(database.workspace)
        # An import that is cut short leaves no database to record that in.
        self._importing = database.workspace.path / "neo4j" / "importing.json"
        self._snapshot: StoredGraph | None = None
        self._version = ""  # of the database when the snapshot was last known to match it
        self._in_job = self._checked = self._wrote_data = self._wrote = False

    @property
    def _in_memory(self) -> bool:
        return bool(self._loads) or self.database.is_uninitialised()

    @contextmanager
    def job(self) -> Iterator[None]:
        if self._in_job:
            yield
            return
        with self.database.workspace.exclusive(), explain_full_disk(self.database.workspace.path):
            self._in_job, self._checked, self._wrote, self._wrote_data = True, False, False, False
            try:
                try:
                    yield
                except GroundswellError:
                    self._import()  # the load stands, though what came after it failed
                    raise
                self._import()
                if self._wrote:
                    self._remember_own_writes()
            except BaseException:
                self._snapshot = None
                raise
            finally:
                self._in_job = False
                Store.__init__(self)

    def dataset(self) -> Dataset:
        return super().dataset() if self._in_memory else self._current().dataset

    def loads(self) -> list[Load]:
        stored = super().loads() if self._in_memory else records.read_loads(self.database.connect())
        cut_short = (
            msgspec.json.decode(self._importing.read_bytes(), type=list[Load]) if self._importing.exists() else []
        )
        return stored + [load for load in cut_short if load.digest not in {each.digest for each in stored}]

    def analysis(self, layer: Layer) -> Analysis | None:
        return (
            super().analysis(layer) if self._in_memory else records.read_analysis(self.database.connect(), layer.name)
        )

    def derived(self, layer: Layer, table: GraphTable) -> pl.DataFrame:
        if self._in_memory:
            return super().derived(layer, table)
        return results.read_table(self.database.connect(), layer, table, self._current().internal_ids)

    def _save(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        if self._loads:
            super()._save(layer, tables, analysis)
        else:
            with self.job():
                self._write_layer(layer, tables, analysis)

    def _write(self, merged: Merged, changed: dict[GraphTable, Change], loads: list[Load]) -> None:
        if self._loads or (loads and merged.dataset.rows >= bulk.WORTHWHILE_ROWS and self._is_importable()):
            super()._write(merged, changed, loads)
        else:
            self._write_by_bolt(merged, changed, loads)

    def _current(self) -> StoredGraph:
        with self.job():
            if self._snapshot and self._checked:
                return self._snapshot
            version = self.database.connect().version()
            if self._snapshot is None or version != self._version:
                self._snapshot = self.cache.get(version) or self._read(version)
            self._version, self._checked = version, True
            return self._snapshot

    def _read(self, version: str) -> StoredGraph:
        if self._is_blank():
            return _BLANK
        connection = self.database.connect()
        with stage("read", "Reading the graph"):
            snapshot = read_graph(connection, records.read_extras(connection))
            self.cache.put(version, snapshot)
        return snapshot

    def _is_blank(self) -> bool:
        return self.database.connect().read("MATCH (n) RETURN count(n)")[0][0] == 0

    def _is_importable(self) -> bool:
        server = self.database.server
        if server is None or self.database.is_uninitialised():
            return server is not None
        return (
            not server.count_other_commands()
            and self._is_blank()
            and all(name.startswith(PREFIX) for name in index_names(self.database.connect()))
        )

    def _write_by_bolt(self, merged: Merged, changed: dict[GraphTable, Change], loads: list[Load]) -> None:
        before, connection = self._current(), self.database.connect()
        self._wrote = self._wrote_data = True
        with stage("write", "Writing to Neo4j"):
            records.note_found(connection, before.dataset, merged.dataset)
            records.write_loads(connection, [replace(load, finished=False) for load in loads])
            records.write_extras(connection, merged.dataset)
            # On a blank database, indexes are cheaper to build afterwards than to keep up.
            if before.dataset.rows:
                ensure_indexes(connection)
            self._snapshot = write_changes(connection, before, merged, changed)
            ensure_indexes(connection)
            records.write_loads(connection, [replace(load, finished=True) for load in loads])

    def _write_layer(self, layer: Layer, tables: dict[str, pl.DataFrame], analysis: Analysis) -> None:
        internal_ids, connection = self._current().internal_ids, self.database.connect()
        self._wrote = True
        with stage("store", f"Storing the {layer.name} results in Neo4j"):
            first = records.read_analysis(connection, layer.name) is None
            records.write_analysis(connection, layer.name, replace(analysis, finished=False))
            results.write_layer(connection, layer, tables, internal_ids, first=first)
            records.write_analysis(connection, layer.name, replace(analysis, finished=True))

    def _import(self) -> None:
        """Write what this job has kept in memory."""
        dataset, loads, analyses, tables = self._dataset, list(self._loads.values()), self._analyses, self._tables
        if not loads:
            return
        Store.__init__(self)
        if not self._is_importable():  # someone connected or wrote meanwhile
            self.add([dataset], loads)
            for layer, analysis in analyses.items():
                self._write_layer(layer, tables[layer], analysis)
            return
        self.database.workspace.folder("neo4j")
        write_text(self._importing, msgspec.json.encode([replace(load, finished=False) for load in loads]).decode())
        with stage("write", "Importing into Neo4j"):
            self.database.disconnect()
            install()
            graph = results.whole_graph(dataset, tables) | records.as_tables(dataset, loads, analyses)
            internal_ids = bulk.import_graph(self.database.local("An import"), graph)
        self._snapshot = StoredGraph(dataset, {node: internal_ids[node] for node in model.NODES})
        self.database.launch()
        # The copy is written while the server starts. It gets its true key when the job ends.
        self._version = _JUST_IMPORTED
        self.cache.put(self._version, self._snapshot)
        connection = self.database.connect()
        with stage("index", "Building indexes"):
            ensure_indexes(connection)
            records.write_loads(connection, loads)
        self._importing.unlink()
        self._wrote = True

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
