"""The records of a load and of a stored result, and when a result is out of date."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

OutOfDateReason = Literal["interrupted", "data_changed", "input_changed", "being_changed"]


@dataclass(frozen=True)
class Load:
    """One file, under one set of options. `digest` covers both."""

    digest: str
    file: str
    format: str
    records: int
    skipped: int
    loaded_at: datetime
    finished: bool = False


@dataclass(frozen=True)
class ResultRecord:
    """What a stored result was computed from, and what it found.

    Attributes:
        name: The analysis's name.
        version: A hash of all that decides its tables. Equal versions have equal tables.
        computed_at: When it was computed. Format 1 didn't record that.
        data_version: The fingerprint of the whole dataset.
        since: The start of its window.
        as_of: The end of its window.
        settings: Its options, as JSON values. An option that is a file holds the file's name.
        inputs: The version of each result that it used.
        summary: Its scores, and how they were reached.
        unstored_inputs: The settings of each result that it used and that is not stored, being of another window.
        learned: False if the data could teach it nothing.
        format: The format in which it was stored. In format 1, most settings are unknown and the summary differs.
        loaded_since: Whether a load has changed the data since. It may have replaced nodes that held the result.
        interrupted: Whether a later write began and was neither finished nor undone.
    """

    name: str
    version: str
    computed_at: datetime | None
    data_version: str
    since: datetime | None
    as_of: datetime | None
    settings: dict[str, Any]
    inputs: dict[str, str]
    summary: dict[str, Any]
    unstored_inputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    learned: bool = True
    format: int = 2
    loaded_since: bool = False
    interrupted: bool = False


def find_out_of_date(records: dict[str, ResultRecord], data_version: str | None) -> dict[str, OutOfDateReason]:
    """Find the stored results that no longer follow from the data and from the results that they used.

    Args:
        records: All stored results, by name.
        data_version: The fingerprint of the present data, or None if another command is changing it.

    Returns:
        The reason for each result that is out of date.
    """
    reasons: dict[str, OutOfDateReason] = {}
    for name, record in records.items():
        inputs_hold = all(
            used in records and records[used].version == version and not records[used].interrupted
            for used, version in record.inputs.items()
        )
        if data_version is None:
            reasons[name] = "being_changed"
        elif record.interrupted:
            reasons[name] = "interrupted"
        elif record.loaded_since or record.data_version != data_version:
            reasons[name] = "data_changed"
        elif not inputs_hold:
            reasons[name] = "input_changed"
    return reasons
