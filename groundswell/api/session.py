"""What an open `Groundswell` holds: the workspace, and the database and store, each made when first needed."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from groundswell.graph.errors import UsageError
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

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()
