"""Copies of what the database holds, in the workspace. That of the graph is used only while nobody else has written."""

import base64
from dataclasses import dataclass, field

import msgspec

from groundswell.graph.dataset import Dataset
from groundswell.graph.indexed import files
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.indexes import index_names
from groundswell.graph.neo.load_records import read_extras
from groundswell.graph.neo.notes import NotedVersions, Notes
from groundswell.graph.neo.read import count_nodes, read_graph
from groundswell.graph.neo.search import TEXT_INDEX
from groundswell.graph.progress import stage
from groundswell.graph.records import Load
from groundswell.graph.store import Store, Update, complete_rows
from groundswell.graph.workspace import Workspace

_READ_ATTEMPTS = 3
# The transactions that the server commits on its own, on a store that the importer has just made, until our indexes
# stand. A text index takes one more.
_COMMITS_AFTER_IMPORT = 4
# A bookmark holds this many bytes before the number of its transaction.
_BOOKMARK_HEAD_BYTES = 19


class Facts(msgspec.Struct):
    """What is known of the database beside its data.

    Attributes:
        exact_results: The analyses whose results are in the graph just as they were written.
        is_all_ours: Whether nobody else has written to it since the importer made it.
    """

    exact_results: set[str] = msgspec.field(default_factory=set)
    is_all_ours: bool = False


@dataclass
class Known:
    """What the database is known to hold. `loads` is None until they have been read."""

    graph: IndexedGraph
    facts: Facts = field(default_factory=Facts)
    loads: list[Load] | None = None


class GraphCopy:
    """The copy. It is checked against the database once in a command's turn, and is kept up with our own writes.

    Args:
        workspace: The copy's files go in its `cache` folder.
        notes: Where the copy's fingerprint is noted.
    """

    def __init__(self, workspace: Workspace, notes: Notes) -> None:
        self._workspace = workspace
        self._notes = notes
        self._known: Known | None = None
        # The database's version when the copy last matched it.
        self._version = ""
        # The connection through which it was checked in this turn, and how many commits weren't that one's by then.
        self._checked_through: Connection | None = None
        self._other_commits: int | None = None

    def find(self, connection: Connection) -> Known | None:
        """Return the copy, or None if there is no current one. Only the holder of a turn may call this."""
        if self._known is not None and self._checked_through is connection:
            return self._known
        version = connection.version()
        if self._known is None or version != self._version:
            saved = files.read_graph(self._workspace, version)
            self._known = Known(saved[0], msgspec.convert(saved[1], Facts)) if saved else None
        self._confirm(connection, version)
        return self._known

    def get(self, connection: Connection) -> Known:
        """Return the copy, which is read from the database unless it is current."""
        if known := self.find(connection):
            return known
        dataset, version = _read_steadily(connection, self._version)
        self._known = Known(IndexedGraph.of(dataset))
        files.write_graph(self._workspace, version, self._known.graph, self._known.facts)
        self._confirm(connection, version)
        return self._known

    def is_undisturbed(self, connection: Connection) -> bool:
        """Say whether every write since the copy was checked is known to have been ours."""
        return self._has_only_own_commits(connection, connection.version())

    def replace(self, known: Known | None) -> None:
        """Say what the database holds after a write of ours, or with None that this isn't known."""
        self._known = known

    def confirm_import(self, known: Known, connection: Connection) -> None:
        """Take what the importer has written, with the connection through which its indexes have been built."""
        known.facts.is_all_ours = True
        self._known = known
        self._version = ""
        self._other_commits = _COMMITS_AFTER_IMPORT + (TEXT_INDEX in index_names(connection))
        self._checked_through = connection

    def finish_turn(self) -> None:
        """Keep the copy for the next command, if every write since it was checked has been ours."""
        connection = self._checked_through
        self._checked_through = None
        if connection is None or self._known is None:
            return
        version = connection.version()
        if not self._has_only_own_commits(connection, version):
            self._known = None
            return
        if version != self._version:
            files.write_graph(self._workspace, version, self._known.graph, self._known.facts)
            self._version = version
        self._notes.write_versions(NotedVersions(version, self._known.graph.fingerprint))

    def _confirm(self, connection: Connection, version: str) -> None:
        self._version = version
        self._checked_through = connection
        self._other_commits = _count_other_commits(connection, version)

    def _has_only_own_commits(self, connection: Connection, version: str) -> bool:
        if version == self._version:
            return True
        return self._other_commits is not None and _count_other_commits(connection, version) == self._other_commits


class RowsCopy:
    """A copy of the loads' rows, in which a small load finds those that it needs.

    Args:
        workspace: The copy's files go in its `cache` folder.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rows: IndexedRows | None = None

    def get(self, store: Store) -> IndexedRows:
        """Return the rows of a store's loads. Those that the copy lacks are read from the store."""
        kept = self._read()
        self._rows = complete_rows(kept, store)
        if (self._rows.numbers, self._rows.schemas) != (kept.numbers, kept.schemas):
            files.write_rows(self._workspace, self._rows)
        return self._rows

    def follow(self, update: Update) -> None:
        """Add an update's new rows, and drop those of the loads that it takes back."""
        names = {load.rows for load in update.loads}
        self._rows = self._read().keep(names, update.graph.schemas).add(update.rows)
        files.write_rows(self._workspace, self._rows)

    def _read(self) -> IndexedRows:
        # Once the cache has been emptied, as by `forget`, nothing of it may be written again.
        if self._rows is None or not self._rows.is_saved:
            self._rows = files.read_rows(self._workspace)
        return self._rows


def _read_steadily(connection: Connection, version: str) -> tuple[Dataset, str]:
    """Read the graph, again if someone wrote meanwhile. Return it with the version at which the reading began."""
    if count_nodes(connection) == 0:
        return Dataset.of(), version
    with stage("read", "Reading the graph"):
        for _ in range(_READ_ATTEMPTS):
            began_at = version
            dataset = read_graph(connection, read_extras(connection))
            version = connection.version()
            if version == began_at:
                break
    return dataset, began_at


def _count_other_commits(connection: Connection, version: str) -> int | None:
    """Count the transactions up to a version that this connection didn't commit, or return None if that can't be told.

    On our own server a bookmark ends in its transaction's number, in PackStream, and each commit adds one to that.
    """
    if not connection.is_local:
        return None
    packed = base64.b64decode(version.rpartition("FB:")[2])[_BOOKMARK_HEAD_BYTES:-1]
    # A small number is one byte. A larger one follows a byte that gives its length.
    return int.from_bytes(packed[1:] or packed) - connection.commits
