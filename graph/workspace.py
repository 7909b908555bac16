"""The folder that holds a user's local database, models and secrets."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

lazy from filelock import FileLock

from groundswell.graph.errors import GroundswellError, UsageError
from groundswell.graph.files import write_text
from groundswell.graph.progress import log

DEFAULT_WORKSPACE = ".groundswell"
_MARKER, _MARKER_TEXT = ".gitignore", "*\n"
_DERIVED = ("cache", "models", "rejects")


class Workspace:
    """A workspace at `path`, else at $GROUNDSWELL_WORKSPACE, else at `.groundswell`. Folders are made on use."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path or os.environ.get("GROUNDSWELL_WORKSPACE") or DEFAULT_WORKSPACE).expanduser().resolve()

    def folder(self, name: str) -> Path:
        """A folder inside the workspace that only its owner can read and git ignores, made on first use."""
        folder = self.path / name
        if not _is_ours(folder):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            # Another command may have only just made the marker.
            is_empty = all(path.name == _MARKER and not path.stat().st_size for path in folder.iterdir())
            if is_empty:
                with (folder / _MARKER).open("a") as marker:
                    marker.write(_MARKER_TEXT)
            elif not _is_ours(folder):
                raise UsageError(
                    f"{folder} holds files that aren't Groundswell's. Move it, or use another --workspace."
                )
        return folder

    def empty(self, *names: str) -> None:
        """Delete what these folders hold. One that a user made under the same name is left alone."""
        for folder in filter(_is_ours, (self.path / name for name in names)):
            for path in folder.iterdir():
                if path.is_dir():
                    shutil.rmtree(path, ignore_errors=True)
                elif path.name != _MARKER:
                    path.unlink(missing_ok=True)

    def delete_derived_files(self) -> None:
        """Delete what was derived from the graph, and so may hold anything that it has held."""
        self.empty(*_DERIVED)
        for folder in filter(_is_ours, (self.path / name for name in _DERIVED)):
            if any(path.name != _MARKER for path in folder.iterdir()):
                raise GroundswellError(f"Some files in {folder} can't be deleted. Delete them, and run this again.")

    def secret(self, name: str) -> str:
        """A random value, made once and kept."""
        path = self.folder("secrets") / name
        with self._lock("secrets"):
            if not path.exists():
                write_text(path, secrets.token_hex(24), private=True)
        return path.read_text()

    def list_backups(self) -> list[str]:
        """Return the paths of the backups that were made of this workspace."""
        record = self.path / "records" / "backups"
        return record.read_text(encoding="utf-8").splitlines() if record.exists() else []

    def record_backup(self, path: Path) -> None:
        """Add a backup to that list, so that `forget` can name it."""
        write_text(self.folder("records") / "backups", "\n".join([*self.list_backups(), str(path.resolve())]))

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder("locks") / name)

    @cached_property
    def _write_lock(self) -> FileLock:
        return self._lock("write")

    def is_busy(self) -> bool:
        """Say whether another command holds the workspace now."""
        try:
            with self._write_lock.acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other commands from changing the graph meanwhile. The system frees the lock if we are killed."""
        try:
            self._write_lock.acquire(blocking=False)
        except TimeoutError:
            log.info("Waiting for another command that is using %s", self.path)
            self._write_lock.acquire()
        try:
            yield
        finally:
            self._write_lock.release()


def _is_ours(folder: Path) -> bool:
    return (folder / _MARKER).is_file() and set((folder / _MARKER).read_bytes().split()) == {b"*"}
