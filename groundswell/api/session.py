"""What an open `Groundswell` holds: the workspace, and the database and store, each made when first needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundswell.graph.errors import UsageError
from groundswell.graph.progress import log
from groundswell.graph.workspace import Workspace

if TYPE_CHECKING:
    from groundswell.graph.database import Database
    from groundswell.graph.store import Store


class Session:
    def __init__(self, workspace: Workspace, uri: str | None, no_db: bool) -> None:
        self.workspace = workspace
        self.uri = uri
        self.no_db = no_db
        # Models in use, so that scoring a draft reads no file.
        self.models: dict[str, Any] = {}

    @cached_property
    def database(self) -> "Database":
        from groundswell.graph.database import Database

        if self.no_db:
            raise UsageError("This needs the database: leave out --no-db.")
        return Database(self.workspace, self.uri)

    @cached_property
    def store(self) -> "Store":
        if self.no_db:
            from groundswell.graph.store import Store

            return Store()
        from groundswell.graph.neo.store import Neo4jStore

        return Neo4jStore(self.database)

    @property
    def place(self) -> str:
        """Where the graph is, without any login."""
        return self.uri.rpartition("@")[2] if self.uri else str(self.workspace.path)

    def drop_copies(self) -> None:
        """Delete what the workspace derived from the graph."""
        self.workspace.empty("cache", "models", "rejects")
        self.models.clear()

    @property
    def forgetting_marker(self) -> Path:
        return self.workspace.path / "records" / "forgetting"

    def expect_forgetting(self) -> None:
        """If this command is killed from here on, the next one erases those who are on the list."""
        self.workspace.folder("records")
        self.forgetting_marker.touch()

    def finish_forgetting(self) -> None:
        """Nothing may read the graph while a `forget` that was killed is unfinished."""
        if not self.no_db and self.forgetting_marker.exists():
            from groundswell.api.forgetting import forget_again

            log.warning("Finishing a `forget` that was cut short")
            forget_again(self)

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()
