"""Scores of a prediction, each with a bootstrap interval and the class counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import bdtr

from groundswell.analytics.compiled import Floats, Ints

_RESAMPLES = 200
_TOP_SHARE = 0.1


def _measures(positive: Floats, total: Floats, errors: float) -> dict[str, float]:
    """From the positives and all cases at each distinct score, highest first."""
    negative = total - positive
    found, seen = np.cumsum(positive), np.cumsum(total)
    if not 0 < found[-1] < seen[-1]:
        return dict.fromkeys(("auc", "average_precision", "lift"), np.nan) | {"brier": errors / seen[-1]}
    top = _TOP_SHARE * seen[-1]
    return {
        "auc": negative @ (found - positive / 2) / (found[-1] * negative.sum()),
        "average_precision": positive @ (found / np.maximum(seen, 1)) / found[-1],
        "brier": errors / seen[-1],
        "lift": np.interp(top, np.r_[0, seen], np.r_[0, found]) / top / (found[-1] / seen[-1]),
    }


def _measurer(truth: Ints, predicted: Floats) -> Callable[[Floats], dict[str, float]]:
    place, squared = np.unique(-predicted, return_inverse=True)[1], (predicted - truth) ** 2
    return lambda weights: _measures(
        np.bincount(place, weights * truth), np.bincount(place, weights), float(weights @ squared)
    )


def auc(truth: Ints, predicted: Floats) -> float:
    return float(_measurer(truth, predicted)(np.ones(len(truth)))["auc"])


def with_intervals(
    measure: Callable[[Floats], dict[str, float]], size: int, groups: Ints | None = None
) -> dict[str, Any]:
    """Each value with its 95% interval.

    `measure` takes a weight for each case; cases in one group are drawn together.
    """
    random = np.random.default_rng(0)
    members = np.arange(size) if groups is None else np.unique(groups, return_inverse=True)[1]
    count = members.max() + 1
    drawn = [
        measure(np.bincount(random.integers(count, size=count), minlength=count)[members].astype(np.float64))
        for _ in range(_RESAMPLES)
    ]
    found: dict[str, Any] = {}
    for name, value in measure(np.ones(size)).items():
        values = [each[name] for each in drawn if np.isfinite(each[name])]
        low, high = np.quantile(values, [0.025, 0.975]) if values else (np.nan, np.nan)
        found[name] = {"value": float(value), "low": float(low), "high": float(high)} if np.isfinite(value) else None
    return found


def scored(truth: Ints, predicted: Floats, groups: Ints | None = None) -> dict[str, Any]:
    """AUC, average precision, Brier score, and lift in the top tenth."""
    return with_intervals(_measurer(truth, predicted), len(truth), groups) | {
        "cases": len(truth),
        "positives": int(truth.sum()),
    }


def auc_gain(truth: Ints, better: Floats, plainer: Floats, groups: Ints | None = None) -> dict[str, float] | None:
    """The difference of two AUCs on the same cases."""
    one, other = _measurer(truth, better), _measurer(truth, plainer)
    return with_intervals(lambda weights: {"gain": one(weights)["auc"] - other(weights)["auc"]}, len(truth), groups)[
        "gain"
    ]


def mean_of(values: Floats) -> dict[str, float] | None:
    return (
        with_intervals(lambda weights: {"mean": weights @ values / weights.sum()}, len(values))["mean"]
        if len(values)
        else None
    )


def f1(truth: Ints, called: Ints) -> float:
    return float(2 * (truth & called).sum() / max(truth.sum() + called.sum(), 1))


def mcnemar(one_right: Ints, other_right: Ints) -> float:
    """The exact two-sided p-value that two classifiers err equally often."""
    only_one, only_other = int((one_right & ~other_right).sum()), int((other_right & ~one_right).sum())
    return (
        float(min(1, 2 * bdtr(min(only_one, only_other), only_one + only_other, 0.5))) if only_one + only_other else 1.0
    )


def calibration(truth: Ints, predicted: Floats, bins: int = 10) -> dict[str, list[float]]:
    """Mean prediction and mean outcome in groups of equal size."""
    groups = np.array_split(np.argsort(predicted, kind="stable"), max(2, min(bins, len(truth) // 20)))
    return {
        name: [float(values[group].mean()) for group in groups if len(group)]
        for name, values in (("predicted", predicted), ("observed", truth))
    }


def precision_recall(truth: Ints, predicted: Floats, points: int = 40) -> dict[str, list[float]]:
    found = np.cumsum(truth[np.argsort(-predicted, kind="stable")])
    places = np.searchsorted(found, np.ceil(np.linspace(0, found[-1], points + 1)[1:]))
    return {"recall": (found[places] / found[-1]).tolist(), "precision": (found[places] / (places + 1)).tolist()}


def spoken(score: dict[str, float] | None) -> str:
    return f"{score['value']:.3f} ({score['low']:.3f} to {score['high']:.3f})" if score else "unknown"
