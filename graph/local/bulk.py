"""The first large load into the local server, through Neo4j's offline importer."""

import tempfile
from pathlib import Path

import polars as pl

from groundswell.graph.files import explain_full_disk
from groundswell.graph.local.java import run_admin
from groundswell.graph.local.server import DATABASE, LocalServer
from groundswell.graph.neo.batches import with_internal_ids, without_empty_columns
from groundswell.graph.neo.read import INTERNAL, InternalIds, internal_ids_of
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# Below this many nodes and relationships, Bolt is done before the importer and a restart are.
WORTHWHILE_ROWS = 100_000
_ROLES = {INTERNAL: ":ID", "source": ":START_ID", "target": ":END_ID"}


def import_graph(server: LocalServer, graph: dict[GraphTable, pl.DataFrame]) -> InternalIds:
    """Replace the blank database by the tables, and return where their nodes are."""
    internal_ids: InternalIds = {}
    with (
        server.stopped(),
        server.replacing_store(),
        tempfile.TemporaryDirectory(dir=server.scratch) as scratch,
        explain_full_disk(server.workspace.path),
    ):
        inputs, first_id = [], 0
        for node in [table for table in graph if isinstance(table, Node)]:
            # In the order of their keys, nodes are indexed sooner.
            frame = (
                graph[node]
                .sort(node.key)
                .with_columns(pl.int_range(first_id, first_id + pl.len(), dtype=pl.Int64).alias(INTERNAL))
            )
            internal_ids[node] = internal_ids_of(frame, node)
            first_id += frame.height
            inputs += _input(f"--nodes={node.label}", frame, Path(scratch, node.table), [INTERNAL])
        for rel in [table for table in graph if isinstance(table, Relationship)]:
            frame = with_internal_ids(graph[rel], rel, internal_ids).sort(ENDS)
            inputs += _input(f"--relationships={rel.type}", frame, Path(scratch, rel.table), list(rel.ends))
        run_admin(
            server.home,
            *("database", "import", "full", DATABASE, "--overwrite-destination=true", "--id-type=actual"),
            *("--input-type=parquet", "--normalize-types=false"),
            f"--report-file={Path(scratch, 'report')}",
            *inputs,
        )
    return internal_ids


def _input(option: str, frame: pl.DataFrame, path: Path, roles: list[str]) -> list[str]:
    if frame.is_empty():
        return []
    frame = without_empty_columns(frame).rename({role: _ROLES[role] for role in roles})
    # A row group is the unit of work of the importer's threads.
    frame.write_parquet(path, compression="uncompressed", statistics=False, row_group_size=20_000)
    # The importer splits its argument at commas and expands patterns, so it gets no part of the user's path.
    return [f"{option}={path.relative_to(path.parents[2]).as_posix()}"]
