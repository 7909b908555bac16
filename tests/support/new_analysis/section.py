"""Who has a favourite."""

from groundswell.report.parts import ReportData, Section, Text


def describe_findings(summary: dict[str, int]) -> list[str]:
    """Say how many users have a favourite."""
    return [f"Users with a favourite: {summary['users']}."]


def describe_method(_summary: dict[str, int]) -> str:
    """Say what a favourite is."""
    return "A favourite is the person with whom a user interacts most."


def build_sections(_data: ReportData, summary: dict[str, int]) -> list[Section]:
    """Return the section on favourites."""
    return [Section("Favourites", [Text(sentence) for sentence in describe_findings(summary)])]
