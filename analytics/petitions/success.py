"""The probability that a petition succeeds. Its signatures and status are outcomes only, never features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import fit_logistic
from groundswell.analytics.text.weighting import compute_idf, normalise_rows

FOLDS = 5
_FEWEST_FOR_TREES = 500
_TREES = Shape(rounds=80, rate=0.05, depth=4, fewest_in_a_leaf=30, penalty=20, share_of_columns=0.3)
_RIDGE = 3.0


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints
    # What the word models say of the training petitions, each left out in turn, and of the test petitions.
    words: Floats


def stratified(rows: Ints, truth: Ints, seed: int) -> Iterator[tuple[Ints, Ints]]:
    shuffled = np.random.default_rng(seed).permutation(rows)
    dealt = shuffled[np.argsort(truth[shuffled], kind="stable")]
    for fold in range(FOLDS):
        yield np.sort(np.delete(dealt, np.s_[fold::FOLDS])), np.sort(dealt[fold::FOLDS])


def make_folds(terms: csr_array, outcome: Floats, support: Floats, seed: int) -> list[Fold]:
    """Five folds of the petitions with a known outcome, and one that learns from all of them to score the rest.

    `support` is a finer measure of the outcome, the log of the signatures, from which words are learned better.
    """
    known, unknown = np.flatnonzero(~np.isnan(outcome)), np.flatnonzero(np.isnan(outcome))
    folds = []
    for train, test in [*stratified(known, outcome, seed), *([(known, unknown)] if len(unknown) else [])]:
        weights = compute_idf(terms[train])
        weighted, words = normalise_rows(terms, weights)[:, np.flatnonzero(weights)], np.zeros((len(outcome), 2))
        if weighted.shape[1]:
            for taught, told in [*stratified(train, outcome, seed), (train, test)]:
                words[told] = _ridge(
                    weighted,
                    np.c_[outcome, np.nan_to_num(support, nan=float(np.nanmean(np.r_[support[taught], 0])))],
                    taught,
                    told,
                )
        folds.append(Fold(train, test, words))
    return folds


def _ridge(terms: csr_array, targets: Floats, train: Ints, test: Ints) -> Floats:
    from sklearn.linear_model import Ridge

    model = Ridge(_RIDGE, solver="lsqr", tol=1e-3).fit(terms[train], targets[train])
    return model.predict(terms[test]) - targets[train].mean(axis=0)


def out_of_fold(folds: list[Fold], columns: Floats, outcome: Floats, seed: int, *, with_words: bool = True) -> Floats:
    chances = np.full(len(outcome), np.nan)
    for fold in folds:
        design = np.c_[fold.words, columns] if with_words else columns
        train, truth = design[fold.train], outcome[fold.train]
        logits = [fit_logistic(train, truth, max(design.shape[1] / 2, 1)).logits(design[fold.test])]
        if len(truth) >= _FEWEST_FOR_TREES:
            logits.append(fit_trees(train, truth, _TREES, seed=seed).logits(design[fold.test]))
        chances[fold.test] = expit(np.mean(logits, axis=0))
    return chances
