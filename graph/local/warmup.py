"""Recording, once per user, the classes that Neo4j loads, so that every later start takes half as long."""

import shutil
import tempfile
import threading
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path

from filelock import FileLock

from groundswell.graph.errors import GroundswellError
from groundswell.graph.local.jars import get_cache_folder
from groundswell.graph.local.java import fetch_neo4j_jars, get_class_cache_path
from groundswell.graph.local.server import USERNAME, LocalServer, bolt_uri
from groundswell.graph.progress import log
from groundswell.graph.workspace import Workspace
lazy from groundswell.graph.neo.connection import Address, Connection

_SCRATCH_PREFIX = "recording-"
# Queries like the product's own, which make Neo4j load the classes that those need.
_WARM_UP_QUERIES = (
    "CREATE CONSTRAINT FOR (n:A) REQUIRE n.id IS UNIQUE",
    "CREATE FULLTEXT INDEX words FOR (n:A) ON EACH [n.id]",
    "CALL db.awaitIndexes()",
    "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name",
    "UNWIND range(0, 9) AS i CREATE (n:A {id: toString(i), at: datetime({epochMillis: i})}) RETURN collect(id(n))",
    "UNWIND [0, 1] AS i MATCH (a) WHERE id(a) = i MERGE (b:A {id: '9'}) "
    "CREATE (a)-[:R {x: 0.5}]->(b) SET a += {x: [i]}",
    "MATCH (a:A)-[r:R]->(b) WITH collect(a) AS all "
    "RETURN [x IN all | CASE WHEN x.at IS :: DATE THEN 1 ELSE x.at.year END]",
    "MATCH (a:A {id: '0'}) OPTIONAL MATCH (a)-[*1..2]-(b) RETURN a, count(b) AS n, "
    "COUNT { (a)--() } ORDER BY n LIMIT 5",
    "CALL db.index.fulltext.queryNodes('words', '1') YIELD node DETACH DELETE node",
    "CALL db.info()",
)


class Installation:
    """Downloads Neo4j and records the class cache, beside the first command's own work. A server needs no cache."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()

    def begin(self) -> None:
        """Begin, unless all is done already."""
        if self._thread is None and not is_installed():
            self._thread = threading.Thread(target=copy_context().run, args=[_install, self._cancelled], daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        """Begin no further download. The next command goes on from here."""
        self._cancelled.set()

    def finish(self) -> None:
        """Wait until it has ended, so that the command leaves nothing running."""
        if self._thread and self._thread.is_alive():
            log.info("Preparing Neo4j to start quickly, once")
            self._thread.join()


def is_installed() -> bool:
    """Say whether Neo4j has been downloaded, and its class cache has been tried."""
    return _locate_attempt_marker().exists()


def _locate_attempt_marker() -> Path:
    # On some systems Java can't make the cache. A marker of the attempt keeps it from being repeated at every start.
    return get_class_cache_path().with_suffix(".tried")


def _install(cancelled: threading.Event) -> None:
    # Whatever keeps Neo4j from downloading or starting, the command meets it too, and reports it.
    with suppress(GroundswellError, OSError):
        fetch_neo4j_jars(cancelled)
        with FileLock(get_cache_folder() / "install.lock", blocking=False):
            if not is_installed():
                _record_class_cache()
                _locate_attempt_marker().touch()


def _record_class_cache() -> None:
    """Run the warm-up queries on a temporary server, whose Java writes the cache when it exits."""
    get_class_cache_path().unlink(missing_ok=True)
    # A command that was interrupted may have left its folder.
    for folder in get_cache_folder().glob(f"{_SCRATCH_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(
        prefix=_SCRATCH_PREFIX, dir=get_cache_folder(), ignore_cleanup_errors=True
    ) as scratch:
        recording = Path(scratch, "classes.aot")
        # Java hands this name to a helper process unquoted, so it must not hold the user's path.
        server = LocalServer(Workspace(scratch), [f"-XX:AOTCacheOutput=../{recording.name}"])
        try:
            connection = Connection(Address(bolt_uri(server.start()), USERNAME, server.password))
            for query in _WARM_UP_QUERIES:
                connection.write(query)
            connection.close()
        finally:
            server.release()
        if recording.exists():
            recording.replace(get_class_cache_path())
