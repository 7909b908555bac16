"""The paper's tables: four classifiers on the modules' scores, and each module alone."""

from typing import Any

import numpy as np
from scipy.special import expit

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import Scaling, fit_logistic
from groundswell.analytics.petitions.issues import learn_issues
from groundswell.analytics.petitions.success import Fold
from groundswell.analytics.text.tokens import Corpus

BOOSTED = "boosted trees"
_MODULES = {
    "issue": ("issue",),
    "petition": ("petition",),
    "social": ("social",),
    "issue and petition": ("issue", "petition"),
}
_NEIGHBOURS = 15


def compare(
    folds: list[Fold], stems: Corpus, modules: dict[str, Floats], outcome: Floats, issues: int, seed: int
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Out-of-fold probabilities by classifier, with all modules; and by module, with boosted trees."""
    by_model: dict[str, Floats] = {}
    by_module: dict[str, Floats] = {}
    for fold in folds:
        parts, truth = (
            modules | {"issue": learn_issues(stems, fold.train, issues, seed).infer_mixtures(stems)},
            outcome[fold.train],
        )
        everything = np.hstack(list(parts.values()))
        for name, classify in _CLASSIFIERS.items():
            by_model.setdefault(name, np.full(len(outcome), np.nan))[fold.test] = classify(
                everything[fold.train], truth, everything[fold.test]
            )
        for name, chosen in _MODULES.items():
            columns = np.hstack([parts[module] for module in chosen])
            if np.nan_to_num(columns).std(axis=0).any():
                by_module.setdefault(name, np.full(len(outcome), truth.mean()))[fold.test] = _boosted(
                    columns[fold.train], truth, columns[fold.test]
                )
    return by_model, by_module | {"all": by_model[BOOSTED]}


def _boosted(train: Floats, truth: Floats, test: Floats) -> Floats:
    return expit(
        fit_trees(
            train, truth, Shape(rounds=40, rate=0.08, depth=3, fewest_in_a_leaf=min(20, len(truth) // 8 + 1))
        ).logits(test)
    )


def _scikit(model: Any, train: Floats, truth: Floats, test: Floats) -> Floats:
    return model.fit(train, truth).predict_proba(test)[:, 1]


def _neighbours(train: Floats, truth: Floats, test: Floats) -> Floats:
    from sklearn.neighbors import KNeighborsClassifier

    scale = Scaling.of(train)
    return _scikit(
        KNeighborsClassifier(min(_NEIGHBOURS, len(truth) // 2), algorithm="brute"), scale(train), truth, scale(test)
    )


def _bayes(train: Floats, truth: Floats, test: Floats) -> Floats:
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.preprocessing import MinMaxScaler

    scale = MinMaxScaler(clip=True).fit(np.nan_to_num(train)).transform
    return _scikit(MultinomialNB(), scale(np.nan_to_num(train)), truth, scale(np.nan_to_num(test)))


_CLASSIFIERS = {
    BOOSTED: _boosted,
    "logistic regression": lambda train, truth, test: expit(fit_logistic(train, truth).logits(test)),
    "k nearest neighbours": _neighbours,
    "multinomial naive Bayes": _bayes,
}
