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
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _folder(self, version: str) -> Path:
        layout = repr([(table.table, table.schema) for table in model.TABLES])
        return self._workspace.folder("cache") / hashlib.sha256((version + layout).encode()).hexdigest()[:24]

    def get(self, version: str) -> StoredGraph | None:
        folder = self._folder(version)
        with suppress(OSError, pl.exceptions.PolarsError):
            dataset = Dataset.of(
                **{table.table: pl.read_parquet(folder / table.table, glob=False) for table in model.TABLES}
            )
            return StoredGraph(
                dataset, {node: pl.read_parquet(folder / f"{node.table}.ids", glob=False) for node in model.NODES}
            )
        return None

    def put(self, version: str, stored: StoredGraph) -> None:
        self.clear()
        scratch = self._folder("unfinished")
        frames = {table.table: stored.dataset[table] for table in model.TABLES}
        frames |= {f"{node.table}.ids": frame for node, frame in stored.internal_ids.items()}
        try:
            scratch.mkdir()
            for name, frame in frames.items():
                frame.write_parquet(scratch / name, compression="lz4", statistics=False)
            scratch.rename(self._folder(version))
        except (OSError, pl.exceptions.PolarsError):
            self.clear()  # a full disk costs only the speed of the next command

    def rekey(self, old: str, new: str) -> bool:
        """Keep the copy across a write of ours that left the dataset as it was. False if there is no such copy."""
        return self._folder(old).exists() and bool(self._folder(old).replace(self._folder(new)))

    def clear(self) -> None:
        self._workspace.empty("cache")
