"""A dataset and its results, kept in Neo4j."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import msgspec
import polars as pl

from groundswell.graph import model
from groundswell.graph.database import Database
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import GroundswellError
from groundswell.graph.files import explain_full_disk, write_text
from groundswell.graph.local import bulk
from groundswell.graph.local.warmup import install
from groundswell.graph.neo import journal, records, result_records, results
from groundswell.graph.neo.cache import GraphCache
from groundswell.graph.neo.indexes import PREFIX, ensure_indexes, index_names
from groundswell.graph.neo.notes import NotedVersions, Notes
from groundswell.graph.neo.read import INTERNAL, StoredGraph, read_graph
from groundswell.graph.neo.write import write_changes
from groundswell.graph.progress import stage
from groundswell.graph.records import Load, ResultRecord
from groundswell.graph.schema import GraphTable, Layer
from groundswell.graph.store import MemoryStore, Store, StoredResult, Update, plan_merge

_JUST_IMPORTED = "just imported"
_NO_IDS = pl.DataFrame(schema={"key": pl.String, INTERNAL: pl.Int64})
_BLANK = StoredGraph(Dataset.of(), dict.fromkeys(model.NODES, _NO_IDS))


@dataclass
class _Turn:
    """What has happened since the store was locked."""

    checked_copy: bool = False
    wrote: bool = False
    wrote_data: bool = False


class Neo4jStore(Store):
    """The store in a database. It keeps a copy of the graph for as long as the database reports no other write.

    Args:
        database: The database.
        layers: What each analysis stores.
    """

    def __init__(self, database: Database, layers: Sequence[Layer]) -> None:
        self.database = database
        self.cache = GraphCache(database.workspace)
        self._layers = layers
        self._notes = Notes(database.workspace, database.uri)
        # An import that is cut short leaves no database to record that in.
        self._importing = database.workspace.path / "neo4j" / "importing.json"
        self._copy: StoredGraph | None = None
        # The database's version when the copy was last known to match it.
        self._copy_version = ""
        self._turn: _Turn | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._take_turn():
            yield

    def read_dataset(self) -> Dataset:
        return _BLANK.dataset if self.database.is_uninitialised() else self._get_graph().dataset

    def read_loads(self) -> list[Load]:
        stored = [] if self.database.is_uninitialised() else records.read_loads(self.database.connect())
        if not self._importing.exists():
            return stored
        digests = {load.digest for load in stored}
        cut_short = msgspec.json.decode(self._importing.read_bytes(), type=list[Load])
        return stored + [load for load in cut_short if load.digest not in digests]

    def write_update(self, update: Update, loads: list[Load]) -> None:
        with self._take_turn() as turn:
            before = self._get_graph()
            connection = self.database.connect()
            turn.wrote = True
            turn.wrote_data = True
            self._notes.drop_versions()
            # If the write fails, the copy matches nothing.
            self._copy = None
            with stage("write", "Writing to Neo4j"):
                if update.changes_anything:
                    result_records.mark_loaded_since(connection)
                records.note_found(connection, before.dataset, update.merged.dataset)
                records.write_loads(connection, [replace(load, finished=False) for load in loads])
                records.write_extras(connection, update.merged.dataset)
                # On a blank database, indexes are cheaper to build afterwards than to keep up.
                if before.dataset.rows:
                    ensure_indexes(connection)
                self._copy = write_changes(connection, before, update.merged, update.changes, self._layers)
                ensure_indexes(connection)
                records.write_loads(connection, [replace(load, finished=True) for load in loads])

    def read_records(self) -> dict[str, ResultRecord]:
        return {} if self.database.is_uninitialised() else result_records.read_records(self.database.connect())

    def read_table(self, layer: Layer, table: GraphTable) -> pl.DataFrame:
        if self.database.is_uninitialised():
            return results.make_empty_layer(layer)[table].drop(INTERNAL)
        internal_ids = self._get_graph().internal_ids
        return results.read_table(self.database.connect(), layer, table, internal_ids).drop(INTERNAL)

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        if self.database.is_uninitialised():
            return {}
        return results.decode_attachments(result_records.read_attachments(self.database.connect(), name))

    def save_result(self, result: StoredResult) -> None:
        with self._take_turn() as turn, stage("store", f"Storing the {result.layer.name} results in Neo4j"):
            internal_ids = self._get_graph().internal_ids
            turn.wrote = True
            try:
                journal.replace_result(self.database.connect(), self._notes, result, internal_ids)
            except KeyboardInterrupt:
                # If this fails or is interrupted too, the next command does it.
                with suppress(GroundswellError):
                    self.undo_interrupted()
                raise

    def undo_interrupted(self) -> None:
        """Put back each result whose replacement was cut short."""
        with self._take_turn() as turn:
            internal_ids = self._get_graph().internal_ids
            turn.wrote = True
            journal.undo_interrupted(self.database.connect(), self._notes, self._layers, internal_ids)

    def is_worth_importing(self, dataset: Dataset) -> bool:
        """Say whether Neo4j's importer could write this first load, and would be quicker than Bolt."""
        return dataset.rows >= bulk.WORTHWHILE_ROWS and self._can_import()

    def import_from(self, memory: MemoryStore) -> None:
        """Write a first load and its results in one pass of Neo4j's importer, which is many times faster than Bolt."""
        dataset = memory.read_dataset()
        loads = memory.read_loads()
        stored_results = list(memory.results.values())
        with self._take_turn() as turn:
            if not self._can_import():
                # Someone has connected or written since the load began.
                turn.checked_copy = False
                self.write_update(plan_merge(self.read_dataset(), [dataset]), loads)
                for result in stored_results:
                    self.save_result(result)
                return
            self._notes.drop_versions()
            self._copy = self._run_importer(dataset, loads, stored_results)
            self.database.launch()
            # The cache is written while the server starts. It gets its true key when the turn ends.
            self._copy_version = _JUST_IMPORTED
            self.cache.put(self._copy_version, self._copy)
            connection = self.database.connect()
            with stage("index", "Building indexes"):
                ensure_indexes(connection)
                records.write_loads(connection, loads)
            self._importing.unlink()
            turn.checked_copy = True
            turn.wrote = True

    def _run_importer(self, dataset: Dataset, loads: list[Load], stored_results: list[StoredResult]) -> StoredGraph:
        self.database.workspace.folder("neo4j")
        write_text(self._importing, msgspec.json.encode([replace(load, finished=False) for load in loads]).decode())
        with stage("write", "Importing into Neo4j"):
            self.database.disconnect()
            install()
            tables = results.tabulate_for_import(dataset, stored_results) | records.tabulate_for_import(dataset, loads)
            internal_ids = bulk.import_graph(self.database.local("An import"), tables)
        return StoredGraph(dataset, {node: internal_ids[node] for node in model.NODES})

    @contextmanager
    def _take_turn(self) -> Iterator[_Turn]:
        """Lock the workspace. A turn that is taken within another is the same turn."""
        workspace = self.database.workspace
        with workspace.exclusive():
            if self._turn:
                yield self._turn
                return
            self._turn = _Turn()
            try:
                with explain_full_disk(workspace.path):
                    yield self._turn
                    self._remember_graph(self._turn)
            except BaseException:
                self._copy = None
                raise
            finally:
                self._turn = None

    def _get_graph(self) -> StoredGraph:
        with self._take_turn() as turn:
            if self._copy and turn.checked_copy:
                return self._copy
            version = self.database.connect().version()
            if self._copy is None or version != self._copy_version:
                self._copy = self.cache.get(version) or self._read_graph(version)
            self._copy_version = version
            turn.checked_copy = True
            return self._copy

    def _read_graph(self, version: str) -> StoredGraph:
        if self._is_blank():
            return _BLANK
        connection = self.database.connect()
        with stage("read", "Reading the graph"):
            graph = read_graph(connection, records.read_extras(connection))
            self.cache.put(version, graph)
        return graph

    def _remember_graph(self, turn: _Turn) -> None:
        """Note the data's version. Keep the copy for the next command, unless someone else could have written too."""
        if self._copy is None or not turn.checked_copy:
            return
        connection = self.database.connect()
        version = connection.version() if turn.wrote else self._copy_version
        if result_records.list_begun(connection):
            self._notes.write_versions(NotedVersions(version, self._copy.dataset.fingerprint))
        if not turn.wrote:
            return
        server = self.database.server
        if server is None or not server.is_private():
            self._copy = None
            return
        if turn.wrote_data or not self.cache.rekey(self._copy_version, version):
            self.cache.put(version, self._copy)
        self._copy_version = version

    def _is_blank(self) -> bool:
        return self.database.connect().read("MATCH (n) RETURN count(n)")[0][0] == 0

    def _can_import(self) -> bool:
        server = self.database.server
        if server is None:
            return False
        if self.database.is_uninitialised():
            return True
        if server.count_other_commands() or not self._is_blank():
            return False
        return all(name.startswith(PREFIX) for name in index_names(self.database.connect()))
