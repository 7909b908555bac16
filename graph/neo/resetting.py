"""Taking out of a database what Groundswell put there, and nothing else."""

from collections.abc import Sequence

from groundswell.graph.neo import journal, lock
from groundswell.graph.neo.files import delete_files_except
from groundswell.graph.neo.indexes import drop_index, drop_indexes, ensure_key_indexes
from groundswell.graph.neo.meta import META
from groundswell.graph.neo.read import count_nodes
from groundswell.graph.neo.store import Neo4jStore
from groundswell.graph.revision import Revision
from groundswell.graph.schema import Layer


def remove_ours(store: Neo4jStore, layers: Sequence[Layer]) -> int:
    """Take back every load, and delete all results, indexes and records. What a user added stays.

    Args:
        store: The store.
        layers: What each analysis stores.

    Returns:
        How many nodes were deleted.
    """
    with store.locked():
        connection = store.connect()
        count_before = count_nodes(connection)
        ensure_key_indexes(connection)
        journal.remove_results(connection, layers)
        if loads := store.read_loads():
            revision = Revision(store)
            revision.drop(loads)
            store.write_update(revision.plan())
        delete_files_except(connection, [])
        drop_indexes(connection)
        connection.write(f"MATCH (m:{META}) DETACH DELETE m")
        removed = count_before - count_nodes(connection)
    drop_index(connection, lock.CONSTRAINT)
    return removed
