"""Whether stored results are out of date. Where it can, this tells without reading the graph or importing polars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from groundswell.analyses.declaration import Analysis
from groundswell.analyses.registry import ANALYSES
from groundswell.api.session import Session
from groundswell.graph import model
from groundswell.graph.records import OutOfDateReason, ResultRecord, find_out_of_date
from groundswell.report.freshness import describe_out_of_date


@dataclass(frozen=True)
class OutOfDate:
    """The notice that goes with a result that is out of date."""

    analysis: str
    computed_at: datetime | None
    reason: OutOfDateReason
    message: str


def list_out_of_date(records: dict[str, ResultRecord], data_version: str | None) -> dict[str, OutOfDate]:
    """Return a notice for each stored result that is out of date, by the name of its analysis."""
    notices = {}
    for name, reason in find_out_of_date(records, data_version).items():
        if name in ANALYSES:
            notices[name] = make_notice(ANALYSES[name], records[name].computed_at, reason)
    return notices


def make_notice(analysis: Analysis, computed_at: datetime | None, reason: OutOfDateReason) -> OutOfDate:
    """Return the notice for one analysis's result."""
    message = describe_out_of_date(analysis.title, analysis.command, computed_at, reason)
    return OutOfDate(analysis.name, computed_at, reason, message)


def read_data_version(session: Session) -> str | None:
    """Return the fingerprint of the data, or None if another command is changing the graph."""
    noted = None if session.no_db else session.notes.read_versions()
    if noted:
        server = session.database.server
        # Nobody can have written to a local server that only our own commands have run.
        is_untouched = server is not None and not server.process.find() and not server.process.hold_marker.exists()
        if is_untouched or noted.database == session.database.connect().version():
            return noted.data
    if not session.no_db and session.workspace.is_busy():
        return None
    return session.store.read_dataset().fingerprint


def find_analyses_read(cypher: str, returned_names: Iterable[str]) -> list[str]:
    """Return the names of the analyses whose stored results a query may have read.

    Args:
        cypher: The query.
        returned_names: The labels and properties of the nodes that it returned.
    """
    without_comments = re.sub(r"(?m)^\s*//.*$", "", cypher)
    after_dot_or_colon = re.findall(r"[.:|]\s*`?(\w+)", without_comments)
    map_keys = re.findall(r"(\w+)`?\s*:", without_comments)
    names = {*after_dot_or_colon, *map_keys, *returned_names}
    return [analysis.name for analysis in ANALYSES.values() if names & _list_stored_names(analysis)]


def _list_stored_names(analysis: Analysis) -> set[str]:
    """Return the analysis's labels, types and properties, except for names that loaded data has too."""
    loaded = {column.name for table in model.TABLES for column in table.columns}
    properties = {column.name for columns in analysis.properties.values() for column in columns}
    return (
        (properties - loaded) | {node.label for node in analysis.nodes} | {rel.type for rel in analysis.relationships}
    )
