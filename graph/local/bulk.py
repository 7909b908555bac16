"""The first large load into the local server, through Neo4j's offline importer."""

import tempfile
from math import ceil
from pathlib import Path

import polars as pl

from groundswell.graph.files import explain_full_disk
from groundswell.graph.keys import KeyIndex
from groundswell.graph.local.java import run_admin
from groundswell.graph.local.server import DATABASE, LocalServer
from groundswell.graph.mapped import release_pages
from groundswell.graph.neo.batches import without_empty_columns
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

# Below this many nodes and relationships, Bolt is done before the importer and a restart are.
WORTHWHILE_ROWS = 100_000
# A server that has only just started takes about this many times as long for those.
COLD_SLOWDOWN = 10
# Below this many, Java's optimising compiler takes more time than it saves.
_ROWS_WORTH_OPTIMISING = 400_000
# The headers by which the importer recognises the columns of ids.
_ID_HEADERS = {"source": ":START_ID", "target": ":END_ID"}
_BYTES_PER_FILE = 48 << 20
_BYTES_PER_ID = 16
# The importer's objects are short-lived and it reads pages in order, so more memory only takes longer to fill.
_JAVA_OPTIONS = ("-Xmn256m",)
_IMPORT_SETTINGS = "server.memory.pagecache.size=128m\n"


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
        is_small = sum(frame.height for frame in graph.values()) < _ROWS_WORTH_OPTIMISING
        settings = Path(scratch, "import.conf")
        settings.write_text(_IMPORT_SETTINGS)
        run_admin(
            server.home,
            *("database", "import", "full", DATABASE),
            "--overwrite-destination=true",
            "--id-type=actual",
            "--input-type=parquet",
            "--normalize-types=false",
            f"--report-file={Path(scratch, 'report')}",
            f"--additional-config={settings}",
            *input_options,
            java_options=[*_JAVA_OPTIONS, "-XX:TieredStopAtLevel=1"] if is_small else _JAVA_OPTIONS,
        )


def _write_inputs(graph: dict[GraphTable, pl.DataFrame], folder: Path) -> list[str]:
    """Number the nodes and write each table as Parquet. Return the importer's options for the files."""
    options = []
    first_ids = {}
    indexes = {}
    next_id = 0
    for node in [table for table in graph if isinstance(table, Node)]:
        frame = without_empty_columns(graph[node])
        # Nodes are indexed faster if they are in the order of their keys.
        order = frame[node.key].arg_sort()
        first_ids[node] = next_id
        indexes[node] = KeyIndex(frame[node.key].gather(order))
        ids = pl.int_range(next_id, next_id + frame.height, dtype=pl.Int64, eager=True).to_frame(":ID")
        options += _write_table(f"--nodes={node.label}", ids, frame, order, folder / node.table)
        next_id += frame.height
    for rel in [table for table in graph if isinstance(table, Relationship)]:
        frame = graph[rel]
        ends = pl.DataFrame([indexes[node].find(frame[end]) for end, node in rel.ends.items()])
        ends = ends.with_row_index().drop_nulls().sort(ENDS)
        ids = ends.select(
            (pl.col(end).cast(pl.Int64) + first_ids[node]).alias(_ID_HEADERS[end]) for end, node in rel.ends.items()
        )
        properties = without_empty_columns(frame.drop(ENDS))
        options += _write_table(f"--relationships={rel.type}", ids, properties, ends["index"], folder / rel.table)
    return options


def _write_table(option: str, ids: pl.DataFrame, values: pl.DataFrame, order: pl.Series, stem: Path) -> list[str]:
    """Write some ids, each with the row of the values that `order` gives, a file at a time. Return their options."""
    home = stem.parent.parent.parent  # the importer's working directory
    bytes_per_row = _BYTES_PER_ID + values.estimated_size() / max(values.height, 1)
    rows_per_file = ceil(_BYTES_PER_FILE / bytes_per_row)
    options = []
    for start in range(0, ids.height, rows_per_file):
        rows = order.slice(start, rows_per_file)
        frame = ids.slice(start, rows_per_file).hstack([_gather(column, rows) for column in values])
        path = stem.with_suffix(f".{start}")
        # A row group is the unit of work of the importer's threads.
        frame.write_parquet(path, compression="uncompressed", statistics=False, row_group_size=20_000)
        release_pages()
        # The importer splits its argument at commas and expands patterns, so it gets no part of the user's path.
        options.append(f"{option}={path.relative_to(home).as_posix()}")
    return options


def _gather(column: pl.Series, rows: pl.Series) -> pl.Series:
    gathered = column.gather(rows)
    release_pages()
    return gathered
