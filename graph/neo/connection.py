"""A connection to Neo4j that turns the driver's failures into messages a user can act on."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from groundswell.graph.errors import DatabaseError, RefusedError, UsageError

SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
# The procedure that registers each kind of name, by what `db.stats.retrieve` calls it.
_NAME_PROCEDURES = {
    "labels": "db.createLabel",
    "relationshipTypes": "db.createRelationshipType",
    "propertyKeys": "db.createProperty",
}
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
    def remote(cls, uri: str) -> Address:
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
        is_local: Whether it is our own server, of which we know how it numbers transactions.

    Attributes:
        commits: On our own server, how many transactions `write` and `register_names` have committed.
    """

    def __init__(self, address: Address, *, is_local: bool = False) -> None:
        self.address = address
        self.is_local = is_local
        self.commits = 0
        self._commits_lock = threading.Lock()
        self._registered: dict[str, set[str]] = {kind: set() for kind in _NAME_PROCEDURES}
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
        return self.write_together([query], **parameters)

    def write_together(self, queries: list[str], /, **parameters: Any) -> list[neo4j.Record]:
        """Do as `write` does, for several queries in one transaction."""

        def run(transaction: neo4j.ManagedTransaction) -> tuple[list[neo4j.Record], list[neo4j.SummaryCounters]]:
            records: list[neo4j.Record] = []
            counters = []
            for query in queries:
                result = transaction.run(query, parameters)
                records += result
                counters.append(result.consume().counters)
            return records, counters

        with self.explained(), self.session(write=True) as session:
            records, counters = session.execute_write(run)
        if any(each.contains_updates for each in counters):
            with self._commits_lock:
                # The index behind each constraint is made in a transaction of its own.
                self.commits += 1 + sum(each.constraints_added for each in counters)
        return records

    def register_names(
        self, *, labels: Iterable[str] = (), types: Iterable[str] = (), keys: Iterable[str] = ()
    ) -> None:
        """Make our own server learn the names that a write will use, so that `commits` counts that too.

        Args:
            labels: Labels of nodes.
            types: Types of relationships.
            keys: Names of properties.
        """
        wanted = dict(zip(_NAME_PROCEDURES, map(set, (labels, types, keys)), strict=True))
        if not self.is_local or all(names <= self._registered[kind] for kind, names in wanted.items()):
            return
        known = self.read("CALL db.stats.retrieve('TOKENS') YIELD data RETURN data")[0].value()
        for kind, procedure in _NAME_PROCEDURES.items():
            self._registered[kind] = set(known[kind]) | wanted[kind]
            if missing := sorted(wanted[kind] - set(known[kind])):
                self.write(f"UNWIND $names AS name CALL {procedure}(name)", names=missing)
                with self._commits_lock:
                    self.commits += len(missing)

    def version(self) -> str:
        """Return a value that stays equal across reads and changes on any write, a user's own included.

        It is the database's id and creation date, with the bookmark of its last transaction.
        """
        query = "CALL db.info() YIELD id, creationDate RETURN *"
        with self.explained(), self.driver.session(database=self.address.database) as session:
            # In a cluster only the leader is sure to have every write, and a write transaction goes to it.
            identity = session.execute_write(lambda tx: list(tx.run(query)))[0]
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
            raise RefusedError(f"Neo4j says: {first_line(error.message)}") from error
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
