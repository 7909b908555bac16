"""Copying all that a local database holds, a user's own additions included, into fresh files."""

import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from typing import Any

from groundswell.graph.database import Database
from groundswell.graph.local.server import LocalServer
from groundswell.graph.neo.connection import Connection, quoted
from groundswell.graph.neo.files import FILE, PARTS_PER_TRANSACTION
from groundswell.graph.neo.indexes import await_indexes
from groundswell.graph.progress import show_progress

_BATCH_SIZE = 20_000
# These return the statements that create each constraint and index.
_SCHEMA_QUERIES = (
    "SHOW CONSTRAINTS YIELD createStatement",
    "SHOW INDEXES YIELD type, owningConstraint, createStatement "
    "WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement",
)


def rebuild(database: Database) -> None:
    """Replace a local database with a copy of itself, whose files hold no deleted data, and delete its logs.

    The copy takes the place of the store only when it is whole.
    """
    server = database.local("A rebuild")
    source = database.connect()
    with server.spare() as spare:
        with closing(Database(spare.workspace, None)) as copy:
            _copy_database(source, copy.connect())
        swap_stores(database, spare)


def swap_stores(database: Database, spare: LocalServer) -> None:
    """Put a stopped spare server's store in the place of a local database's, and delete the logs of that."""
    server = database.local("A rebuild")
    database.disconnect()
    with server.stopped():
        server.take_store_of(spare)
        shutil.rmtree(server.home / "logs", ignore_errors=True)


def _copy_database(source: Connection, target: Connection) -> None:
    node_ids = source.read(f"MATCH (x:!{FILE.label}) RETURN collect(id(x))")[0].value()
    file_ids = source.read(f"MATCH (x:{FILE.label}) RETURN collect(id(x))")[0].value()
    relationship_ids = source.read("MATCH ()-[x]->() RETURN collect(id(x))")[0].value()
    with show_progress("Copying", len(node_ids) + len(file_ids) + len(relationship_ids)) as advance:
        new_ids = _copy_nodes(source, target, node_ids, _BATCH_SIZE, advance)
        new_ids |= _copy_nodes(source, target, file_ids, PARTS_PER_TRANSACTION, advance)
        _copy_relationships(source, target, relationship_ids, new_ids, advance)
    for query in _SCHEMA_QUERIES:
        for (statement,) in source.read(query):
            target.write(statement)
    await_indexes(target)


def _copy_nodes(
    source: Connection, target: Connection, ids: list[int], batch_size: int, advance: Callable[[int], None]
) -> dict[int, int]:
    """Copy nodes, and return each one's internal id in the target by its id in the source."""
    read_by_labels = (
        "UNWIND $ids AS id MATCH (x) WHERE id(x) = id RETURN labels(x) AS kind, collect(id), collect(properties(x))"
    )
    new_ids: dict[int, int] = {}
    for start in range(0, len(ids), batch_size):
        for labels, old_ids, rows in source.read(read_by_labels, ids=ids[start : start + batch_size]):
            label_text = "".join(f":{quoted(label)}" for label in labels)
            create = f"UNWIND $rows AS row CREATE (x{label_text}) SET x = row RETURN collect(id(x))"
            created_ids = target.write(create, rows=rows)[0].value()
            new_ids.update(zip(old_ids, created_ids, strict=True))
            advance(len(old_ids))
    return new_ids


def _copy_relationships(
    source: Connection, target: Connection, ids: list[int], new_node_ids: dict[int, int], advance: Callable[[int], None]
) -> None:
    read_batch = (
        "UNWIND $ids AS id MATCH (a)-[x]->(b) WHERE id(x) = id RETURN collect([type(x), id(a), id(b), properties(x)])"
    )
    for start in range(0, len(ids), _BATCH_SIZE):
        batch = source.read(read_batch, ids=ids[start : start + _BATCH_SIZE])[0].value()
        rows_by_type: dict[str, list[Any]] = defaultdict(list)
        for type_name, start_id, end_id, properties in batch:
            rows_by_type[type_name].append([new_node_ids[start_id], new_node_ids[end_id], properties])
        for type_name, rows in rows_by_type.items():
            target.write(
                "UNWIND $rows AS row MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[1] "
                f"CREATE (a)-[x:{quoted(type_name)}]->(b) SET x = row[2]",
                rows=rows,
            )
            advance(len(rows))
