"""The first large load into the local server, through Neo4j's offline importer."""

import tempfile
from pathlib import Path

import polars as pl

from groundswell.graph.files import explain_full_disk
from groundswell.graph.local.java import run_admin
from groundswell.graph.local.server import DATABASE, LocalServer
from groundswell.graph.neo.batches import without_empty_columns
from groundswell.graph.neo.read import INTERNAL, InternalIds
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# Below this many nodes and relationships, Bolt is done before the importer and a restart are.
WORTHWHILE_ROWS = 100_000
# The headers by which the importer recognises the columns of ids.
_ID_HEADERS = {INTERNAL: ":ID", "source": ":START_ID", "target": ":END_ID"}


def import_graph(server: LocalServer, graph: dict[GraphTable, pl.DataFrame]) -> None:
    """Replace a blank database with the given tables. The server is stopped while the importer runs.

    Args:
        server: The local server, which no other command may be using.
        graph: The rows of each table of nodes or relationships.
    """
    with (
        server.stopped(),
        server.guard_import(),
        tempfile.TemporaryDirectory(dir=server.scratch) as scratch,
        explain_full_disk(server.workspace.path),
    ):
        input_options = _write_inputs(graph, Path(scratch))
        run_admin(
            server.home,
            *("database", "import", "full", DATABASE),
            "--overwrite-destination=true",
            "--id-type=actual",
            "--input-type=parquet",
            "--normalize-types=false",
            f"--report-file={Path(scratch, 'report')}",
            *input_options,
        )


def _write_inputs(graph: dict[GraphTable, pl.DataFrame], folder: Path) -> list[str]:
    """Number the nodes and write each table as Parquet. Return the importer's options for the files."""
    home = folder.parent.parent  # the importer's working directory
    options = []
    internal_ids: InternalIds = {}

    def write(option: str, frame: pl.DataFrame, file_name: str, id_columns: list[str]) -> None:
        if frame.is_empty():
            return
        path = folder / file_name
        frame = without_empty_columns(frame).rename({column: _ID_HEADERS[column] for column in id_columns})
        # A row group is the unit of work of the importer's threads.
        frame.write_parquet(path, compression="uncompressed", statistics=False, row_group_size=20_000)
        # The importer splits its argument at commas and expands patterns, so it gets no part of the user's path.
        options.append(f"{option}={path.relative_to(home).as_posix()}")

    next_id = 0
    for node in [table for table in graph if isinstance(table, Node)]:
        ids = pl.int_range(next_id, next_id + pl.len(), dtype=pl.Int64).alias(INTERNAL)
        # Nodes are indexed faster if they are in the order of their keys.
        frame = graph[node].sort(node.key).with_columns(ids)
        internal_ids[node] = frame.select(INTERNAL, key=node.key)
        next_id += frame.height
        write(f"--nodes={node.label}", frame, node.table, [INTERNAL])
    for relationship in [table for table in graph if isinstance(table, Relationship)]:
        frame = _replace_keys_with_ids(graph[relationship], relationship, internal_ids).sort(ENDS)
        write(f"--relationships={relationship.type}", frame, relationship.table, list(relationship.ends))
    return options


def _replace_keys_with_ids(frame: pl.DataFrame, relationship: Relationship, internal_ids: InternalIds) -> pl.DataFrame:
    for end, node in relationship.ends.items():
        frame = frame.join(internal_ids[node].rename({"key": end}), on=end)
        frame = frame.with_columns(pl.col(INTERNAL).alias(end)).drop(INTERNAL)
    return frame.select(*ENDS, pl.exclude(ENDS))
