"""Small files in the workspace about one database: the version of its data, and the journals of unfinished writes.

`query` reads these, so this module imports nothing heavy.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

from groundswell.graph.files import write_text
from groundswell.graph.workspace import Workspace

JOURNALS = "journals"


class NotedVersions(NamedTuple):
    """The fingerprint that the data had when the database reported a version."""

    database: str
    data: str


class Notes:
    """The notes on the local database, or on the one at `uri`."""

    def __init__(self, workspace: Workspace, uri: str | None) -> None:
        self._workspace = workspace
        self._place = hashlib.sha256(uri.encode()).hexdigest()[:16] if uri else "local"
        self._versions = workspace.path / "records" / f"data-version-{self._place}"

    def read_versions(self) -> NotedVersions | None:
        """Return what was last noted. It saves reading the graph to tell whether a result is out of date."""
        try:
            return NotedVersions(*self._versions.read_text().splitlines())
        except FileNotFoundError:
            return None

    def write_versions(self, versions: NotedVersions) -> None:
        """Note the versions."""
        if versions != self.read_versions():
            self._workspace.folder("records")
            write_text(self._versions, "\n".join(versions))

    def drop_versions(self) -> None:
        """Forget the versions, before a write that may change the data."""
        self._versions.unlink(missing_ok=True)

    def locate_journal(self, name: str) -> Path:
        """Return the folder for the journal with this name."""
        return self._workspace.folder(JOURNALS) / f"{self._place}-{name}"

    def list_journals(self) -> list[Path]:
        """Return the journals that commands have left behind."""
        return sorted((self._workspace.path / JOURNALS).glob(f"{self._place}-*"))
