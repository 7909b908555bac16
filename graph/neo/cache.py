"""A copy of the stored dataset in the workspace, used only while the database reports no write since."""

import hashlib
from contextlib import suppress
from pathlib import Path

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.neo.read import StoredGraph
from groundswell.graph.workspace import Workspace


class GraphCache:
    """At most one copy of the graph, as Parquet files, under the version that `Connection.version` gave for it.

    Args:
        workspace: The files go in its `cache` folder.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _locate_folder(self, version: str) -> Path:
        # The model is part of the name, so that a copy with other columns is never read.
        layout = repr([(table.table, table.schema) for table in model.TABLES])
        return self._workspace.folder("cache") / hashlib.sha256((version + layout).encode()).hexdigest()[:24]

    def get(self, version: str) -> StoredGraph | None:
        """Return the graph as it was at a version of the database, or None if there is no readable copy."""
        folder = self._locate_folder(version)
        with suppress(OSError, pl.exceptions.PolarsError):
            tables = {table.table: pl.read_parquet(folder / table.table, glob=False) for table in model.TABLES}
            internal_ids = {node: pl.read_parquet(folder / f"{node.table}.ids", glob=False) for node in model.NODES}
            return StoredGraph(Dataset.of(**tables), internal_ids)
        return None

    def put(self, version: str, stored: StoredGraph) -> None:
        """Replace the copy with the graph at a version of the database. If writing fails, no copy is left."""
        self.clear()
        scratch = self._locate_folder("unfinished")
        frames = {table.table: stored.dataset[table] for table in model.TABLES}
        frames |= {f"{node.table}.ids": frame for node, frame in stored.internal_ids.items()}
        try:
            scratch.mkdir()
            for name, frame in frames.items():
                frame.write_parquet(scratch / name, compression="lz4", statistics=False)
            scratch.rename(self._locate_folder(version))
        except (OSError, pl.exceptions.PolarsError):
            # Without a copy, the next command is only slower.
            self.clear()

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

    def clear(self) -> None:
        """Delete the copy."""
        self._workspace.empty("cache")
