"""The Neo4j in use: the workspace's own, started when first needed, or one that the user names."""

import threading
from contextlib import nullcontext
from typing import TYPE_CHECKING

from groundswell.graph.errors import DatabaseError, UsageError
from groundswell.graph.local.server import DATABASE, USERNAME, LocalServer, bolt_uri
from groundswell.graph.local.warmup import install
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace

if TYPE_CHECKING:
    from groundswell.graph.neo.connection import Connection


class Database:
    def __init__(self, workspace: Workspace, uri: str | None) -> None:
        self.workspace = workspace
        self.uri = uri
        self.server = None if uri else LocalServer(workspace)
        self._connection: Connection | None = None
        self._connecting = threading.Lock()

    def is_uninitialised(self) -> bool:
        """Whether this is a local database that has never held anything, which takes no server to know."""
        return self.server is not None and self._connection is None and not self.server.exists

    def launch(self) -> None:
        """Begin starting the local server, so that it comes up while other work is done."""
        if self.server:
            install()
            self.server.launch()

    def connect(self) -> "Connection":
        """The open connection. A local server that has stopped meanwhile is started again."""
        with self._connecting:
            if self._connection and self.server:
                running = self.server.process.find()
                if running is None or bolt_uri(running) != self._connection.address.uri:
                    self.disconnect()
            if self._connection is None:
                self._connection = self._open()
            return self._connection

    def _open(self) -> "Connection":
        self.launch()
        # The driver takes a third of a second to import, which the server needs anyway.
        from groundswell.graph.neo.connection import Address, Connection
        from groundswell.graph.neo.meta import read_meta

        if self.server is None:
            connection = Connection(Address.remote(self.uri or ""))
        else:
            with stage("start", "Starting Neo4j") if self.server.is_starting() else nullcontext():
                running = self.server.start()
            connection = Connection(Address(bolt_uri(running), USERNAME, self.server.password, DATABASE))
        try:
            read_meta(connection)
        except DatabaseError:
            connection.close()
            raise
        return connection

    def local(self, action: str) -> LocalServer:
        if self.server is None:
            raise UsageError(f"{action} works on the workspace's own Neo4j. Unset NEO4J_URI and leave out --uri.")
        return self.server

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def close(self) -> None:
        self.disconnect()
        if self.server:
            self.server.release()
