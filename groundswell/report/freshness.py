"""What is said of a result that is out of date, of another window, or missing."""

from datetime import datetime

from groundswell.graph.records import OutOfDateReason
from groundswell.report.parts import Missing, Section, Text
from groundswell.report.phrases import format_moment

_REASONS: dict[OutOfDateReason, str] = {
    "data_changed": "are out of date: the data has changed since",
    "input_changed": "are out of date: the results that they were built on have been replaced",
    "interrupted": "are out of date: a later run was cut short while it replaced them",
    "being_changed": "may be out of date: another command is changing the graph",
}


def describe_out_of_date(title: str, command: str, computed_at: datetime | None, reason: OutOfDateReason) -> str:
    """Say that a result is out of date, with its date and the fix.

    Args:
        title: What the analysis's results are called.
        command: The analysis's command.
        computed_at: When it was computed, if that is known.
        reason: Why it is out of date.
    """
    if computed_at is None:
        return f"The {title} from version 0.1 {_REASONS[reason]}. `groundswell {command}` computes them again."
    fix = "" if reason == "being_changed" else " `groundswell run` brings them up to date, with the same settings."
    return f"The {title} of {format_moment(computed_at)} {_REASONS[reason]}.{fix}"


def describe_other_window(title: str, since: datetime | None, as_of: datetime | None) -> str:
    """Say that a stored result is of another window than the one that is shown."""
    period = "all the data"
    if since or as_of:
        start = format_moment(since) if since else "the start"
        end = format_moment(as_of) if as_of else "the end"
        period = f"the time from {start} to {end}"
    return f"The stored {title} are of another window: {period}."


def describe_not_computed(title: str, reason: str) -> str:
    """Say why `run` left an analysis out."""
    return f"No {title}: {reason}"


def build_earlier_format_section(title: str, command: str, findings: list[str]) -> Section:
    """Return the section of a result of format 1, whose summary has only its sentences in common with today's."""
    note = f"These results are from version 0.1. After `groundswell {command}`, this section shows their charts too."
    return Section(title.capitalize(), [Text(" ".join(findings)), Missing(note)])
