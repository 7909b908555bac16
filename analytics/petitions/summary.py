"""The summaries of petitions' scores and of recommendations."""

from typing import Literal, TypedDict

from groundswell.analytics.learning.scores import CalibrationCurve, Estimate, Scores

ModelName = Literal["wording", "goal", "first_day", "first_week", "full"]


class OutcomeCounts(TypedDict):
    """How many petitions have each outcome."""

    successful: int
    failed: int
    unknown: int


class PetitionSummary(TypedDict):
    """What `petitions score` found. If too few outcomes are known, `models` is empty."""

    outcomes: OutcomeCounts
    # Undecided petitions that have a count of signatures, without and with something to reach.
    without_goal: int
    short_of_goal: int
    without_wording: int
    outcomes_may_be_later: bool
    models: dict[ModelName, Scores]
    calibration: CalibrationCurve | None
    # The paper's comparisons, which are empty without `--compare`.
    classifiers: dict[str, Scores]
    modules: dict[str, Scores]


class HitRates(TypedDict):
    """How often a ranking held a user's next petition, in a replay."""

    blend: str
    withheld: Literal["none", "last_day"]
    hit_at_1: Estimate
    hit_at_10: Estimate


class ListQuality(TypedDict):
    """The paper's measures of the lists of one length."""

    blend: str
    top: int
    successful: float | None
    coverage: float
    diversity: float | None
    hit_rate: float | None


class RecommendationSummary(TypedDict):
    """What `petitions recommend` found. If there are too few tests, `hit_rates` is empty."""

    blend: str
    tests: int
    weights: dict[str, float]
    hit_rates: list[HitRates]
    lists: list[ListQuality]
