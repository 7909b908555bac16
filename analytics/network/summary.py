"""The summary of the network analysis."""

from typing import Any, NotRequired, TypedDict


class ChurnStatus(TypedDict):
    """How many users have been silent for a horizon. Where silence says nothing, there is only the error's text."""

    horizon: str | None
    chosen: NotRequired[bool]
    rate: NotRequired[float]
    reason: NotRequired[str]


class NetworkSummary(TypedDict):
    """What `analyze` found."""

    # The kinds of tie that were used.
    edges: list[str]
    ties: int
    # Communities of more than one user.
    communities: int
    modularity: float
    churn: ChurnStatus
    # For each measure that may be sampled or may stop early, how it was computed.
    methods: dict[str, dict[str, Any]]
