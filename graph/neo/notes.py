"""Small files in the workspace about one database. `query` reads these, so this module imports nothing heavy."""

import hashlib
from typing import NamedTuple

from groundswell.graph.files import write_text
from groundswell.graph.workspace import Workspace


class NotedVersions(NamedTuple):
    """The fingerprint that the data had when the database reported a version."""

    database: str
    data: str


class Notes:
    """The notes on the local database, or on the one at `uri`.

    Attributes:
        staged_loads: The file that lists a first large load while it waits for the importer.
        forgetting_marker: A file that exists while people on the list of the forgotten may still be in the graph.
    """

    def __init__(self, workspace: Workspace, uri: str | None) -> None:
        self._workspace = workspace
        place = hashlib.sha256(uri.encode()).hexdigest()[:16] if uri else "local"
        self._versions = workspace.path / "records" / f"data-version-{place}"
        self._erasure = workspace.path / "records" / f"erasure-{place}"
        self.staged_loads = workspace.path / "staged" / f"loads-{place}.json"
        self.forgetting_marker = workspace.path / "records" / "forgetting"

    def mark_forgetting(self) -> None:
        """Make the next command erase the forgotten, unless this one gets to that."""
        self._workspace.folder("records")
        self.forgetting_marker.touch()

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
        """Forget the versions, before the database is replaced by one whose versions may repeat them."""
        self._versions.unlink(missing_ok=True)

    def follow_erasure(self, erasure: str | None) -> None:
        """Delete the workspace's derived files if people have been erased since they were made, from any workspace.

        Args:
            erasure: The value by which the graph names its last erasure.
        """
        if erasure and not (self._erasure.exists() and self._erasure.read_text() == erasure):
            self._workspace.delete_derived_files()
            write_text(self._workspace.folder("records") / self._erasure.name, erasure)
