"""Writing a patch to the graph. It adds before it removes, and writing it again finishes one that was cut short."""

from collections.abc import Sequence

from groundswell.graph.changes import Patch
from groundswell.graph.neo import journal, nodes
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.properties import update_nodes
from groundswell.graph.neo.relationships import write_relationships
from groundswell.graph.progress import log
from groundswell.graph.schema import Layer


def write_patch(connection: Connection, patch: Patch, layers: Sequence[Layer], *, resumes: bool, erases: bool) -> bool:
    """Change the loaded data.

    Args:
        connection: The database.
        patch: The change.
        layers: What each analysis stores, which goes with a node that is removed.
        resumes: Whether part of the patch may have been written already.
        erases: Whether what is removed goes together with anything that a user added to it.

    Returns:
        False if something stayed for the sake of what a user added, so that the graph isn't just as the patch says.
    """
    create = nodes.create_missing_nodes if resumes else nodes.create_nodes
    for node, change in patch.nodes.items():
        update_nodes(connection, change, {})
        create(connection, node, change.new)
    is_exact = True
    for each in patch.relationships.values():
        is_exact &= write_relationships(connection, each, {}, patch.successors, resumes=resumes, erases=erases)

    removed = {node: change.removed for node, change in patch.nodes.items() if change.removed.height}
    journal.detach_results(connection, layers, {node: rows[node.key] for node, rows in removed.items()})
    for node, rows in removed.items():
        if node in patch.successors:
            successors = patch.successors[node].join(rows, left_on="old", right_on=node.key, how="semi")
            nodes.move_additions(connection, node, successors, rows.columns)
        if erases:
            nodes.erase_nodes(connection, node, rows[node.key])
        else:
            is_exact &= nodes.delete_nodes(connection, node, rows, {})
    if not is_exact:
        log.info("Some nodes or relationships that no load has any more stay, because you have added to them.")
    return is_exact
