"""Small pieces of English. `query` uses some, so this module imports nothing heavy."""

from collections.abc import Sequence
from datetime import datetime

from groundswell.analytics.learning.scores import Estimate


def join_with_and(names: Sequence[str]) -> str:
    """Return names as `a, b and c`."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def format_day(time: datetime) -> str:
    """Return a date as `4 March 2024`."""
    return f"{time.day} {time:%B %Y}"


def format_moment(time: datetime) -> str:
    """Return a time as `4 March 2024 at 09:30 UTC`."""
    return f"{format_day(time)} at {time:%H:%M} UTC"


def format_horizon(horizon: str) -> str:
    """Return `28d` as `28 days`, and `1d` as `1 day`. Other units stay as they are."""
    if not horizon.endswith("d"):
        return horizon
    return "1 day" if horizon == "1d" else f"{horizon.removesuffix('d')} days"


def format_estimate(estimate: Estimate | None) -> str:
    """Return a score with its 95% interval."""
    if estimate is None:
        return "unknown"
    return f"{estimate['value']:.3f} ({estimate['low']:.3f} to {estimate['high']:.3f})"


def spell_key(key: str) -> str:
    """Return a snake_case key as words."""
    return key.replace("_", " ")
