"""The churn model: for each set of features, the mean of a logistic regression and boosted trees."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.churn.samples import CutoffSample, Feature
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import Logistic, fit_logistic
from groundswell.analytics.learning.trees import Trees

RECENCY, ACTIVITY, TEXT, NETWORK = "recency alone", "activity", "activity and text", "all, with the network"
FEWEST_OF_A_CLASS = 10
_TREES = Shape(rounds=100, rate=0.06, depth=4, fewest_in_a_leaf=60, penalty=20, share_of_columns=0.25)
_FEWEST_FOR_TREES, _MOST_FOR_TREES = 400, 30_000
_MOST_PENALTY = 200
# An example counts half as much for every so many horizons of age.
_HALF_LIFE = 4


@dataclass(frozen=True)
class Examples:
    columns: Floats
    churned: Ints
    weights: Floats

    @classmethod
    def known_at(cls, time: int, samples: list[CutoffSample], horizon: int) -> "Examples | None":
        """The cases whose outcome could be told by then; None if either outcome is too rare."""
        known = [sample for sample in samples if time in sample.churned]
        churned = np.concatenate([np.empty(0, bool), *(sample.churned[time] for sample in known)])
        if min(churned.sum(), (~churned).sum()) < FEWEST_OF_A_CLASS:
            return None
        weights = 0.5 ** ((time - np.concatenate([sample.cases.at for sample in known])) / horizon / _HALF_LIFE)
        return cls(np.vstack([sample.columns for sample in known]), churned, weights / weights.mean())


@dataclass(frozen=True)
class Model:
    used: Ints
    linear: Logistic
    trees: Trees | None

    def logits(self, columns: Floats) -> Floats:
        return np.mean([part.logits(columns[:, self.used]) for part in (self.linear, self.trees) if part], axis=0)

    def contributions(self, columns: Floats) -> Floats:
        credit = np.zeros(columns.shape)
        credit[:, self.used] = np.mean(
            [part.contributions(columns[:, self.used]) for part in (self.linear, self.trees) if part], axis=0
        )
        return credit


def feature_sets(features: list[Feature]) -> dict[str, Ints]:
    """The sets that the data allows, each holding the one before."""
    families = np.array([feature.family for feature in features])
    sets = {
        RECENCY: np.array([feature.name == "days_since_last_activity" for feature in features]),
        ACTIVITY: families == "activity",
    }
    sets |= {TEXT: families != "network"} if "text" in families else {}
    return sets | ({NETWORK: families != ""} if "network" in families else {})


def fit(examples: Examples, used: Ints, seed: int) -> Model:
    columns, churned, weights = examples.columns[:, used], examples.churned, examples.weights
    linear = fit_logistic(columns, churned, min(_MOST_PENALTY, 2.0 * used.sum()), weights)
    # Within a cutoff, rows are in the order of ids, so a tie in age is broken by chance.
    latest = np.sort(np.lexsort((np.random.default_rng(seed).random(len(weights)), weights))[-_MOST_FOR_TREES:])
    if used.sum() == 1 or len(churned) < _FEWEST_FOR_TREES or len(set(churned[latest])) == 1:
        return Model(used, linear, None)
    return Model(
        used, linear, fit_trees(columns[latest], churned[latest], _TREES, case_weights=weights[latest], seed=seed)
    )
