"""A first large load, which waits in the workspace while it is analysed, and is then imported with its results."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import msgspec
import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TIME
from groundswell.graph.files import write_atomically
from groundswell.graph.keys import KeyIndex
from groundswell.graph.mapped import map_bytes, spill_rows
from groundswell.graph.neo import load_records
from groundswell.graph.neo.files import FILE, tabulate_files
from groundswell.graph.neo.journal import encode_attachments
from groundswell.graph.neo.meta import FORMAT_VERSION, META
from groundswell.graph.neo.notes import Notes
from groundswell.graph.neo.read import MARK
from groundswell.graph.neo.result_records import RESULT, encode_record
from groundswell.graph.neo.results import Written, list_marks
from groundswell.graph.packing import list_filled_tables, make_file_name, write_packed
from groundswell.graph.records import Load
from groundswell.graph.schema import Column, GraphTable, Node
from groundswell.graph.store import MemoryStore
from groundswell.graph.workspace import Workspace

_META = Node("groundswell_meta", META, (Column("format", "integer", "The version of the stored format"),))


class StagedLoads:
    """The files that keep such a load safe until Neo4j has it.

    Args:
        workspace: The workspace.
        notes: Names the file that lists the loads.
    """

    def __init__(self, workspace: Workspace, notes: Notes) -> None:
        self._workspace = workspace
        self._listing = notes.staged_loads

    def __bool__(self) -> bool:
        return self._listing.exists()

    def write(self, loads: list[Load], rows: dict[str, Dataset]) -> None:
        """Keep loads with their rows. They count as staged once all is written."""
        folder = self._workspace.folder(self._listing.parent.name)
        for name, dataset in rows.items():
            with (folder / name).open("wb") as file:
                write_packed(list_filled_tables(dataset), file)
        with write_atomically(self._listing) as scratch:
            scratch.write_bytes(msgspec.json.encode(loads))

    def read_loads(self) -> list[Load]:
        """Return the loads."""
        return msgspec.json.decode(self._listing.read_bytes(), type=list[Load])

    def read_file(self, load: Load) -> memoryview:
        """Return a load's packed rows, mapped from their file."""
        return map_bytes(self._listing.parent / load.rows)

    def clear(self) -> None:
        """Delete all of it."""
        self._listing.unlink(missing_ok=True)
        self._workspace.empty(self._listing.parent.name)


def tabulate_for_import(
    memory: MemoryStore, rows: Mapping[str, bytes | memoryview], meta: dict[str, Any]
) -> dict[GraphTable, pl.DataFrame]:
    """Return every table of the data and the results, with their records and files, for the importer.

    Args:
        memory: The data, its loads and its results.
        rows: The packed rows of the loads, by name.
        meta: The properties of the meta node, beside those of the history.
    """
    graph = memory.read_dataset().tables()
    history, history_files = load_records.encode_history(memory.read_history(), memory.read_graph().schemas)
    files = {**history_files, **rows}
    records = []
    for result in memory.results.values():
        for node, _ in result.layer.properties:
            positions = KeyIndex(result.tables[node][node.key]).find(graph[node][node.key])
            graph[node] = graph[node].hstack(spill_rows(result.tables[node].drop(node.key), positions))
        graph |= {table: result.tables[table] for table in result.layer.tables}
        for table, mark in list_marks(result.layer).items():
            graph[table] = graph[table].with_columns(pl.lit(mark).alias(MARK))
        name = make_file_name()
        files[name] = Written(result.tables).pack()
        records.append(
            {
                "name": result.record.name,
                "record": encode_record(result.record),
                "attachments": encode_attachments(result.attachments),
                "tables": name,
            }
        )
    load_table = pl.DataFrame(list(map(asdict, memory.read_loads())), infer_schema_length=None)
    return graph | {
        _META: pl.DataFrame([meta | history | {"format": FORMAT_VERSION}]),
        load_records.LOAD: load_table.with_columns(pl.col("loaded_at").cast(TIME)),
        RESULT: pl.DataFrame(records, RESULT.schema),
        FILE: tabulate_files(files),
    }
