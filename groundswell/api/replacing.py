"""Deciding which earlier loads a file repeats, and which it replaces."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.api.inputs import Input
from groundswell.graph.changes import subtract_rows
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UsageError
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.merge.users import restore_handles
from groundswell.graph.model import INTERACTED
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.graph.schema import ENDS
from groundswell.loaders.read import Reading


@dataclass(frozen=True)
class EarlierLoads:
    """The stored loads.

    Attributes:
        loads: The loads.
        forgotten: The people whose names are blanked in the loads' paths.
        workspace: The workspace's folder.
    """

    loads: list[Load]
    forgotten: Forgotten
    workspace: Path

    def make_relative(self, path: str) -> str:
        """Return the way to an absolute path from the workspace, or the path itself if it is on another drive."""
        return os.path.relpath(path, self.workspace) if Path(path).drive == self.workspace.drive else path

    def list_at(self, name: str | Path) -> list[Load]:
        """Return the loads of the file at a path, or of any file in the folder or zip there."""
        path = str(Path(name).expanduser().resolve())
        absolute = self.forgotten.blank_name(path)
        relative = self.forgotten.blank_name(self.make_relative(path))
        return [load for load in self.loads if _is_at(load, absolute, relative)]

    def list_at_any(self, files: tuple[Any, ...], inputs: list[Input]) -> list[Load]:
        """Return the loads that `--replace` takes back, for a command's arguments and the files that they stand for."""
        if not any(each.path for each in inputs):
            raise UsageError("--replace goes by a file's path, and this has none. Use `groundswell unload NUMBER`.")
        names = [file for file in files if isinstance(file, str | Path) and Path(file).expanduser().exists()]
        names += [each.name for each in inputs if each.path]
        return list(dict.fromkeys(load for name in names for load in self.list_at(name)))

    def has_already(self, file: Input) -> bool:
        """Say whether a file is loaded as it is. One that was changed, loaded, and changed back is loaded again."""
        same = [load for load in self.loads if load.digest == file.hashes.digest and load.finished]
        if file.options.reload or not same:
            return False
        if all(load.rank <= same[-1].rank for load in self.loads):
            return True
        versions = self._list_versions(file)
        return same[-1] not in versions or versions[-1].rank == same[-1].rank

    def list_replaced(self, file: Input, reading: Reading, revision: Revision) -> list[Load]:
        """Return the loads of the same content, and of what the file held before it grew.

        Args:
            file: The file.
            reading: What it holds.
            revision: Reads the stored loads' rows.
        """
        versions = self._list_versions(file)
        return [
            load
            for load in self.loads
            if load.content == file.hashes.content
            or (load in versions and not load.is_format_1 and _has_grown(load, revision, file, reading))
        ]

    def take_over_from_format_1(self, file: Input, reading: Reading, revision: Revision) -> None:
        """Keep a file that version 0.1 loaded from counting twice. Its load can't be taken back on its own."""
        versions = self._list_versions(file)
        for place, load in enumerate(revision.loads):
            is_same = load.digest == file.hashes.digest or any(load.number == each.number for each in versions)
            if load.is_format_1 and is_same:
                revision.loads[place] = replace(load, finished=True)
                rows = revision.read_rows([load.rows])[load.rows]
                as_given = restore_handles(rows.interactions, ENDS)
                remaining = subtract_rows(as_given, _select_untimed(reading.rows), INTERACTED)
                revision.rewrite(load.rows, rows.with_tables({INTERACTED: remaining}))
                return

    def _list_versions(self, file: Input) -> list[Load]:
        return self.list_at(file.name) if file.path and self.loads else []


def _is_at(load: Load, absolute: str, relative: str) -> bool:
    if load.is_format_1:
        return Path(load.file).resolve().is_relative_to(absolute)
    if load.path is None:
        return False
    if f"{load.path}{os.sep}".startswith(f"{absolute}{os.sep}"):
        return True
    # A project's folder may have been moved as a whole.
    return f"{load.relative_path}{os.sep}".startswith(f"{relative}{os.sep}") and not Path(load.path).exists()


def _has_grown(load: Load, revision: Revision, file: Input, reading: Reading) -> bool:
    """Say whether a file starts with the bytes that were loaded, or still has all their interactions without a time."""
    assert file.source and load.size is not None and load.content
    if file.source.size > load.size and load.content.startswith(file.source.hash_start(load.size)):
        return True
    # A workbook or a compressed file changes throughout when it grows. Only these rows would then count twice.
    if _select_untimed(reading.rows).is_empty():
        return False
    rows = revision.read_rows([load.rows])[load.rows]
    is_edge_list = _select_untimed(rows).height > 0 and not (rows.tweets.height or rows.petitions.height)
    return is_edge_list and subtract_rows(rows.interactions, reading.rows.interactions, INTERACTED).is_empty()


def _select_untimed(rows: Dataset) -> pl.DataFrame:
    return rows.interactions.filter(pl.col("at").is_null())
