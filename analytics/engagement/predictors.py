"""The models of one target each: the probability of a response, or the expected number of them."""

from dataclasses import dataclass, field, replace

import numpy as np

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.blend import Blend, BlendSettings, fit_blend
from groundswell.analytics.learning.linear import Calibration
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import Trees, TreeSettings, fit_trees

_TREES = TreeSettings(rounds=220, learning_rate=0.05, max_depth=6, max_leaves=24, l2_penalty=10, column_share=0.25)
_COUNT_TREES = replace(_TREES, rounds=80, learning_rate=0.08, max_depth=5)
_SMALL_TRAINING_SET = 1000
_TREES_FOR_SMALL_SETS = replace(_TREES, rounds=80)
# With so many rows each tree is sure enough to take a longer step.
_LARGE_TRAINING_SET = 40_000
_TREES_FOR_LARGE_SETS = replace(_TREES, rounds=100, learning_rate=0.11)
_L2_PENALTY = 30
LINEAR_SHARE = 0.3
_SHARE_BLANKED = 0.06
_AUTHOR_GROUPS = ("user", "network", "history")
_TIME_FEATURES = ("hour", "weekday", "account_age", "hours_since_their_last_post", "days_since_their_first")
# One viral post would otherwise be all that a model of counts learns.
_CLIP_QUANTILE = 0.998


@dataclass(frozen=True)
class ProbabilityPredictor:
    """A calibrated blend."""

    blend: Blend
    calibration: Calibration = field(default_factory=Calibration)

    def predict(self, columns: Floats) -> Floats:
        """Return each post's probability of a response."""
        return self.calibration.predict(self.blend.predict_raw(columns))


@dataclass(frozen=True)
class CountPredictor:
    """Trees with a Poisson loss."""

    trees: Trees

    def predict(self, columns: Floats) -> Floats:
        """Return each post's expected number of responses."""
        return np.exp(self.trees.predict_raw(columns))


Predictor = ProbabilityPredictor | CountPredictor


def fit_probability(training: TrainingSet, groups: dict[str, list[str]], seed: int) -> Blend:
    """Fit a model of whether a post gets a response.

    Args:
        training: The posts, with labels of 0 and 1.
        groups: The names of the columns, by group.
        seed: The seed of every random choice.
    """
    if len(training.labels) < _SMALL_TRAINING_SET:
        trees = _TREES_FOR_SMALL_SETS
    elif len(training.labels) < _LARGE_TRAINING_SET:
        trees = _TREES
    else:
        trees = _TREES_FOR_LARGE_SETS
    blanked = replace(training, columns=_blank_at_random(training.columns, groups, seed))
    return fit_blend(training, BlendSettings(trees, _L2_PENALTY, LINEAR_SHARE), seed, for_trees=blanked)


def fit_count(training: TrainingSet, groups: dict[str, list[str]], seed: int) -> CountPredictor:
    """Fit a model of how many responses a post gets. The arguments are those of `fit_probability`."""
    highest = max(np.quantile(training.labels, _CLIP_QUANTILE), 1)
    clipped = TrainingSet(_blank_at_random(training.columns, groups, seed), np.clip(training.labels, 0, highest))
    return CountPredictor(fit_trees(clipped, _COUNT_TREES, seed, counts=True))


def _blank_at_random(columns: Floats, groups: dict[str, list[str]], seed: int) -> Floats:
    """Take the author, the time or the media from some rows, so that the trees can score a draft that lacks them."""
    features = [(group, name) for group, names in groups.items() for name in names]
    of_author = np.array([group in _AUTHOR_GROUPS and not name.startswith("campaign") for group, name in features])
    of_time = np.array([name in _TIME_FEATURES for _, name in features])
    of_media = np.array([name == "media" for _, name in features])
    counts_posts = np.array([name.endswith(("posts_known", "posts_so_far")) for _, name in features])
    no_author, no_time, no_media = np.random.default_rng(seed).random((3, len(columns))) < _SHARE_BLANKED

    blanked = columns.copy()
    blanked[np.ix_(no_author, of_author)] = np.where(counts_posts, 0, np.nan)[of_author]
    blanked[np.ix_(no_time, of_time)] = np.nan
    blanked[np.ix_(no_media, of_media)] = np.nan
    return blanked
