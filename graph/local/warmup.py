"""Recording, once per user, the classes that Neo4j loads, so that every later start takes half as long."""

import tempfile
from pathlib import Path

from filelock import FileLock

from groundswell.graph.local.jars import get_cache_folder
from groundswell.graph.local.java import fetch_neo4j_jars, get_class_cache_path
from groundswell.graph.local.server import USERNAME, LocalServer, bolt_uri
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace
lazy from groundswell.graph.neo.connection import Address, Connection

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


def install() -> None:
    """Download Neo4j and record the class cache that speeds up its start, unless both are done already."""
    fetch_neo4j_jars()
    # On some systems Java can't make the cache. A marker of the attempt keeps it from being repeated at every start.
    attempt_marker = get_class_cache_path().with_suffix(".tried")
    if attempt_marker.exists():
        return
    with stage("install", "Preparing Neo4j to start quickly, once"), FileLock(get_cache_folder() / "install.lock"):
        if not attempt_marker.exists():
            _record_class_cache()
            attempt_marker.touch()


def _record_class_cache() -> None:
    """Run the warm-up queries on a temporary server, whose Java writes the cache when it exits."""
    get_class_cache_path().unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=get_cache_folder()) as scratch:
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
