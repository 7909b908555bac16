"""The Neo4j in use: the workspace's own, started when first needed, or one that the user names."""

import sys
import threading
from contextlib import nullcontext, suppress

from groundswell.graph.errors import DatabaseError, UsageError
from groundswell.graph.local.server import DATABASE, USERNAME, LocalServer, bolt_uri
from groundswell.graph.local.warmup import Installation, is_installed
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace
lazy from groundswell.graph.neo.connection import Address, Connection
lazy from groundswell.graph.neo.meta import read_meta


class Database:
    """A Neo4j database, with one connection that is opened when first needed.

    Args:
        workspace: The workspace, which holds the local server's files.
        uri: The address of the user's own server, or None for the local one.

    Attributes:
        server: The local server, or None if there is a `uri`.
    """

    def __init__(self, workspace: Workspace, uri: str | None) -> None:
        self.workspace = workspace
        self.uri = uri
        self.server = None if uri else LocalServer(workspace)
        self._connection: Connection | None = None
        self._installation = Installation()
        self._connect_lock = threading.Lock()

    def is_uninitialised(self) -> bool:
        """Return whether this is a local database that has never held anything. No server is started."""
        return self.server is not None and self._connection is None and not self.server.exists

    def prepare(self, *, is_needed_soon: bool) -> None:
        """Begin what the local server needs, so that it is done beside other work. This never waits for a download.

        Args:
            is_needed_soon: Whether to start the server too, if Neo4j is installed.
        """
        if self.server and is_needed_soon and is_installed():
            self.launch()
        elif self.server:
            self._installation.begin()

    def launch(self) -> None:
        """Begin starting the local server, after downloading it if need be."""
        if self.server:
            self._installation.begin()
            self.server.launch()

    def connect(self) -> Connection:
        """Return the open connection, or open one. A local server that has stopped is started again."""
        with self._connect_lock:
            if self._connection and self.server:
                running = self.server.process.find()
                if running is None or bolt_uri(running) != self._connection.address.uri:
                    self.disconnect()
            if self._connection is None:
                self._connection = self._open()
            return self._connection

    def _open(self) -> Connection:
        self.launch()
        # The driver takes a third of a second to import, so it is imported while the server starts.
        if self.server is None:
            connection = Connection(Address.remote(self.uri or ""))
        else:
            with stage("start", "Starting Neo4j") if self.server.is_starting() else nullcontext():
                running = self.server.start()
            connection = Connection(Address(bolt_uri(running), USERNAME, self.server.password, DATABASE), is_local=True)
        try:
            # This refuses a graph in a newer format.
            read_meta(connection)
        except DatabaseError:
            connection.close()
            raise
        return connection

    def local(self, action: str) -> LocalServer:
        """Return the local server, for an action that cannot work on any other.

        Args:
            action: The subject of the error's sentence, such as "A rebuild".

        Raises:
            UsageError: The database is on the user's own server.
        """
        if self.server is None:
            raise UsageError(f"{action} works on the workspace's own Neo4j. Unset NEO4J_URI and leave out --uri.")
        return self.server

    def disconnect(self) -> None:
        """Close the connection, if there is one, and leave the server as it is."""
        if self._connection:
            self._connection.close()
            self._connection = None

    def close(self) -> None:
        """Close the connection, and give up this process's use of the local server."""
        if self.server and self._connection and self.server.process.find():
            with suppress(DatabaseError):
                self.server.note_last_version(self._connection.version)
        self.disconnect()
        if self.server:
            self.server.release()
        # An error or an interruption must not keep the user waiting.
        if sys.exception() is None:
            self._installation.finish()
        else:
            self._installation.cancel()
