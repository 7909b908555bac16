"""The node that records each stored result. `query` reads these, so this module imports nothing heavy."""

import json
from dataclasses import replace

import msgspec

from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.format_1 import RENAMED, convert_record
from groundswell.graph.neo.meta import FORMAT_VERSION, read_meta, write_meta
from groundswell.graph.records import ResultRecord
from groundswell.graph.schema import Column, Node

RESULT = Node(
    "groundswell_analyses",
    "GroundswellAnalysis",
    (
        Column("name", "text", "The analysis"),
        Column("record", "text", "Its `ResultRecord`, as JSON"),
        Column("attachments", "text", "A JSON object of Parquet files in base64"),
        Column("writing", "text", "While a result is being replaced, the name of the journal that can undo that"),
    ),
)
_MATCH = f"MATCH (a:{RESULT.label} {{name: $name}})"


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


def list_begun(connection: Connection) -> set[str]:
    """Return the names of the analyses that have begun to store a result, whether or not they finished."""
    return {RENAMED.get(name, name) for (name,) in connection.read(f"MATCH (a:{RESULT.label}) RETURN a.name")}


def read_writing(connection: Connection) -> dict[str, str]:
    """Return the journal's name for each analysis whose result is half written."""
    rows = connection.read(f"MATCH (a:{RESULT.label}) WHERE a.writing IS NOT NULL RETURN a.name, a.writing")
    return dict(record.values() for record in rows)


def read_attachments(connection: Connection, name: str) -> str | None:
    """Return the encoded attachments of an analysis's result."""
    rows = connection.read(f"{_MATCH} RETURN a.attachments", name=name)
    return rows[0][0] if rows else None


def mark_writing(connection: Connection, name: str, journal: str) -> None:
    """Note that an analysis's result is about to change. Its record stays as it is."""
    if read_meta(connection).get("format") != FORMAT_VERSION:
        write_meta(connection)
    former_names = [old for old, new in RENAMED.items() if new == name]
    connection.write(
        f"OPTIONAL MATCH (old:{RESULT.label}) WHERE old.name IN $former SET old.name = $name "
        f"WITH count(*) AS renamed MERGE (a:{RESULT.label} {{name: $name}}) SET a.writing = $journal",
        name=name,
        former=former_names,
        journal=journal,
    )


def mark_loaded_since(connection: Connection) -> None:
    """Note on every record that a load is changing the data."""
    connection.write(f"MATCH (a:{RESULT.label}) SET a.loaded_since = true")


def finish_writing(connection: Connection, record: ResultRecord, attachments: str | None) -> None:
    """Put the new record in the place of the old one, in one transaction."""
    query = f"{_MATCH} SET a.record = $record, a.attachments = $attachments REMOVE a.writing, a.loaded_since"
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
