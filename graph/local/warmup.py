"""Recording, once per user, the classes that Neo4j loads, so that every later start takes half as long."""

import tempfile
from pathlib import Path

from filelock import FileLock

from groundswell.graph.local.jars import PINNED, cache_folder, fetch
from groundswell.graph.local.java import NEO4J_VERSION, class_cache
from groundswell.graph.local.server import USERNAME, LocalServer, bolt_uri
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace

_TYPICAL_WORK = (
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


def install() -> None:
    """Fetch Neo4j and prepare its quick start, unless that is done."""
    fetch(PINNED / f"{NEO4J_VERSION}.txt")
    # The marker, not the cache, says that we tried: on a system where Java can't make one, we don't try at every start.
    tried = class_cache().with_suffix(".tried")
    if tried.exists():
        return
    with stage("install", "Preparing Neo4j to start quickly, once"), FileLock(cache_folder() / "install.lock"):
        if not tried.exists():
            _record()
            tried.touch()


def _record() -> None:
    from groundswell.graph.neo.connection import Address, Connection

    class_cache().unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        recording = Path(scratch, "classes.aot")
        # Java hands this name to a helper process unquoted, so it must not hold the user's path.
        server = LocalServer(Workspace(scratch), [f"-XX:AOTCacheOutput=../{recording.name}"])
        try:
            connection = Connection(Address(bolt_uri(server.start()), USERNAME, server.password))
            for query in _TYPICAL_WORK:
                connection.write(query)
            connection.close()
        finally:
            server.release()
        if recording.exists():
            recording.replace(class_cache())
