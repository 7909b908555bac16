"""A connection to Neo4j that turns the driver's failures into messages a user can act on."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from groundswell.graph.errors import DatabaseError, UsageError

SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Address:
    """Where a database is, and how to log in.

    Attributes:
        uri: The server's address, without credentials, so that it can be shown in messages.
        username: The account.
        password: Its password, or None to connect without authentication.
        database: The database's name, or None for the server's default.
    """

    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None = None

    @classmethod
    def remote(cls, uri: str) -> "Address":
        """Return the address of a user's own server.

        Args:
            uri: As the user gave it. Credentials that it lacks come from NEO4J_USERNAME and NEO4J_PASSWORD.

        Raises:
            UsageError: The scheme is not Neo4j's, or part of a password would be left in the address.
        """
        parts = urlsplit(uri)
        # An unescaped /, ? or # in a password moves the rest of it out of the part that is stripped below.
        if "@" in parts.path + parts.query + parts.fragment:
            raise UsageError("The Neo4j address seems to hold a password. Put that in NEO4J_PASSWORD instead.")
        if parts.scheme not in SCHEMES:
            raise UsageError("A Neo4j address starts with bolt://, neo4j:// or neo4j+s://. Check --uri or NEO4J_URI.")
        _, _, host_and_port = parts.netloc.rpartition("@")
        return cls(
            uri=parts._replace(netloc=host_and_port).geturl(),
            username=unquote(parts.username or "") or os.environ.get("NEO4J_USERNAME") or "neo4j",
            password=unquote(parts.password or "") or os.environ.get("NEO4J_PASSWORD"),
            database=os.environ.get("NEO4J_DATABASE") or None,
        )


class Connection:
    """A driver whose sessions each see the writes of the earlier ones. Creating it checks that the server answers.

    Args:
        address: The database.
    """

    def __init__(self, address: Address) -> None:
        self.address = address
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        with self.explained():
            self.driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=10,
                max_transaction_retry_time=10,
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            try:
                self.driver.verify_connectivity()
            except BaseException:
                self.driver.close()
                raise

    def close(self) -> None:
        """Close the driver."""
        self.driver.close()

    def session(self, *, write: bool = False) -> neo4j.Session:
        """Open a session.

        Args:
            write: Whether it may write. If not, the server itself refuses changes.
        """
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        return self.driver.session(
            database=self.address.database, default_access_mode=mode, bookmark_manager=self._bookmarks
        )

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a query in a read transaction, with retries on transient errors, and return its records."""
        with self.explained(), self.session() as session:
            return session.execute_read(lambda tx: list(tx.run(query, parameters)))

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a query in a write transaction, with retries on transient errors, and return its records."""
        with self.explained(), self.session(write=True) as session:
            return session.execute_write(lambda tx: list(tx.run(query, parameters)))

    def version(self) -> str:
        """Return a value that stays equal across reads and changes on any write, a user's own included.

        It is the database's id and creation date, with the bookmark of its last transaction.
        """
        query = "CALL db.info() YIELD id, creationDate RETURN *"
        with self.explained(), self.driver.session(database=self.address.database) as session:
            identity = session.execute_read(lambda tx: list(tx.run(query)))[0]
            bookmarks = sorted(session.last_bookmarks().raw_values)
            return " ".join([*map(str, identity), *bookmarks])

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors within the block into a `DatabaseError` or `UsageError` that says what to check."""
        uri = self.address.uri
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"Neo4j at {uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            raise DatabaseError(f"Neo4j says: {first_line(error.message)}") from error
        except ConfigurationError as error:
            raise UsageError(f"{uri} is not a usable Neo4j address: {first_line(str(error))}") from error
        except DriverError as error:
            raise DatabaseError(
                f"Cannot reach Neo4j at {uri}. Check that it is running and the address is right."
            ) from error


def first_line(message: str | None) -> str:
    """Return the first line of an error's message."""
    return (message or "unknown error").strip().splitlines()[0]


def quoted(name: str) -> str:
    """Return a property name, label or type as a Cypher identifier, whatever characters it has."""
    # Cypher expands \u0060 to a backtick before it parses names.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
