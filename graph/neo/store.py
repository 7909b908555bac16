"""A dataset, its loads and its results, kept in Neo4j."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import polars as pl

from groundswell.graph import forgotten
from groundswell.graph.database import Database
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import GroundswellError
from groundswell.graph.files import explain_full_disk
from groundswell.graph.indexed import files as indexed_files
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.local import bulk
from groundswell.graph.mapped import spill_into
from groundswell.graph.neo import journal, load_records, result_records, updating
from groundswell.graph.neo.cache import GraphCopy, Known, RowsCopy
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.files import read_files
from groundswell.graph.neo.importing import StagedLoads, tabulate_for_import
from groundswell.graph.neo.indexes import PREFIX, ensure_indexes, index_names
from groundswell.graph.neo.lock import DatabaseLock
from groundswell.graph.neo.meta import ERASURE, PENDING, read_meta
from groundswell.graph.neo.migration import migrate_loads, needs_migration
from groundswell.graph.neo.notes import Notes
from groundswell.graph.neo.read import count_nodes, read_nodes
from groundswell.graph.neo.rebuilding import swap_stores
from groundswell.graph.packing import pack_dataset, unpack_dataset
from groundswell.graph.progress import log, stage
from groundswell.graph.records import Load, ResultRecord
from groundswell.graph.revision import Revision
from groundswell.graph.schema import GraphTable, Layer, Node
from groundswell.graph.store import (
    History,
    MemoryStore,
    Store,
    StoredResult,
    Update,
    drop_absent_nodes,
    has_absent_nodes,
    make_empty_tables,
)


class Neo4jStore(Store):
    """The store in a database. Commands take turns on it, and each first finishes what a killed one left.

    Args:
        database: The database.
        layers: What each analysis stores.
    """

    def __init__(self, database: Database, layers: Sequence[Layer]) -> None:
        self.database = database
        self._layers = layers
        self._notes = Notes(database.workspace, database.uri)
        self._copy = GraphCopy(database.workspace, self._notes)
        self._staged = StagedLoads(database.workspace, self._notes)
        self._rows_copy = RowsCopy(database.workspace)
        self._has_turn = False
        self._lock: DatabaseLock | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        workspace = self.database.workspace
        with workspace.exclusive():
            # A turn that is taken within another is the same turn.
            if self._has_turn:
                yield
                return
            self._has_turn = True
            try:
                with explain_full_disk(workspace.path), spill_into(workspace.folder("cache")):
                    if not self.database.is_uninitialised():
                        self.connect()
                    if self._staged:
                        self._finish_staged()
                    yield
                    self._copy.finish_turn()
            except BaseException:
                self._copy.replace(None)
                raise
            finally:
                self._has_turn = False
                self._unlock()

    def connect(self) -> Connection:
        """Return the connection. In a turn, this takes the database's lock if that hasn't been done."""
        connection = self.database.connect()
        if self._has_turn and not (self._lock and self._lock.connection is connection):
            self._unlock()
            self._lock = DatabaseLock(connection)
            self._finish_earlier_work(connection)
        return connection

    def read_graph(self) -> IndexedGraph:
        with self.locked():
            if self.database.is_uninitialised():
                return IndexedGraph.of(Dataset.of())
            return self._copy.get(self.connect()).graph

    def read_own_properties(self, node: Node, schema: dict[str, pl.DataType]) -> pl.DataFrame:
        return read_nodes(self.connect(), node, schema, {})

    def read_loads(self) -> list[Load]:
        if self.database.is_uninitialised():
            return []
        connection = self.connect()
        known = self._copy.find(connection) if self._has_turn else None
        if known is None:
            return load_records.read_loads(connection)
        if known.loads is None:
            known.loads = load_records.read_loads(connection)
        return known.loads

    def read_rows(self, names: Collection[str]) -> dict[str, Dataset]:
        files = read_files(self.connect(), names) if names else {}
        if len(files) < len(names):
            log.warning("Some GroundswellFile nodes were deleted, so what their loads brought now counts as your own.")
        return {name: unpack_dataset(files.pop(name)) if name in files else Dataset.of() for name in names}

    def read_indexed_rows(self) -> IndexedRows:
        return self._rows_copy.get(self)

    def read_history(self) -> History:
        return History() if self.database.is_uninitialised() else load_records.read_history(self.connect())

    def write_update(self, update: Update) -> None:
        with self.locked():
            connection = self.connect()
            known = self._copy.get(connection)
            stored_loads = self.read_loads()
            assert self._lock
            with stage("write", "Writing to Neo4j"):
                self._copy.replace(None)
                if updating.write_update(connection, update, stored_loads, self._layers, self._lock.check):
                    # A node that goes takes its part of each result along.
                    if any(change.removed.height for change in update.patch.nodes.values()):
                        known.facts.exact_results.clear()
                    self._copy.replace(Known(update.graph, known.facts, update.loads))
                self._rows_copy.follow(update)
                forgotten.Forgotten(self.database.workspace, connection).save()

    def read_records(self) -> dict[str, ResultRecord]:
        return {} if self.database.is_uninitialised() else result_records.read_records(self.connect())

    def read_tables(self, layer: Layer) -> dict[GraphTable, pl.DataFrame]:
        with self.locked():
            if self.database.is_uninitialised():
                return make_empty_tables(layer)
            return drop_absent_nodes(journal.read_written(self.connect(), layer).tables, self.read_dataset())

    def read_attachments(self, name: str) -> dict[str, pl.DataFrame]:
        if self.database.is_uninitialised():
            return {}
        return journal.decode_attachments(result_records.read_attachments(self.connect(), name))

    def read_computed(self, record: ResultRecord) -> dict[str, pl.DataFrame] | None:
        return indexed_files.read_computed(self.database.workspace, record)

    def keep_computed(self, record: ResultRecord, tables: dict[str, pl.DataFrame]) -> None:
        indexed_files.write_computed(self.database.workspace, record, tables)

    def save_result(self, result: StoredResult) -> None:
        with self.locked(), stage("store", f"Storing the {result.layer.name} results in Neo4j"):
            connection = self.connect()
            assert self._lock
            self._lock.check()
            ensure_indexes(connection)
            known = self._copy.get(connection)
            was_exact = result.layer.name in known.facts.exact_results and self._copy.is_undisturbed(connection)
            known.facts.exact_results.discard(result.layer.name)
            try:
                is_exact = journal.replace_result(connection, result, is_exact=was_exact)
            except KeyboardInterrupt:
                # If this fails or is interrupted too, the next command does it.
                with suppress(GroundswellError):
                    journal.undo_interrupted(connection, self._layers)
                raise
            updating.delete_unused_files(connection, self.read_loads())
            self._keep_result(result, known, is_exact=is_exact)

    def write_or_stage(self, update: Update) -> MemoryStore | None:
        """Write an update, unless it is a first load that Neo4j's importer can write, and is large enough for that.

        Returns:
            For such a load, a store in memory that holds it. The caller adds its results and calls `import_from`.
            If it never does, the next command imports the load.
        """
        least_rows = bulk.WORTHWHILE_ROWS // (bulk.COLD_SLOWDOWN if self.database.is_uninitialised() else 1)
        if update.graph.rows < least_rows or self.read_loads() or not self._can_import():
            self.write_update(update)
            return None
        self._staged.write(update.loads, update.rows)
        self._rows_copy.follow(update)
        # From here on the data is read from these files. They match no version of the database yet.
        indexed_files.write_graph(self.database.workspace, "", update.graph, None)
        memory = MemoryStore()
        memory.write_update(replace(update, rows={}))
        return memory

    def import_from(self, memory: MemoryStore) -> None:
        """Write a staged load and its results in one pass of the importer, which is many times faster than Bolt."""
        with self.locked():
            if self._run_importer(memory):
                return
            # Someone has connected or written since the load began.
            self._copy.replace(None)
            self.write_update(self._plan_staged())
            self._staged.clear()
            for result in memory.results.values():
                self.save_result(result)

    def import_anew(self, update: Update, meta: dict[str, Any]) -> bool:
        """Put fresh files, with an update's loads and no results, in the place of the database. The caller has a turn.

        Args:
            update: The update.
            meta: The properties of the meta node that change, beside those of the history. None removes one.

        Returns:
            False, with nothing changed, if the database may hold anything that a user added, or is too small.
        """
        connection = self.connect()
        server = self.database.server
        is_all_ours = self._copy.get(connection).facts.is_all_ours
        if server is None or not is_all_ours or update.graph.rows < bulk.WORTHWHILE_ROWS:
            return False
        memory = MemoryStore()
        memory.write_update(update)
        files = read_files(connection, {load.rows for load in update.loads} - update.rows.keys())
        files |= {name: pack_dataset(rows) for name, rows in update.rows.items()}
        with server.spare() as spare:
            bulk.import_graph(spare, tabulate_for_import(memory, files, read_meta(connection) | meta))
            if not self._copy.is_undisturbed(connection):
                return False
            self._unlock()
            self._copy.replace(None)
            self._notes.drop_versions()
            swap_stores(self.database, spare)
        self._open_imported(memory)
        return True

    def _run_importer(self, memory: MemoryStore) -> bool:
        """Import a store's content, or return False if the database is no longer free for that."""
        with stage("write", "Importing into Neo4j"):
            tables = tabulate_for_import(
                memory, {load.rows: self._staged.read_file(load) for load in memory.read_loads()}, {}
            )
            if not self._can_import():
                return False
            self._unlock()
            self.database.disconnect()
            self._notes.drop_versions()
            bulk.import_graph(self.database.local("An import"), tables)
        self._open_imported(memory)
        self._staged.clear()
        return True

    def _open_imported(self, memory: MemoryStore) -> None:
        """Start the server on what the importer made of a store's content, and index it."""
        self.database.launch()
        known = Known(memory.read_graph())
        for result in memory.results.values():
            self._keep_result(result, known, is_exact=True)
        connection = self.connect()
        with stage("index", "Building indexes"):
            ensure_indexes(connection)
        self._copy.confirm_import(known, connection)
        forgotten.Forgotten(self.database.workspace, connection).save()

    def _keep_result(self, result: StoredResult, known: Known, *, is_exact: bool) -> None:
        """Keep a stored result's computed tables, and note whether the graph holds just what it wrote."""
        if result.computed:
            self.keep_computed(result.record, result.computed)
        if is_exact and not has_absent_nodes(result.tables, known.graph.to_dataset()):
            known.facts.exact_results.add(result.layer.name)

    def _finish_staged(self) -> None:
        stored = {load.digest for load in self.read_loads()}
        if all(load.digest in stored for load in self._staged.read_loads()):
            ensure_indexes(self.connect())
        else:
            log.warning("Storing the load of a command that was cut short")
            if memory := self.write_or_stage(self._plan_staged()):
                self.import_from(memory)
        self._staged.clear()

    def _plan_staged(self) -> Update:
        revision = Revision(self)
        for load in self._staged.read_loads():
            revision.add(load, unpack_dataset(self._staged.read_file(load)))
        return revision.plan()

    def _finish_earlier_work(self, connection: Connection) -> None:
        """Bring a graph of format 1 up to date, and finish or undo what a killed command left."""
        meta = read_meta(connection)
        self._notes.follow_erasure(meta.get(ERASURE))
        if PENDING in meta:
            self._copy.replace(None)
            updating.finish_pending(connection, self._layers)
        if journal.undo_interrupted(connection, self._layers):
            updating.delete_unused_files(connection, load_records.read_loads(connection))
        if forgotten.FORMAT_1_PROPERTY in meta or (
            needs_migration(meta) and forgotten.Forgotten(self.database.workspace)
        ):
            # Version 0.1 left their handles in names, hashtags and imported columns.
            self._notes.mark_forgetting()
        if needs_migration(meta):
            graph = self._copy.get(connection).graph
            with stage("migrate", "Bringing the graph up to format 2, once"):
                migrate_loads(connection, graph)
                updating.delete_unused_files(connection, load_records.read_loads(connection))
        if forgotten.FORMAT_1_PROPERTY in meta:
            forgotten.Forgotten(self.database.workspace, connection).save()

    def _unlock(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None

    def _can_import(self) -> bool:
        server = self.database.server
        if server is None:
            return False
        if self.database.is_uninitialised():
            return not (server.home.exists() and server.count_other_commands())
        connection = self.connect()
        # Two transactions are ours: this query, and the one that holds the lock.
        has_other_transactions = len(connection.read("SHOW TRANSACTIONS YIELD transactionId")) > 2
        if has_other_transactions or server.count_other_commands():
            return False
        is_blank = count_nodes(connection) == 0
        return is_blank and all(name.startswith(PREFIX) for name in index_names(connection))
