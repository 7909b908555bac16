"""The churn model: a blend fitted to one set of features."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.churn.samples import CutoffSample, Feature
from groundswell.analytics.churn.summary import ModelName
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.blend import Blend, BlendSettings, fit_blend
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import TreeSettings

FEWEST_OF_A_CLASS = 10
_TREES = TreeSettings(rounds=100, learning_rate=0.06, max_depth=4, min_leaf_rows=60, l2_penalty=20, column_share=0.25)
_MIN_ROWS_FOR_TREES = 400
_MAX_ROWS_FOR_TREES = 30_000
_PENALTY_PER_FEATURE = 2.0
_MAX_PENALTY = 200
# A case counts half as much for every so many horizons of age.
_HALF_LIFE = 4


@dataclass(frozen=True)
class ChurnModel:
    """A blend, and the mask of the columns that it uses."""

    used: Ints
    blend: Blend

    def predict_raw(self, columns: Floats) -> Floats:
        """Return each case's logit of leaving."""
        return self.blend.predict_raw(columns[:, self.used])

    def compute_contributions(self, columns: Floats) -> Floats:
        """Return what each column adds to each case's logit, with zeros for the columns that it doesn't use."""
        contributions = np.zeros(columns.shape)
        contributions[:, self.used] = self.blend.compute_contributions(columns[:, self.used])
        return contributions


def gather_training_set(samples: list[CutoffSample], time: int, horizon: int) -> TrainingSet | None:
    """Gather the cases whose outcome was known at a time, weighted by their age.

    Args:
        samples: The cases at each cutoff.
        time: The time of training, in milliseconds.
        horizon: The horizon, in milliseconds.

    Returns:
        The cases, or None if too few users had left or too few had stayed.
    """
    known = [sample for sample in samples if time in sample.churned]
    if not known:
        return None
    churned = np.concatenate([sample.churned[time] for sample in known])
    if min(churned.sum(), (~churned).sum()) < FEWEST_OF_A_CLASS:
        return None
    ages = (time - np.concatenate([sample.cases.at for sample in known])) / horizon
    weights = 0.5 ** (ages / _HALF_LIFE)
    return TrainingSet(np.vstack([sample.columns for sample in known]), churned, weights / weights.mean())


def list_feature_sets(features: list[Feature]) -> dict[ModelName, Ints]:
    """Return a mask of the columns for each set of features that the data allows."""
    families = np.array([feature.family for feature in features])
    sets: dict[ModelName, Ints] = {
        "recency": np.array([feature.name == "days_since_last_activity" for feature in features]),
        "activity": families == "activity",
    }
    if "text" in families:
        sets["activity_and_text"] = families != "network"
    if "network" in families:
        sets["with_network"] = np.ones(len(features), bool)
    return sets


def fit_churn_model(training: TrainingSet, used: Ints, seed: int) -> ChurnModel:
    """Fit a blend to some of the columns. The trees see only the latest cases.

    Args:
        training: The cases, weighted by age.
        used: The mask of the columns to use.
        seed: The seed of every random choice.
    """
    assert training.weights is not None
    # Within a cutoff, rows are in the order of ids, so a tie in age is broken by chance.
    tie_breaks = np.random.default_rng(seed).random(len(training.labels))
    latest_rows = np.sort(np.lexsort((tie_breaks, training.weights))[-_MAX_ROWS_FOR_TREES:])
    penalty = min(_MAX_PENALTY, _PENALTY_PER_FEATURE * used.sum())
    settings = BlendSettings(_TREES, penalty, min_rows_for_trees=_MIN_ROWS_FOR_TREES)
    training = training.select_columns(used)
    return ChurnModel(used, fit_blend(training, settings, seed, for_trees=training.select_rows(latest_rows)))
