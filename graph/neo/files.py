"""Files that are kept in the database: the rows of loads, the tables of results, and a patch while it is written.

There they are shared by all workspaces, and are part of any backup. A file is a series of nodes that hold base64 text,
since Neo4j's importer can't write bytes.
"""

import base64
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

lazy import polars as pl

from groundswell.graph.neo.connection import Connection
from groundswell.graph.schema import Column, Node
lazy from groundswell.graph.mapped import spill_columns

FILE = Node(
    "groundswell_files",
    "GroundswellFile",
    (
        Column("file", "text", "The file's name"),
        Column("part", "integer", "The place of this piece in the file"),
        Column("data", "text", "The piece, in base64"),
    ),
)
PARTS_PER_TRANSACTION = 8
_BYTES_PER_PART = 1 << 20


def write_files(connection: Connection, files: dict[str, bytes]) -> None:
    """Store files under new names. One that is cut short does no harm, as long as no record names it yet."""
    connection.register_names(labels=[FILE.label], keys=FILE.schema)
    for parts in _split_into_batches(files):
        connection.write(
            f"UNWIND $parts AS part CREATE (:{FILE.label} {{file: part[0], part: part[1], data: part[2]}})",
            parts=parts,
        )


def read_files(connection: Connection, names: Collection[str]) -> dict[str, bytes]:
    """Return those of the named files that are stored."""
    if not names:
        return {}
    query = f"MATCH (f:{FILE.label}) WHERE f.file IN $names WITH f ORDER BY f.part RETURN f.file, f.data"
    pieces = defaultdict(list)
    for name, data in connection.read(query, names=list(names)):
        pieces[name].append(base64.b64decode(data))
    return {name: b"".join(each) for name, each in pieces.items()}


def delete_files_except(connection: Connection, names: Collection[str]) -> None:
    """Delete all files but the named ones."""
    query = f"MATCH (f:{FILE.label}) WHERE NOT f.file IN $names WITH f LIMIT $most DETACH DELETE f RETURN count(*)"
    while connection.write(query, names=list(names), most=PARTS_PER_TRANSACTION)[0].value() == PARTS_PER_TRANSACTION:
        pass


def tabulate_files(files: Mapping[str, bytes | memoryview]) -> pl.DataFrame:
    """Return the nodes of some files as a table for the importer, mapped from disk."""
    frames = (pl.DataFrame(parts, FILE.schema, orient="row") for parts in _split_into_batches(files))
    columns = spill_columns(column for frame in frames for column in frame)
    width = len(FILE.columns)
    return pl.DataFrame([pl.concat(columns[number::width]) for number in range(width)])


def _split_into_batches(files: Mapping[str, bytes | memoryview]) -> Iterator[list[tuple[str, int, str]]]:
    parts = _split(files)
    while batch := list(islice(parts, PARTS_PER_TRANSACTION)):
        yield batch


def _split(files: Mapping[str, bytes | memoryview]) -> Iterator[tuple[str, int, str]]:
    for name, content in files.items():
        for number, start in enumerate(range(0, len(content), _BYTES_PER_PART)):
            yield name, number, base64.b64encode(content[start : start + _BYTES_PER_PART]).decode()
