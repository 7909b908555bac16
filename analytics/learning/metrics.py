"""Scores of a prediction, from scikit-learn, with bootstrap intervals."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import binomtest
from sklearn import metrics

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.scores import CalibrationCurve, Estimate, PrecisionRecallCurve, Scores

_RESAMPLES = 200
_TOP_SHARE = 0.1
_MOST_CALIBRATION_GROUPS = 10
_CASES_PER_CALIBRATION_GROUP = 20
_CURVE_POINTS = 40


def evaluate(labels: Ints, probabilities: Floats, groups: Ints | None = None) -> Scores:
    """Score probabilities against what happened.

    Args:
        labels: Whether each case was positive.
        probabilities: The predicted probability of each.
        groups: For cases that aren't independent, such as one user's, the group that is resampled as a whole.
    """
    auc, average_precision, lift, brier = _bootstrap_scores(labels, probabilities, groups)
    return {
        "auc": _to_estimate(auc),
        "average_precision": _to_estimate(average_precision),
        "brier": _to_estimate(brier),
        "lift": _to_estimate(lift),
        "f1": compute_f1(labels, probabilities >= 0.5),
        "cases": len(labels),
        "positives": int(labels.sum()),
    }


def estimate_auc_gain(labels: Ints, better: Floats, baseline: Floats, groups: Ints | None = None) -> Estimate | None:
    """Estimate by how much the AUC of `better` exceeds that of `baseline`, on the same cases and resamples."""
    better_auc, *_ = _bootstrap_scores(labels, better, groups)
    baseline_auc, *_ = _bootstrap_scores(labels, baseline, groups)
    return _to_estimate(better_auc - baseline_auc)


def estimate_mean(values: Floats) -> Estimate | None:
    """Return the mean with its interval, or None if there are no values."""
    if not len(values):
        return None
    return _to_estimate(np.array([np.average(values, weights=weights) for weights in _resample(len(values))]))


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
    from sklearn.calibration import calibration_curve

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
    """Yield a weight for each case: first all ones, and then how often each was drawn in each bootstrap sample."""
    yield np.ones(size)
    random = np.random.default_rng(0)
    group_of_case = np.arange(size) if groups is None else np.unique(groups, return_inverse=True)[1]
    group_count = group_of_case.max() + 1
    for _ in range(_RESAMPLES):
        draws = np.bincount(random.integers(group_count, size=group_count), minlength=group_count)
        yield draws[group_of_case].astype(np.float64)


def _bootstrap_scores(labels: Ints, predicted: Floats, groups: Ints | None) -> Floats:
    """Return a row for each score of `_score_ranking`, with a column for each set of weights of `_resample`."""
    # scikit-learn sorts the cases for every resample, which is quick if they are in order already.
    order = np.argsort(-predicted, kind="stable")
    sorted_labels = labels[order].astype(np.int8)
    sorted_predictions = predicted[order]
    resamples = _resample(len(labels), groups)
    return np.array([_score_ranking(sorted_labels, sorted_predictions, weights[order]) for weights in resamples]).T


def _score_ranking(labels: Ints, predicted: Floats, weights: Floats) -> tuple[float, float, float, float]:
    """Return the AUC, average precision, lift and Brier score. The first three are read off one ROC curve."""
    brier = float(np.average((predicted - labels) ** 2, weights=weights))
    base_rate = np.average(labels, weights=weights)
    if not 0 < base_rate < 1:
        return np.nan, np.nan, np.nan, brier
    false_positive_rate, recall, _ = metrics.roc_curve(
        labels, predicted, pos_label=1, sample_weight=weights, drop_intermediate=False
    )
    share_flagged = base_rate * recall + (1 - base_rate) * false_positive_rate
    precision = base_rate * recall[1:] / share_flagged[1:]
    auc = np.trapezoid(recall, false_positive_rate)
    average_precision = np.diff(recall) @ precision
    lift = np.interp(_TOP_SHARE, share_flagged, recall) / _TOP_SHARE
    return float(auc), float(average_precision), float(lift), brier


def _to_estimate(values: Floats) -> Estimate | None:
    """Turn a score's value on all cases, followed by its values on the resamples, into an estimate."""
    if not np.isfinite(values[0]):
        return None
    low, high = np.nanquantile(values[1:], [0.025, 0.975])
    return {"value": float(values[0]), "low": float(low), "high": float(high)}
