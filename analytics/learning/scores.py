"""The shapes in which summaries report scores. `metrics.py` computes them."""

from typing import TypedDict


class Estimate(TypedDict):
    """A value with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class Scores(TypedDict):
    """How well probabilities matched what happened. A score is None if only one class occurred."""

    auc: Estimate | None
    average_precision: Estimate | None
    brier: Estimate | None
    # The rate of positives in the top tenth, over their rate in all cases.
    lift: Estimate | None
    # At a threshold of one half.
    f1: float
    cases: int
    positives: int


class CalibrationCurve(TypedDict):
    """The mean prediction and the mean outcome, in groups of equal size."""

    predicted: list[float]
    observed: list[float]


class PrecisionRecallCurve(TypedDict):
    """Precision at evenly spaced levels of recall."""

    recall: list[float]
    precision: list[float]
