"""The records of a load and of a stored result, and when a result is out of date."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

OutOfDateReason = Literal["interrupted", "data_changed", "input_changed", "being_changed"]


@dataclass(frozen=True)
class Load:
    """One file, under one set of options.

    Attributes:
        digest: The hash of the file's content together with the options.
        file: The file's name, as it was given.
        format: What it turned out to be.
        records: How many records it has.
        skipped: How many of those were left out.
        loaded_at: When it was loaded.
        number: What `loads` and `unload` call it. A file that is read anew keeps its number.
        rank: The order of the commands that loaded the files. It is the lowest number that its command gave.
        rows: The name under which its rows are kept. The loads of format 1 share theirs.
        content: The hash of its content alone. Format 1 didn't record that.
        size: Its size in bytes.
        path: Its absolute path, unless it came from a pipe, a request or a frame.
        relative_path: Its path from the workspace, by which it is known after the two have been moved together.
        finished: False for a load of format 1 that was cut short.
    """

    digest: str
    file: str
    format: str
    records: int
    skipped: int
    loaded_at: datetime
    number: int = 0
    rank: int = 0
    rows: str = ""
    content: str | None = None
    size: int | None = None
    path: str | None = None
    relative_path: str | None = None
    finished: bool = True

    @property
    def is_format_1(self) -> bool:
        """Whether version 0.1 made it, so that its rows can't be told from those of that version's other loads."""
        return self.content is None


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
