"""What an open `Groundswell` holds: the workspace, and the database and store, each made when first needed."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from groundswell.analyses.registry import LAYERS
from groundswell.graph.errors import UsageError
from groundswell.graph.neo.notes import Notes
from groundswell.graph.workspace import Workspace
lazy from groundswell.graph.database import Database
lazy from groundswell.graph.neo.store import Neo4jStore
lazy from groundswell.graph.store import MemoryStore

if TYPE_CHECKING:
    from groundswell.graph.store import Store


class Session:
    """A workspace and its graph.

    Args:
        workspace: The workspace.
        uri: The address of a Neo4j of the user's own, or None for the workspace's.
        no_db: Whether to keep everything in memory.
    """

    def __init__(self, workspace: Workspace, uri: str | None, no_db: bool) -> None:
        self.workspace = workspace
        self.uri = uri
        self.no_db = no_db
        self.notes = Notes(workspace, uri)
        # The models in use, by the name of their analysis, so that scoring a draft reads no file.
        self.models: dict[str, Any] = {}

    @cached_property
    def database(self) -> Database:
        """The database, which starts when it is first connected to."""
        if self.no_db:
            raise UsageError("This needs the database: leave out --no-db.")
        return Database(self.workspace, self.uri)

    @cached_property
    def neo4j_store(self) -> Neo4jStore:
        """The store in the database."""
        return Neo4jStore(self.database, LAYERS)

    @cached_property
    def store(self) -> Store:
        """The store in use: that in the database, or with `no_db` one in memory."""
        return MemoryStore() if self.no_db else self.neo4j_store

    @property
    def place(self) -> str:
        """Where the graph is, without any login."""
        return self.uri.rpartition("@")[2] if self.uri else str(self.workspace.path)

    def delete_derived_files(self) -> None:
        """Delete what the workspace derived from the graph."""
        self.workspace.delete_derived_files()
        self.notes.drop_versions()
        self.models.clear()

    def keep_server_for(self, seconds: float) -> bool:
        """Keep the local server running for a while, if it was used. Return whether it would else have stopped."""
        server = self.database.server if "database" in vars(self) else None
        return server is not None and server.keep_idle_for(seconds)

    def close(self) -> None:
        """Let go of the database."""
        if "database" in vars(self):
            self.database.close()
