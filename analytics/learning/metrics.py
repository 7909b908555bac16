"""Scores of a prediction, from scikit-learn, with bootstrap intervals."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn import metrics
lazy from sklearn.calibration import calibration_curve

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.scores import CalibrationCurve, Estimate, PrecisionRecallCurve, Scores

_RESAMPLES = 200
_TOP_SHARE = 0.1
_MOST_CALIBRATION_GROUPS = 10
_CASES_PER_CALIBRATION_GROUP = 20
_CURVE_POINTS = 40


class _GainsCurve(NamedTuple):
    """How many positives and how many negatives have been passed at each distinct prediction, from the highest down."""

    positives: Floats
    negatives: Floats

    @classmethod
    def from_ranks(cls, ranks: Ints, labels: Ints, weights: Floats) -> _GainsCurve:
        """Build the curve from weighted cases. With only one class it is NaN, so intervals skip that sample."""
        positives = np.bincount(ranks, weights * labels)
        negatives = np.bincount(ranks, weights) - positives
        if not (positives.any() and negatives.any()):
            return cls(np.full(2, np.nan), np.full(2, np.nan))
        return cls(np.r_[0, np.cumsum(positives)], np.r_[0, np.cumsum(negatives)])

    def compute_auc(self) -> float:
        return np.trapezoid(self.positives, self.negatives) / (self.positives[-1] * self.negatives[-1])

    def compute_average_precision(self) -> float:
        precision = self.positives / np.maximum(self.positives + self.negatives, 1)
        return np.diff(self.positives) @ precision[1:] / self.positives[-1]

    def compute_lift(self) -> float:
        cases = self.positives + self.negatives
        return np.interp(_TOP_SHARE * cases[-1], cases, self.positives) / (_TOP_SHARE * self.positives[-1])


def evaluate(labels: Ints, probabilities: Floats, groups: Ints | None = None) -> Scores:
    """Score probabilities against what happened.

    Args:
        labels: Whether each case was positive.
        probabilities: The predicted probability of each.
        groups: For cases that aren't independent, such as one user's, the group that is resampled as a whole.
    """
    scores: Scores = {
        "auc": None,
        "average_precision": None,
        "brier": estimate_mean((probabilities - labels) ** 2, groups),
        "lift": None,
        "f1": compute_f1(labels, probabilities >= 0.5),
        "cases": len(labels),
        "positives": int(labels.sum()),
    }
    if labels.all() or not labels.any():
        return scores
    resampled = [
        (curve.compute_auc(), curve.compute_average_precision(), curve.compute_lift())
        for curve in _resample_curves(labels, probabilities, groups)
    ]
    aucs, precisions, lifts = zip(*resampled, strict=True)
    ranks = _rank_from_highest(probabilities)
    scores["auc"] = _to_estimate(metrics.roc_auc_score(labels, probabilities), aucs)
    scores["average_precision"] = _to_estimate(metrics.average_precision_score(labels, probabilities), precisions)
    scores["lift"] = _to_estimate(_GainsCurve.from_ranks(ranks, labels, np.ones(len(labels))).compute_lift(), lifts)
    return scores


def estimate_auc_gain(labels: Ints, better: Floats, baseline: Floats, groups: Ints | None = None) -> Estimate:
    """Estimate by how much the AUC of `better` exceeds that of `baseline`, on the same cases and resamples."""
    gain = metrics.roc_auc_score(labels, better) - metrics.roc_auc_score(labels, baseline)
    pairs = zip(_resample_curves(labels, better, groups), _resample_curves(labels, baseline, groups), strict=True)
    return _to_estimate(gain, [one.compute_auc() - other.compute_auc() for one, other in pairs])


def estimate_mean(values: Floats, groups: Ints | None = None) -> Estimate | None:
    """Return the mean with its interval, or None if there are no values. `groups` is as for `evaluate`."""
    if not len(values):
        return None
    return _to_estimate(values.mean(), [weights @ values / weights.sum() for weights in _resample(len(values), groups)])


def compute_f1(labels: Ints, predicted: Ints) -> float:
    """Return the F1 score of the positive class."""
    return float(metrics.f1_score(labels, predicted, zero_division=0))


def run_mcnemar_test(one_is_right: Ints, other_is_right: Ints) -> float:
    """Return the exact two-sided p-value that two classifiers err equally often on the same cases."""
    only_one = int((one_is_right & ~other_is_right).sum())
    only_other = int((other_is_right & ~one_is_right).sum())
    if only_one + only_other == 0:
        return 1.0
    return float(binomtest(only_one, only_one + only_other).pvalue)


def compute_calibration_curve(labels: Ints, probabilities: Floats) -> CalibrationCurve:
    """Compare the mean prediction with the mean outcome, in up to ten groups of equal size."""
    group_count = int(np.clip(len(labels) // _CASES_PER_CALIBRATION_GROUP, 2, _MOST_CALIBRATION_GROUPS))
    observed, predicted = calibration_curve(labels, probabilities, n_bins=group_count, strategy="quantile")
    return {"predicted": predicted.tolist(), "observed": observed.tolist()}


def compute_precision_recall_curve(labels: Ints, probabilities: Floats) -> PrecisionRecallCurve:
    """Return forty points of the precision-recall curve."""
    precision, recall, _ = metrics.precision_recall_curve(labels, probabilities)
    rising_recall = recall[::-1]
    points = np.searchsorted(rising_recall, np.linspace(0, 1, _CURVE_POINTS + 1)[1:])
    return {"recall": rising_recall[points].tolist(), "precision": precision[::-1][points].tolist()}


def _resample(size: int, groups: Ints | None = None) -> Iterator[Floats]:
    """Yield how often each case was drawn, for each bootstrap sample."""
    random = np.random.default_rng(0)
    group_of_case = np.arange(size) if groups is None else np.unique(groups, return_inverse=True)[1]
    group_count = group_of_case.max() + 1
    for _ in range(_RESAMPLES):
        draws = np.bincount(random.integers(group_count, size=group_count), minlength=group_count)
        yield draws[group_of_case].astype(np.float64)


def _resample_curves(labels: Ints, predicted: Floats, groups: Ints | None) -> Iterator[_GainsCurve]:
    """Yield the curve of each bootstrap sample. The cases are ranked once; scikit-learn would sort each sample."""
    ranks = _rank_from_highest(predicted)
    for weights in _resample(len(labels), groups):
        yield _GainsCurve.from_ranks(ranks, labels, weights)


def _rank_from_highest(predicted: Floats) -> Ints:
    """Return each prediction's rank, from 0 for the highest. Equal predictions share a rank."""
    return np.unique(-predicted, return_inverse=True)[1]


def _to_estimate(value: float, resampled: Sequence[float]) -> Estimate:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return {"value": float(value), "low": float(low), "high": float(high)}
