"""What is said of a result that is out of date, of another window, or missing."""

from groundswell.graph.records import OutOfDateReason, ResultRecord
from groundswell.report.parts import Missing, Section, Text
from groundswell.report.phrases import format_moment

_REASONS: dict[OutOfDateReason, str] = {
    "data_changed": "are out of date: the data has changed since",
    "input_changed": "are out of date: the results that they were built on have been replaced",
    "interrupted": "are out of date: a later run was cut short while it replaced them",
    "being_changed": "may be out of date: another command is changing the graph",
}


def describe_out_of_date(title: str, command: str, record: ResultRecord | None, reason: OutOfDateReason) -> str:
    """Say that a result is out of date, with its date and the fix.

    Args:
        title: What the analysis's results are called.
        command: The analysis's command.
        record: The result's record, if it has one.
        reason: Why it is out of date.
    """
    if record is None or record.computed_at is None:
        return f"The {title} from version 0.1 {_REASONS[reason]}. `groundswell {command}` computes them again."
    text = f"The {title} of {format_moment(record.computed_at)} {_REASONS[reason]}."
    if reason == "being_changed":
        return text
    if record.since or record.as_of:
        return f"{text} They cover {_describe_period(record)}; give `groundswell run` that window to update them."
    return f"{text} `groundswell run` brings them up to date, with the same settings."


def describe_window(title: str, record: ResultRecord) -> str:
    """Say that a result is of a window, and not of all the data."""
    return f"The stored {title} cover only {_describe_period(record)}."


def describe_other_window(title: str, record: ResultRecord) -> str:
    """Say that a stored result is of another window than the one that is shown."""
    return f"The stored {title} are of another window: {_describe_period(record)}."


def describe_nothing_learned(title: str) -> str:
    """Say why a command stored nothing."""
    return f"This data gives no {title}, so nothing is stored, and the earlier results stay as they were."


def describe_unknown_settings(title: str, command: str) -> str:
    """Warn that a result of format 1 can't be repeated exactly."""
    return (
        f"Version 0.1 didn't record all the options and files of the stored {title}, so defaults stand in for those. "
        f"If you gave any, run `groundswell {command}` with them again."
    )


def describe_not_computed(title: str, reason: str) -> str:
    """Say why `run` left an analysis out."""
    return f"No {title}: {reason}"


def build_earlier_format_section(title: str, command: str, findings: list[str]) -> Section:
    """Return the section of a result of format 1, whose summary has only its sentences in common with today's."""
    note = f"These results are from version 0.1. After `groundswell {command}`, this section shows their charts too."
    return Section(title.capitalize(), [Text(" ".join(findings)), Missing(note)])


def _describe_period(record: ResultRecord) -> str:
    if not (record.since or record.as_of):
        return "all the data"
    start = format_moment(record.since) if record.since else "the start"
    end = format_moment(record.as_of) if record.as_of else "the end"
    return f"the time from {start} to {end}"
