"""Logistic regression on standardised columns, in which an unknown value counts as the mean."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from groundswell.analytics.compiled import Floats, Ints

_FURTHEST = 5
_MOST_STEPS = 50
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Scaling:
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, columns: Floats) -> "Scaling":
        known = np.isfinite(columns)
        count = np.maximum(known.sum(axis=0), 1)
        centre = np.where(known, columns, 0).sum(axis=0, dtype=np.float64) / count
        spread = np.sqrt(np.square(np.where(known, columns - centre, 0)).sum(axis=0) / count)
        return cls(centre, np.where(spread > 1e-9, spread, np.inf))

    def __call__(self, columns: Floats) -> Floats:
        """z-scores, cut off so that no outlier rules."""
        return np.clip(np.nan_to_num((columns - self.centre) / self.spread), -_FURTHEST, _FURTHEST)


@dataclass(frozen=True)
class Logistic:
    scaling: Scaling
    weights: Floats
    intercept: float
    standard_errors: Floats

    def contributions(self, columns: Floats) -> Floats:
        return self.scaling(columns) * self.weights

    def logits(self, columns: Floats) -> Floats:
        # Summed row by row, so a row scores the same alone as in a batch.
        parts = np.array_split(columns, len(columns) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self.contributions(part).sum(axis=1) for part in parts]) + self.intercept

    def p_values(self) -> Floats:
        """Wald's test that each weight is zero."""
        return 2 * ndtr(-np.abs(self.weights) / self.standard_errors)


def fit_logistic(columns: Floats, truth: Ints, penalty: float = 1.0, case_weights: Floats | None = None) -> Logistic:
    scaling = Scaling.of(columns)
    design = np.c_[scaling(columns), np.ones(len(truth))]
    weights, curvature = newton(design, truth, np.r_[np.full(columns.shape[1], penalty), 1e-3], case_weights)
    return Logistic(scaling, weights[:-1], float(weights[-1]), np.sqrt(np.diag(np.linalg.inv(curvature)))[:-1])


def newton(
    design: Floats, truth: Ints, penalties: Floats, case_weights: Floats | None = None, offset: "Floats | float" = 0
) -> tuple[Floats, Floats]:
    """The weights of most penalised likelihood, and the curvature there, which scikit-learn doesn't give."""
    cases = np.ones(len(truth)) if case_weights is None else case_weights
    weights = np.zeros(design.shape[1])

    def loss(candidate: Floats) -> Floats:
        logits = design @ candidate + offset
        return cases @ (np.logaddexp(0, logits) - truth * logits) + penalties @ candidate**2 / 2

    for _ in range(_MOST_STEPS):
        chance = expit(design @ weights + offset)
        scaled = design * np.sqrt(cases * chance * (1 - chance))[:, None]
        curvature = scaled.T @ scaled + np.diag(penalties)
        step, before = (
            np.linalg.solve(curvature, design.T @ (cases * (truth - chance)) - penalties * weights),
            loss(weights),
        )
        while loss(weights + step) > before and np.abs(step).max() > 1e-9:
            step /= 2
        weights = weights + step
        if np.abs(step).max() < 1e-4:
            break
    return weights, curvature


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling, drawn towards leaving the logits as they are when cases are few."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def of(cls, logits: Floats, truth: Ints) -> "Calibration":
        more, shift = newton(np.c_[logits, np.ones(len(logits))], truth, np.array([8.0, 1.0]), offset=logits)[0]
        return cls(max(1 + float(more), 0.05), float(shift))

    def __call__(self, logits: Floats) -> Floats:
        return expit(self.slope * logits + self.shift)
