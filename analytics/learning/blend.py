"""The classifier behind most predictions: a weighted mean of the logits of logistic regression and boosted trees."""

from dataclasses import dataclass

from scipy.special import expit

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.linear import Logistic, fit_logistic
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import Trees, TreeSettings, fit_trees


@dataclass(frozen=True)
class BlendSettings:
    """How a blend is fitted.

    Attributes:
        trees: How the trees are grown.
        l2_penalty: The logistic regression's penalty.
        linear_share: The logistic regression's weight in the mean.
        min_rows_for_trees: With fewer training rows than this, the logistic regression is used alone.
    """

    trees: TreeSettings
    l2_penalty: float
    linear_share: float = 0.5
    min_rows_for_trees: int = 0


@dataclass(frozen=True)
class Blend:
    """A fitted blend. `trees` is None where the logistic regression is used alone."""

    linear: Logistic
    trees: Trees | None
    linear_share: float

    def predict_raw(self, columns: Floats) -> Floats:
        """Return each row's logit."""
        linear = self.linear.predict_raw(columns)
        return self._mix(linear, self.trees.predict_raw(columns)) if self.trees else linear

    def predict(self, columns: Floats) -> Floats:
        """Return each row's probability, without calibration."""
        return expit(self.predict_raw(columns))

    def compute_contributions(self, columns: Floats) -> Floats:
        """Return rows by columns: what each column adds to each row's logit."""
        linear = self.linear.compute_contributions(columns)
        return self._mix(linear, self.trees.compute_contributions(columns)) if self.trees else linear

    def _mix(self, from_linear: Floats, from_trees: Floats) -> Floats:
        return self.linear_share * from_linear + (1 - self.linear_share) * from_trees


def fit_blend(
    training: TrainingSet, settings: BlendSettings, seed: int, *, for_trees: TrainingSet | None = None
) -> Blend:
    """Fit a logistic regression and boosted trees.

    Args:
        training: The rows to learn from, with labels of 0 and 1.
        settings: How both are fitted and weighted.
        seed: The seed of the trees.
        for_trees: The rows for the trees, if they are to learn from other rows than the regression.
    """
    linear = fit_logistic(training, settings.l2_penalty)
    for_trees = for_trees or training
    # Trees add nothing but noise to a regression on one column.
    is_worthwhile = len(training.labels) >= settings.min_rows_for_trees and training.columns.shape[1] > 1
    trees = fit_trees(for_trees, settings.trees, seed) if is_worthwhile and for_trees.has_both_classes else None
    return Blend(linear, trees, settings.linear_share)
