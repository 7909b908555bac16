"""The probability that a petition succeeds. Its signatures and status are outcomes only, never features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.model_selection import RepeatedStratifiedKFold

from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.learning.blend import BlendSettings, fit_blend
from groundswell.analytics.learning.linear import fit_logistic
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import TreeSettings
from groundswell.analytics.text.weighting import compute_idf, normalise_rows
from groundswell.graph.parallel import map_on_threads

FOLDS = 5
# With few petitions, one split into folds leaves much to chance, so the predictions of several splits are averaged.
_REPEATS = 3
_MOST_PETITIONS_TO_REPEAT = 5000
_MIN_ROWS_FOR_TREES = 500
_TREES = TreeSettings(rounds=80, learning_rate=0.05, max_depth=4, min_leaf_rows=30, l2_penalty=20, column_share=0.3)
_RIDGE_PENALTY = 3.0


@dataclass(frozen=True)
class Fold:
    """One split of the petitions.

    Attributes:
        train_rows: The petitions to learn from.
        test_rows: The petitions to predict.
        word_scores: For every petition, the outcome and the log of the signatures that its words predict.
            No petition's score comes from a model that learned from it.
    """

    train_rows: Ints
    test_rows: Ints
    word_scores: Floats


def make_folds(terms: csr_array, outcomes: Floats, log_signatures: Floats, seed: int) -> list[Fold]:
    """Split the petitions with a known outcome into folds, and add one that learns from them all to score the rest.

    Args:
        terms: Petitions by terms.
        outcomes: 1 for success, 0 for failure, NaN if unknown.
        log_signatures: A finer measure of the outcome, from which words are learned better.
        seed: The seed of the splits.
    """
    known = np.flatnonzero(~np.isnan(outcomes))
    unknown = np.flatnonzero(np.isnan(outcomes))
    repeats = _REPEATS if len(known) <= _MOST_PETITIONS_TO_REPEAT else 1
    splits = list(_split_stratified(known, outcomes, seed, repeats))
    if len(unknown):
        splits.append((known, unknown))

    def make_fold(split: tuple[Ints, Ints]) -> Fold:
        train_rows, test_rows = split
        return Fold(train_rows, test_rows, _score_words(terms, outcomes, log_signatures, train_rows, test_rows, seed))

    return list(map_on_threads(make_fold, splits, THREADS))


def predict_out_of_fold(folds: list[Fold], columns: Floats, outcomes: Floats, seed: int) -> Floats:
    """Return each petition's probability of success, from blends that did not learn from it.

    Args:
        folds: The splits.
        columns: Petitions by features. The folds' word scores are added to them.
        outcomes: 1 for success, 0 for failure, NaN if unknown.
        seed: The seed of the trees.
    """

    def predict(fold: Fold) -> Floats:
        features = np.c_[fold.word_scores, columns]
        settings = BlendSettings(_TREES, max(features.shape[1] / 2, 1), min_rows_for_trees=_MIN_ROWS_FOR_TREES)
        blend = fit_blend(TrainingSet(features, outcomes).select_rows(fold.train_rows), settings, seed)
        return blend.predict(features[fold.test_rows])

    return average_over_folds(folds, list(map_on_threads(predict, folds, THREADS)))


def predict_from_goal(log_goals: Floats, outcomes: Floats) -> Floats:
    """Return the baseline: each petition's probability of success from a regression on its goal alone.

    It is fitted on all known outcomes. Folds would break the ties between equal goals against each petition's own
    outcome, and so make the baseline look weaker than it is.

    Args:
        log_goals: One column, with the log of each petition's goal.
        outcomes: 1 for success, 0 for failure, NaN if unknown.
    """
    known = np.flatnonzero(~np.isnan(outcomes))
    regression = fit_logistic(TrainingSet(log_goals, outcomes).select_rows(known))
    return expit(regression.predict_raw(log_goals))


def average_over_folds(folds: list[Fold], predictions: list[Floats]) -> Floats:
    """Return each petition's mean prediction, given each fold's predictions for its test rows."""
    rows = np.concatenate([fold.test_rows for fold in folds])
    return np.bincount(rows, np.concatenate(predictions)) / np.bincount(rows)


def _split_stratified(rows: Ints, outcomes: Floats, seed: int, repeats: int = 1) -> Iterator[tuple[Ints, Ints]]:
    labels = outcomes[rows].astype(np.int64)
    folds = RepeatedStratifiedKFold(
        n_splits=min(FOLDS, np.bincount(labels).min()), n_repeats=repeats, random_state=seed
    )
    for train, test in folds.split(rows, labels):
        yield rows[train], rows[test]


def _score_words(
    terms: csr_array, outcomes: Floats, log_signatures: Floats, train_rows: Ints, test_rows: Ints, seed: int
) -> Floats:
    """Fit ridge regressions on TF-IDF: in inner folds for the training rows, and on all of those for the test rows."""
    idf = compute_idf(terms[train_rows])
    tf_idf = normalise_rows(terms, idf)[:, np.flatnonzero(idf)]
    scores = np.zeros((len(outcomes), 2))
    if not tf_idf.shape[1]:
        return scores
    for fit_rows, scored_rows in [*_split_stratified(train_rows, outcomes, seed), (train_rows, test_rows)]:
        usual = float(np.nanmean(np.r_[log_signatures[fit_rows], 0]))
        targets = np.c_[outcomes[fit_rows], np.nan_to_num(log_signatures[fit_rows], nan=usual)]
        ridge = Ridge(_RIDGE_PENALTY, solver="lsqr", tol=1e-3).fit(tf_idf[fit_rows], targets)
        scores[scored_rows] = ridge.predict(tf_idf[scored_rows]) - targets.mean(axis=0)
    return scores
