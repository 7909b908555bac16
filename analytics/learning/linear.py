"""Logistic regression and calibration, fitted by scikit-learn and kept as plain arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr
lazy from sklearn.linear_model import LogisticRegression

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.training_set import TrainingSet

_MAX_Z_SCORE = 5
_ROWS_PER_BATCH = 2000
# With more rows, a fit takes half the time in single precision, and its sampling error is far above the rounding.
_MOST_ROWS_IN_DOUBLE_PRECISION = 20_000
# Calibration starts from this many imaginary cases at each of two logits, whose predictions came true as they stood.
_PRIOR_LOGITS = (-2.0, 2.0)
_PRIOR_CASES = 9.5
_MIN_SLOPE = 0.05


@dataclass(frozen=True)
class Scaling:
    """Each column's mean, and its standard deviation, which is infinite for a column that never varies."""

    centre: Floats
    spread: Floats

    def transform(self, columns: Floats) -> Floats:
        """Return z-scores. An unknown value counts as the mean, and outliers are clipped."""
        z_scores = np.clip((columns - self.centre) / self.spread, -_MAX_Z_SCORE, _MAX_Z_SCORE)
        z_scores[np.isnan(z_scores)] = 0
        return z_scores


def fit_scaling(columns: Floats) -> Scaling:
    """Measure the mean and spread of each column's known values."""
    batches = _split_into_batches(columns)
    counts = np.maximum(sum(np.isfinite(batch).sum(axis=0) for batch in batches), 1)

    def average(values: Iterable[Floats]) -> Floats:
        return sum(batch.sum(axis=0, where=np.isfinite(batch), dtype=np.float64) for batch in values) / counts

    centre = average(batches)
    spread = np.sqrt(average(np.square(batch - centre) for batch in batches))
    return Scaling(centre, np.where(spread > 1e-9, spread, np.inf))


def _split_into_batches(columns: Floats) -> list[Floats]:
    """Split rows into batches that stay in the processor's cache."""
    return np.array_split(columns, len(columns) // _ROWS_PER_BATCH + 1)


@dataclass(frozen=True)
class Logistic:
    """A fitted logistic regression, whose weights apply to z-scores."""

    scaling: Scaling
    weights: Floats
    intercept: float

    def predict_raw(self, columns: Floats) -> Floats:
        """Return each row's logit."""
        # Summed row by row, so that a row scores the same alone as in a batch.
        sums = [self.compute_contributions(batch).sum(axis=1) for batch in _split_into_batches(columns)]
        return np.concatenate(sums) + self.intercept

    def compute_contributions(self, columns: Floats) -> Floats:
        """Return rows by columns: what each column adds to each row's logit."""
        return self.scaling.transform(columns) * self.weights


def fit_logistic(training: TrainingSet, l2_penalty: float = 1.0) -> Logistic:
    """Fit a logistic regression on standardised columns.

    Args:
        training: The rows to learn from, with labels of 0 and 1. If all are equal, the model is a constant.
        l2_penalty: The penalty on the squares of the weights.
    """
    scaling = fit_scaling(training.columns)
    weights = np.zeros(training.columns.shape[1])
    varies = np.isfinite(scaling.spread)
    if not (training.has_both_classes and varies.any()):
        smoothed_rate = (training.labels.sum() + 0.5) / (len(training.labels) + 1)
        return Logistic(scaling, weights, float(logit(smoothed_rate)))
    dtype = np.float32 if len(training.labels) > _MOST_ROWS_IN_DOUBLE_PRECISION else np.float64
    batches = _split_into_batches(training.columns)
    z_scores = np.concatenate([scaling.transform(batch)[:, varies].astype(dtype) for batch in batches])
    weights[varies], intercept = _solve(TrainingSet(z_scores, training.labels, training.weights), l2_penalty)
    return Logistic(scaling, weights, intercept)


def run_wald_tests(model: Logistic, training: TrainingSet, l2_penalty: float) -> tuple[Floats, Floats]:
    """Test whether each weight is zero.

    Args:
        model: The fitted model.
        training: The rows that it was fitted to.
        l2_penalty: The penalty that it was fitted with.

    Returns:
        Each weight's standard error, and its two-sided p-value.
    """
    probabilities = expit(model.predict_raw(training.columns))
    variances = probabilities * (1 - probabilities)
    if training.weights is not None:
        variances = variances * training.weights
    design = np.c_[model.scaling.transform(training.columns), np.ones(len(variances))]
    penalties = np.r_[np.full(len(model.weights), l2_penalty), 0]
    hessian = design.T @ (design * variances[:, None]) + np.diag(penalties)
    standard_errors = np.sqrt(np.diag(np.linalg.inv(hessian)))[:-1]
    return standard_errors, 2 * ndtr(-np.abs(model.weights) / standard_errors)


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling of logits. The default leaves them as they are."""

    slope: float = 1.0
    shift: float = 0.0

    def predict(self, logits: Floats) -> Floats:
        """Return the calibrated probability for each logit."""
        return expit(self.slope * logits + self.shift)


def fit_calibration(logits: Floats, labels: Floats) -> Calibration:
    """Fit Platt's scaling. With few cases, it stays close to leaving the logits as they are.

    Args:
        logits: A model's predictions for cases that it did not learn from.
        labels: What happened in those cases.
    """
    prior_logits = np.array(_PRIOR_LOGITS)
    prior_labels = np.repeat([1, 0], len(prior_logits))
    prior_weights = _PRIOR_CASES * np.r_[expit(prior_logits), expit(-prior_logits)]
    training = TrainingSet(
        np.r_[logits, prior_logits, prior_logits][:, None],
        np.r_[labels, prior_labels],
        np.r_[np.ones(len(labels)), prior_weights],
    )
    (slope,), shift = _solve(training, l2_penalty=1e-6)
    return Calibration(max(float(slope), _MIN_SLOPE), shift)


def _solve(training: TrainingSet, l2_penalty: float) -> tuple[Floats, float]:
    """Return the weights and the intercept of most penalised likelihood."""
    regression = LogisticRegression(alpha=l2_penalty, solver="newton-cholesky", tol=1e-5)
    regression.fit(training.columns, training.labels.astype(np.int8), training.weights)
    return regression.coef_[0].astype(np.float64), float(regression.intercept_[0])
