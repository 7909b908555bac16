"""Whether stored results are out of date. Where it can, this tells without reading the graph or importing polars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from groundswell.analyses.declaration import Analysis
from groundswell.analyses.registry import ANALYSES
from groundswell.api.session import Session
from groundswell.graph import model
from groundswell.graph.records import OutOfDateReason, ResultRecord, find_out_of_date
from groundswell.report.freshness import describe_out_of_date, describe_window


@dataclass(frozen=True)
class Notice:
    """What goes with a result that is out of date, or that is up to date but only of a window."""

    analysis: str
    computed_at: datetime | None
    out_of_date: bool
    reason: OutOfDateReason | Literal["window"]
    message: str


def list_out_of_date(records: dict[str, ResultRecord], data_version: str | None) -> dict[str, Notice]:
    """Return a notice for each stored result that is out of date, by the name of its analysis."""
    reasons = find_out_of_date(records, data_version)
    return {name: make_notice(ANALYSES[name], records[name], reasons[name]) for name in ANALYSES if name in reasons}


def list_notices(records: dict[str, ResultRecord], data_version: str | None) -> dict[str, Notice]:
    """Return those notices, and one for each other result that is of a window. Queries and look-ups carry these."""
    of_windows = {
        name: Notice(name, record.computed_at, False, "window", describe_window(ANALYSES[name].title, record))
        for name, record in records.items()
        if name in ANALYSES and (record.since or record.as_of)
    }
    return of_windows | list_out_of_date(records, data_version)


def make_notice(analysis: Analysis, record: ResultRecord | None, reason: OutOfDateReason) -> Notice:
    """Return the notice that one analysis's result is out of date."""
    message = describe_out_of_date(analysis.title, analysis.command, record, reason)
    return Notice(analysis.name, record.computed_at if record else None, True, reason, message)


def read_data_version(session: Session) -> str | None:
    """Return the fingerprint of the data, or None if another command is changing the graph."""
    noted = None if session.no_db else session.notes.read_versions()
    if noted and (is_untouched(session) or noted.database == session.database.connect().version()):
        return noted.data
    if not session.no_db and session.workspace.is_busy():
        return None
    return session.store.read_dataset().fingerprint


def is_untouched(session: Session) -> bool:
    """Say whether the local server is known, without starting it, to hold just what the last command left."""
    server = None if session.no_db else session.database.server
    noted = session.notes.read_versions() if server else None
    return server is not None and noted is not None and noted.database == server.read_last_version()


def find_analyses_read(cypher: str, returned_names: Iterable[str]) -> list[str]:
    """Return the names of the analyses whose stored results a query may have read.

    Args:
        cypher: The query.
        returned_names: The labels, types and keys of the nodes, relationships and maps that it returned.
    """
    without_comments = re.sub(r"(?m)^\s*//.*$", "", cypher)
    selected = re.findall(r"(?:[.:|]\s*`?|\[\s*['\"])(\w+)", without_comments)
    map_keys = re.findall(r"(\w+)`?\s*:", without_comments)
    names = {*selected, *map_keys, *returned_names}
    return [analysis.name for analysis in ANALYSES.values() if names & _list_stored_names(analysis)]


def _list_stored_names(analysis: Analysis) -> set[str]:
    """Return the analysis's labels, types and properties, except for names that loaded data has too."""
    loaded = {column.name for table in model.TABLES for column in table.columns}
    properties = {column.name for columns in analysis.properties.values() for column in columns}
    return (
        (properties - loaded) | {node.label for node in analysis.nodes} | {rel.type for rel in analysis.relationships}
    )
