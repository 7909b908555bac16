"""The lock by which commands from different workspaces take turns on one database.

It is a node that is created under a uniqueness constraint and never committed. Neo4j makes a second such creation
wait, and frees the lock when its holder's connection ends, however that happens.
"""

import threading
from contextlib import suppress

from neo4j.exceptions import DriverError, Neo4jError

from groundswell.graph.errors import RefusedError
from groundswell.graph.neo.connection import Connection
from groundswell.graph.progress import log

CONSTRAINT = "groundswell_lock"
_LABEL = "GroundswellLock"
# A server that has just started can take seconds over its first queries.
_QUIET_SECONDS = 5.0


class DatabaseLock:
    """Creating one waits until the lock is free, and takes it.

    Args:
        connection: The database.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        notice = threading.Timer(_QUIET_SECONDS, log.info, ["Waiting for another workspace that is using this graph"])
        notice.start()
        try:
            self._acquire()
            # A reset drops the constraint, and without it the node keeps nobody out.
            while not self._has_constraint():
                self.release()
                self._create_constraint()
                self._acquire()
        finally:
            notice.cancel()

    def check(self) -> None:
        """Raise `DatabaseError` if the lock has been lost, as it is when the server restarts."""
        with self.connection.explained():
            self._transaction.run("RETURN 1").consume()

    def release(self) -> None:
        """Free the lock."""
        with suppress(DriverError, Neo4jError):
            self._session.close()

    def _acquire(self) -> None:
        self.connection.register_names(labels=[_LABEL], keys=["id"])
        self._session = self.connection.session(write=True)
        try:
            with self.connection.explained():
                self._transaction = self._session.begin_transaction(timeout=0)
                self._transaction.run(f"CREATE (:{_LABEL} {{id: 1}})").consume()
        except KeyboardInterrupt:
            # Closing the session would wait for the lock.
            self.connection.close()
            raise

    def _has_constraint(self) -> bool:
        return bool(self.connection.read("SHOW CONSTRAINTS YIELD name WHERE name = $name", name=CONSTRAINT))

    def _create_constraint(self) -> None:
        try:
            self.connection.write(
                f"CREATE CONSTRAINT {CONSTRAINT} IF NOT EXISTS FOR (n:{_LABEL}) REQUIRE n.id IS UNIQUE"
            )
        except RefusedError:
            # Another workspace may have made it at the same moment.
            if not self._has_constraint():
                raise
