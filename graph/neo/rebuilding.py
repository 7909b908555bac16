"""Copying all that a local database holds, a user's own additions included, into fresh files."""

import shutil
from collections import defaultdict
from contextlib import closing
from typing import Any

from groundswell.graph.database import Database
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.progress import show_progress

_BATCH = 20_000
_SCHEMA = (
    "SHOW CONSTRAINTS YIELD createStatement",
    "SHOW INDEXES YIELD type, owningConstraint, createStatement "
    "WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement",
)


def rebuild(database: Database) -> None:
    """The copy takes the place of the store only when it is whole."""
    server, source = database.local("A rebuild"), database.connect()
    with server.spare() as spare:
        with closing(Database(spare.workspace, None)) as copy:
            _copy(source, copy.connect())
        database.disconnect()
        with server.stopped():
            server.take_store_of(spare)
            shutil.rmtree(server.home / "logs", ignore_errors=True)


def _copy(source: Connection, target: Connection) -> None:
    nodes, relationships = (
        source.read(f"MATCH {pattern} RETURN collect(id(x))")[0][0] for pattern in ("(x)", "()-[x]->()")
    )
    moved: dict[int, int] = {}
    with show_progress("Copying", len(nodes) + len(relationships)) as advance:
        for start in range(0, len(nodes), _BATCH):
            query = (
                "UNWIND $ids AS id MATCH (x) WHERE id(x) = id "
                "RETURN labels(x) AS kind, collect(id), collect(properties(x))"
            )
            for labels, ids, rows in source.read(query, ids=nodes[start : start + _BATCH]):
                create = (
                    f"UNWIND $rows AS row CREATE (x{''.join(':' + quoted(label) for label in labels)}) SET x = row "
                    "RETURN collect(id(x))"
                )
                moved.update(zip(ids, target.write(create, rows=rows)[0][0], strict=True))
                advance(len(ids))
        for start in range(0, len(relationships), _BATCH):
            query = (
                "UNWIND $ids AS id MATCH (a)-[x]->(b) WHERE id(x) = id "
                "RETURN collect([type(x), id(a), id(b), properties(x)])"
            )
            by_type: dict[str, list[Any]] = defaultdict(list)
            for kind, one, other, properties in source.read(query, ids=relationships[start : start + _BATCH])[0][0]:
                by_type[kind].append([moved[one], moved[other], properties])
            for kind, rows in by_type.items():
                target.write(
                    "UNWIND $rows AS row MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[1] "
                    f"CREATE (a)-[x:{quoted(kind)}]->(b) SET x = row[2]",
                    rows=rows,
                )
                advance(len(rows))
    for listing in _SCHEMA:
        for (statement,) in source.read(listing):
            target.write(statement)
    target.read("CALL db.awaitIndexes(86400)")
