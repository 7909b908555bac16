"""Keeping the graph, the loads' rows and computed tables in the workspace's cache. Without it, commands are slower."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from groundswell.graph import model
from groundswell.graph.checksum import Checksum
from groundswell.graph.dtypes import DTYPES, TYPE_NAMES
from groundswell.graph.files import write_atomically
from groundswell.graph.indexed.graph import IndexedGraph, Schemas
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.indexed.segment import Segment
from groundswell.graph.mapped import UNREADABLE
from groundswell.graph.records import ResultRecord
from groundswell.graph.schema import ColumnType
from groundswell.graph.workspace import Workspace

# Files with other columns than the model's, or with hashes from another version of polars, are never read.
_LAYOUT = repr([pl.__version__, *((table.table, table.schema) for table in model.TABLES)])
_LISTING = "listing.json"


class _Listing(msgspec.Struct):
    """What a folder of segments holds. `segments` has the names of the tables in each subfolder, the oldest first."""

    layout: str
    segments: dict[str, list[str]]
    columns: dict[str, dict[str, ColumnType]]
    details: Any


def read_graph(workspace: Workspace, version: str) -> tuple[IndexedGraph, Any] | None:
    """Return what `write_graph` was given for a version of the database, or None if there is no readable copy."""
    with suppress(*UNREADABLE, msgspec.DecodeError):
        segments, schemas, details = _read_segments(workspace, "graph")
        if details["version"] == version:
            checksums = dict(zip(model.TABLES, msgspec.convert(details["checksums"], list[Checksum]), strict=True))
            return IndexedGraph(segments, schemas, checksums), details["facts"]
    return None


def write_graph(workspace: Workspace, version: str, graph: IndexedGraph, facts: Any) -> None:
    """Replace the copy of the graph. Only new segments are written.

    Args:
        workspace: The workspace.
        version: The version of the database that it matches.
        graph: The data.
        facts: What else is known of that version, which comes back as JSON values.
    """
    details = {"version": version, "checksums": list(graph.checksums.values()), "facts": facts}
    _write_segments(workspace, "graph", graph.segments, graph.schemas, details)


def read_computed(workspace: Workspace, record: ResultRecord) -> dict[str, pl.DataFrame] | None:
    """Return all the tables that were computed for a stored result, or None if they are not kept here."""
    with suppress(*UNREADABLE, msgspec.DecodeError):
        segments, _, details = _read_segments(workspace, f"result {record.name}")
        if details == _identify(record):
            return segments[0].tables
    return None


def write_computed(workspace: Workspace, record: ResultRecord, tables: dict[str, pl.DataFrame]) -> None:
    """Keep all the tables that were computed for a result, in the place of those of its analysis's earlier one."""
    _write_segments(workspace, f"result {record.name}", [Segment(tables)], {}, _identify(record))


def read_rows(workspace: Workspace) -> IndexedRows:
    """Return the loads' rows that are kept. Rows never change under one name, so they are never out of date."""
    with suppress(*UNREADABLE, msgspec.DecodeError):
        return IndexedRows(*_read_segments(workspace, "rows"))
    return IndexedRows([], {}, {})


def write_rows(workspace: Workspace, rows: IndexedRows) -> None:
    """Replace the rows that are kept. Only new segments are written."""
    _write_segments(workspace, "rows", rows.segments, rows.schemas, rows.numbers)


def _identify(record: ResultRecord) -> str:
    return f"{record.version} {record.computed_at}"


def _read_segments(workspace: Workspace, name: str) -> tuple[list[Segment], Schemas, Any]:
    folder = workspace.path / "cache" / name
    listing = msgspec.json.decode((folder / _LISTING).read_bytes(), type=_Listing)
    if listing.layout != _LAYOUT:
        raise FileNotFoundError
    schemas: Schemas = {
        table: {column: DTYPES[kind] for column, kind in listing.columns[table.table].items()}
        for table in model.TABLES
        if table.table in listing.columns
    }
    segments = [Segment.open(folder / subfolder, tables) for subfolder, tables in listing.segments.items()]
    return segments, schemas, listing.details


def _write_segments(workspace: Workspace, name: str, segments: list[Segment], schemas: Schemas, details: Any) -> None:
    folder = workspace.folder("cache") / name
    columns = {
        table.table: {column: TYPE_NAMES[dtype] for column, dtype in schema.items()}
        for table, schema in schemas.items()
    }
    try:
        folder.mkdir(exist_ok=True)
        tables = {_ensure_saved(segment, folder): list(segment.tables) for segment in segments}
        with write_atomically(folder / _LISTING) as scratch:
            scratch.write_bytes(msgspec.json.encode(_Listing(_LAYOUT, tables, columns, details)))
        unused = [path for path in folder.iterdir() if path.is_dir() and path.name not in tables]
    except OSError, pl.exceptions.PolarsError:
        unused = [folder]
    for path in unused:
        shutil.rmtree(path, ignore_errors=True)


def _ensure_saved(segment: Segment, folder: Path) -> str:
    """Save a segment in a subfolder, unless it is in one, and return that one's name."""
    if not segment.is_saved:
        segment.save(folder / secrets.token_hex(8))
    assert segment.folder
    return segment.folder.name
