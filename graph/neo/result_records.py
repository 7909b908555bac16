"""The node that records each stored result. `query` reads these, so this module imports nothing heavy."""

import json
from dataclasses import replace
from typing import NamedTuple

import msgspec

from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.format_1 import RENAMED, convert_record
from groundswell.graph.neo.meta import write_meta_with
from groundswell.graph.records import ResultRecord
from groundswell.graph.schema import Column, Node

RESULT = Node(
    "groundswell_analyses",
    "GroundswellAnalysis",
    (
        Column("name", "text", "The analysis"),
        Column("record", "text", "Its `ResultRecord`, as JSON"),
        Column("attachments", "text", "A JSON object of Parquet files in base64"),
        Column("tables", "text", "The name of the file with what it wrote to the graph"),
        Column("writing", "text", "While a result is being replaced, the name of the new one's file"),
        Column("loaded_since", "flag", "Whether a load has changed the data since"),
    ),
)
_MATCH = f"MATCH (a:{RESULT.label} {{name: $name}})"
MARK_LOADED_SINCE = f"MATCH (a:{RESULT.label}) SET a.loaded_since = true"


def read_records(connection: Connection) -> dict[str, ResultRecord]:
    """Return the record of each stored result, by the name of its analysis."""
    rows = connection.read(
        f"MATCH (a:{RESULT.label}) WHERE a.record IS NOT NULL RETURN a.name, a.record, a.writing, a.loaded_since"
    )
    names = [name for name, *_ in rows]
    records = {}
    for name, text, writing, loaded_since in rows:
        values = json.loads(text)
        if "version" not in values:
            values = convert_record(name, values, names)
        record = msgspec.convert(values, ResultRecord)
        records[record.name] = replace(
            record, interrupted=record.interrupted or bool(writing), loaded_since=bool(loaded_since)
        )
    return records


class ResultFiles(NamedTuple):
    """The files of an analysis that has begun to store a result.

    Attributes:
        has_record: Whether it has ever finished.
        tables: The name of the file with what it then wrote.
        writing: The name of the file that it is writing to the graph.
    """

    has_record: bool
    tables: str | None
    writing: str | None


def list_files(connection: Connection) -> dict[str, ResultFiles]:
    """Return the files of each analysis, by its name."""
    rows = connection.read(f"MATCH (a:{RESULT.label}) RETURN a.name, a.record IS NOT NULL, a.tables, a.writing")
    return {RENAMED.get(name, name): ResultFiles(*files) for name, *files in rows}


def read_attachments(connection: Connection, name: str) -> str | None:
    """Return the encoded attachments of an analysis's result."""
    rows = connection.read(f"{_MATCH} RETURN a.attachments", name=name)
    return rows[0][0] if rows else None


def name_tables(connection: Connection, name: str, file: str) -> None:
    """Give a result of format 1 the file with its tables, and its present name."""
    names = [name, *(old for old, new in RENAMED.items() if new == name)]
    query = f"MATCH (a:{RESULT.label}) WHERE a.name IN $names SET a.name = $name, a.tables = $file"
    connection.write(query, names=names, name=name, file=file)


def mark_writing(connection: Connection, name: str, file: str) -> None:
    """Note that an analysis's result is about to change. Its record stays as it is."""
    connection.register_names(labels=[RESULT.label], keys=RESULT.schema)
    query = f"MERGE (a:{RESULT.label} {{name: $name}}) SET a.writing = $file"
    write_meta_with(connection, {}, [query], name=name, file=file)


def finish_writing(connection: Connection, record: ResultRecord, attachments: str | None) -> None:
    """Put the new record in the place of the old one, in one transaction."""
    query = (
        f"{_MATCH} SET a.record = $record, a.attachments = $attachments, a.tables = a.writing "
        "REMOVE a.writing, a.loaded_since"
    )
    connection.write(query, name=record.name, record=encode_record(record), attachments=attachments)


def abandon_writing(connection: Connection, name: str) -> None:
    """Note that the earlier result, or the lack of one, is back."""
    connection.write(f"{_MATCH} REMOVE a.writing WITH a WHERE a.record IS NULL DETACH DELETE a", name=name)


def delete_record(connection: Connection, name: str) -> None:
    """Delete the record of an analysis's result."""
    connection.write(f"{_MATCH} DETACH DELETE a", name=name)


def encode_record(record: ResultRecord) -> str:
    """Return a record as it is stored."""
    return msgspec.json.encode(record).decode()
