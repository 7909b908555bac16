"""The summary of a churn prediction."""

from typing import Literal, TypedDict

from groundswell.analytics.learning.scores import CalibrationCurve, Estimate, Scores

# Each set of features holds the one before it. `blend` is the mean of all but `recency`.
ModelName = Literal["recency", "activity", "activity_and_text", "with_network", "blend"]


class BacktestSummary(TypedDict):
    """How the models did at the latest cutoffs, knowing only what was known then."""

    cutoffs: list[str]
    models: dict[ModelName, Scores]
    # What the network's features add to the AUC.
    network_gain: Estimate | None
    calibration: CalibrationCurve


class TrainingCounts(TypedDict):
    """What the final model learned from."""

    cutoffs: int
    cases: int
    churned: int


class NeighbourEffect(TypedDict):
    """How often users left, among those of whose neighbours a similar `share` had left."""

    activity: Literal["everyone", "one_day", "two_or_three_days", "four_days_or_more"]
    share: float
    churned: float
    cases: int


class ChurnSummary(TypedDict):
    """What `churn` found."""

    horizon: str
    label: str
    eligible: int
    expected_to_leave: float
    model: ModelName
    trained_on: TrainingCounts
    backtest: BacktestSummary | None
    # Each theme's mean absolute effect on the log odds, largest first.
    drivers: dict[str, float]
    by_neighbours: list[NeighbourEffect]
    loyal_share: float | None
    uses_collected_counts: bool
