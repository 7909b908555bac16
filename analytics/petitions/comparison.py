"""The tables of Hsieh, Li and Tripathi: four classifiers on their modules' scores, and each module alone."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.linear import fit_logistic, fit_scaling
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import TreeSettings, fit_trees
from groundswell.analytics.petitions.issues import learn_issues
from groundswell.analytics.petitions.scoring import PetitionModel, to_features
from groundswell.analytics.petitions.success import average_over_folds

_MODULE_SETS = {
    "issue": ("issue",),
    "petition": ("petition",),
    "social": ("social",),
    "issue_and_petition": ("issue", "petition"),
}
_NEIGHBOURS = 15


@dataclass(frozen=True)
class Comparison:
    """Each petition's out-of-fold probability: by classifier with all modules, and by module with boosted trees."""

    by_classifier: dict[str, Floats]
    by_module: dict[str, Floats]


def compare_with_paper(model: PetitionModel) -> Comparison:
    """Run the paper's classifiers on the model's own folds. Both tables are empty if it has none."""
    if not model.folds:
        return Comparison({}, {})
    stems = model.corpus.stems
    modules = {
        "petition": to_features(model.case.select("case_score", "information", "comment_count")),
        "social": model.social.select("coverage", "social_score").to_numpy(),
    }
    by_classifier = defaultdict(list)
    by_module = defaultdict(list)
    for fold in model.folds:
        modules["issue"] = learn_issues(stems, fold.train_rows, model.settings.issues, model.seed).infer_mixtures(stems)
        everything = TrainingSet(np.hstack(list(modules.values())), model.outcomes)
        for name, classify in _CLASSIFIERS.items():
            by_classifier[name].append(
                classify(everything.select_rows(fold.train_rows), everything.columns[fold.test_rows])
            )
        for name, chosen in _MODULE_SETS.items():
            columns = np.hstack([modules[module] for module in chosen])
            if np.nan_to_num(columns).std(axis=0).any():
                training = TrainingSet(columns, model.outcomes).select_rows(fold.train_rows)
                by_module[name].append(_classify_by_trees(training, columns[fold.test_rows]))
    by_module["all"] = by_classifier["boosted_trees"]

    def average(predictions: dict[str, list[Floats]]) -> dict[str, Floats]:
        """Average the predictions, leaving out a module that had nothing to go on in some fold."""
        complete = {name: each for name, each in predictions.items() if len(each) == len(model.folds)}
        return {name: average_over_folds(model.folds, each) for name, each in complete.items()}

    return Comparison(average(by_classifier), average(by_module))


def _classify_by_trees(training: TrainingSet, test: Floats) -> Floats:
    min_leaf_rows = min(20, len(training.labels) // 8 + 1)
    settings = TreeSettings(rounds=40, learning_rate=0.08, max_depth=3, min_leaf_rows=min_leaf_rows)
    return expit(fit_trees(training, settings).predict_raw(test))


def _classify_by_regression(training: TrainingSet, test: Floats) -> Floats:
    return expit(fit_logistic(training).predict_raw(test))


def _classify_by_neighbours(training: TrainingSet, test: Floats) -> Floats:
    scaling = fit_scaling(training.columns)
    classifier = KNeighborsClassifier(min(_NEIGHBOURS, len(training.labels) // 2), algorithm="brute")
    classifier.fit(scaling.transform(training.columns), training.labels)
    return classifier.predict_proba(scaling.transform(test))[:, 1]


def _classify_by_naive_bayes(training: TrainingSet, test: Floats) -> Floats:
    classifier = make_pipeline(MinMaxScaler(clip=True), MultinomialNB())
    classifier.fit(np.nan_to_num(training.columns), training.labels)
    return classifier.predict_proba(np.nan_to_num(test))[:, 1]


_CLASSIFIERS = {
    "boosted_trees": _classify_by_trees,
    "logistic_regression": _classify_by_regression,
    "k_nearest_neighbours": _classify_by_neighbours,
    "multinomial_naive_bayes": _classify_by_naive_bayes,
}
