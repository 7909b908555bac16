"""A copy of the stored dataset, in memory and in the workspace, used only while nobody else has written since."""

import base64
import hashlib
from contextlib import suppress
from pathlib import Path

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.load_records import read_extras
from groundswell.graph.neo.notes import NotedVersions, Notes
from groundswell.graph.neo.read import count_nodes, read_graph
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace

_READ_ATTEMPTS = 3
# The number of the last transaction when the server has started on a store that the importer has just made.
_LAST_IMPORTED_TRANSACTION = 5
_JUST_IMPORTED = "just imported"
# A bookmark holds this many bytes before the number of its transaction.
_BOOKMARK_HEAD_BYTES = 19


class GraphCopy:
    """The copy. It is checked against the database once in a command's turn, and is kept up with our own writes.

    Args:
        workspace: The copy's files go in its `cache` folder.
        notes: Where the copy's fingerprint is noted.
    """

    def __init__(self, workspace: Workspace, notes: Notes) -> None:
        self._files = CacheFiles(workspace)
        self._notes = notes
        self._dataset: Dataset | None = None
        # The database's version when the copy last matched it, and whether the files hold the copy under that.
        self._version = ""
        self._is_saved = False
        # The connection through which it was checked in this turn, and how many commits weren't that one's by then.
        self._checked_through: Connection | None = None
        self._other_commits: int | None = None

    def get(self, connection: Connection) -> Dataset:
        """Return the stored dataset, which is read from the database unless the copy is current."""
        if self._dataset is not None and self._checked_through is connection:
            return self._dataset
        version = connection.version()
        if self._dataset is None or version != self._version:
            self._dataset = self._files.get(version)
        if self._dataset is None:
            self._dataset, version = _read_steadily(connection, version)
            self._files.put(version, self._dataset)
        self._version = version
        self._is_saved = True
        self._checked_through = connection
        self._other_commits = _count_other_commits(connection, version)
        return self._dataset

    def replace(self, dataset: Dataset | None) -> None:
        """Say what the database holds after a write of ours, or with None that this isn't known."""
        self._dataset = dataset
        self._is_saved = False

    def save_import(self, dataset: Dataset) -> None:
        """Take the dataset that the importer has written. This needs no server, so it can be done while that starts."""
        self._dataset = dataset
        self._version = _JUST_IMPORTED
        self._is_saved = True
        self._other_commits = _LAST_IMPORTED_TRANSACTION
        self._files.put(self._version, dataset)

    def confirm_import(self, connection: Connection) -> None:
        """Name the first connection to the imported database."""
        self._checked_through = connection

    def finish_turn(self) -> None:
        """Keep the copy for the next command, if every write since it was checked has been ours."""
        connection = self._checked_through
        self._checked_through = None
        if connection is None or self._dataset is None:
            return
        version = connection.version()
        if version != self._version:
            if self._other_commits is None or _count_other_commits(connection, version) != self._other_commits:
                self._dataset = None
                return
            if not (self._is_saved and self._files.rekey(self._version, version)):
                self._files.put(version, self._dataset)
            self._version = version
        self._notes.write_versions(NotedVersions(version, self._dataset.fingerprint))


class CacheFiles:
    """At most one copy of the graph, as Parquet files, under the version that `Connection.version` gave for it.

    Args:
        workspace: The files go in its `cache` folder.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def get(self, version: str) -> Dataset | None:
        """Return the graph as it was at a version of the database, or None if there is no readable copy."""
        folder = self._locate_folder(version)
        with suppress(OSError, pl.exceptions.PolarsError):
            return Dataset.of(
                **{table.table: pl.read_parquet(folder / table.table, glob=False) for table in model.TABLES}
            )
        return None

    def put(self, version: str, dataset: Dataset) -> None:
        """Replace the copy with the graph at a version of the database. If writing fails, no copy is left."""
        self._workspace.empty("cache")
        if not dataset.rows:
            return
        scratch = self._locate_folder("unfinished")
        try:
            scratch.mkdir()
            for table, frame in dataset.tables().items():
                frame.write_parquet(scratch / table.table, compression="lz4", statistics=False)
            scratch.rename(self._locate_folder(version))
        except (OSError, pl.exceptions.PolarsError):
            # Without a copy, the next command is only slower.
            self._workspace.empty("cache")

    def rekey(self, old: str, new: str) -> bool:
        """Keep the copy across a write of ours that left the dataset as it was.

        Args:
            old: The database's version before the write.
            new: Its version now.

        Returns:
            Whether there was a copy for the old version.
        """
        folder = self._locate_folder(old)
        if not folder.exists():
            return False
        folder.replace(self._locate_folder(new))
        return True

    def _locate_folder(self, version: str) -> Path:
        # The model is part of the name, so that a copy with other columns is never read.
        layout = repr([(table.table, table.schema) for table in model.TABLES])
        name = hashlib.sha256(f"{version} {layout}".encode()).hexdigest()[:24]
        return self._workspace.folder("cache") / name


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
