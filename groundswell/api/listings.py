"""The lists of what is stored: the loads, and the results."""

from typing import Any

from groundswell.analyses.registry import ANALYSES
from groundswell.api.freshness import read_data_version
from groundswell.api.recovery import recover
from groundswell.api.session import Session
from groundswell.graph.records import find_out_of_date

LOAD_COLUMNS = ["number", "file", "format", "records", "skipped", "loaded_at", "finished"]
RESULT_COLUMNS = ["analysis", "computed_at", "out_of_date", "reason", "since", "as_of", "settings"]


def list_loads(session: Session) -> list[dict[str, Any]]:
    """Return a row of `LOAD_COLUMNS` for each load."""
    recover(session)
    return [{name: getattr(load, name) for name in LOAD_COLUMNS} for load in session.store.read_loads()]


def list_results(session: Session) -> list[dict[str, Any]]:
    """Return a row of `RESULT_COLUMNS` for each stored result."""
    recover(session)
    records = session.store.read_records()
    reasons = find_out_of_date(records, read_data_version(session)) if records else {}
    return [
        {
            "analysis": name,
            "computed_at": records[name].computed_at,
            "out_of_date": name in reasons,
            "reason": reasons.get(name),
            "since": records[name].since,
            "as_of": records[name].as_of,
            "settings": {option: value for option, value in records[name].settings.items() if value is not None},
        }
        for name in ANALYSES
        if name in records
    ]
