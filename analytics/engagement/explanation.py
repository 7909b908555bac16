"""What goes with engagement: the experiments of Karbasian, Purohit and Johri, and of Artzi, Pantel and Gamon."""

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.engagement.examples import FEWEST_OF_A_CLASS, TRAINING_SHARE, Examples
from groundswell.analytics.engagement.summary import ExplanationSummary, FeatureWeight, GroupScore, SchemeScore
from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.linear import fit_logistic, fit_scaling, run_wald_tests
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import TreeSettings, fit_trees
from groundswell.analytics.result import Result
from groundswell.graph.parallel import map_on_threads

_COARSE_CONTENT = ("lexicon", "topic", "soft_cluster", "hard_cluster")
_LOCAL_CONTENT = ("fine_content", *_COARSE_CONTENT)
_AGGREGATE = ("history", "ratio_buckets", "word_model")
# The groups of features in each of the paper's schemes, under the paper's names.
SCHEMES = {
    "All": ("user", *_LOCAL_CONTENT),
    "Content-All": _LOCAL_CONTENT,
    "Content-Coarse": _COARSE_CONTENT,
    "Content-Hashtags": ("soft_cluster", "hard_cluster"),
    "Content-Topics": ("topic",),
    "Content-Sentiments": ("lexicon",),
    "Content-Fine": ("fine_content",),
    "User": ("user",),
}
_MARGINS = {
    "all_over_user": ("All", "User"),
    "all_over_fine_content": ("All", "Content-Fine"),
    "content_over_user": ("Content-All", "User"),
}
# An SVM's cost grows with the square of its cases.
_MAX_SVM_ROWS_PER_CLASS = 2500
_MAX_TUNING_ROWS = 1000
_MAX_TREE_ROWS = 20_000
_MAX_WEIGHT_ROWS = 100_000
_TREES = TreeSettings(rounds=60, learning_rate=0.12, max_depth=5, l2_penalty=10, column_share=0.4)
_WEIGHT_PENALTY = 5
_SIGNIFICANCE = 0.05
_WEIGHTS_PER_SIDE = 8

# An experiment, and the features that it had.
_Trial = tuple[str, str]


def explain_engagement(examples: Examples, seed: int) -> Result:
    """Compare groups of features, and weigh single ones.

    Returns:
        The tables `schemes`, `feature_groups`, `precision_recall` and `weights`, and an `ExplanationSummary`.
    """
    target = examples.targets[0]
    rows, outcomes = examples.find_labelled(target)
    is_verified = examples.batch.numbers("verified")[rows] == 1
    schemes = _score_schemes(examples, rows, outcomes == 1, "all", seed)
    accuracy = {row["scheme"]: row["accuracy"] for row in schemes}
    schemes += _score_schemes(examples, rows[is_verified], outcomes[is_verified] == 1, "verified", seed)

    labels, trials = _run_group_trials(examples, "p_response" if "p_response" in examples.targets else target, seed)
    groups = [_score_trial(trial, labels, probabilities) for trial, probabilities in trials.items()]
    curves = {
        features: metrics.compute_precision_recall_curve(labels, probabilities)
        for (_, features), probabilities in trials.items()
    }
    weights = _weigh_features(examples, target)
    significant = [row for row in weights if row["p_value"] < _SIGNIFICANCE]
    del significant[_WEIGHTS_PER_SIDE:-_WEIGHTS_PER_SIDE]
    summary: ExplanationSummary = {
        "target": target,
        "schemes": schemes,
        "margins": {
            name: accuracy[one] - accuracy[other]
            for name, (one, other) in _MARGINS.items()
            if one in accuracy and other in accuracy
        },
        "groups": groups,
        "curves": {group: curves[f"+ {group}"] for group in examples.groups if f"+ {group}" in curves},
        "weights": significant,
    }
    curve_rows = [
        {"features": features, "recall": recall, "precision": precision}
        for features, curve in curves.items()
        for recall, precision in zip(curve["recall"], curve["precision"], strict=True)
    ]
    tables = {
        "schemes": pl.DataFrame(schemes, infer_schema_length=None),
        "feature_groups": pl.DataFrame(groups),
        "precision_recall": pl.DataFrame(curve_rows),
        "weights": pl.DataFrame(weights),
    }
    return Result({name: table for name, table in tables.items() if table.height}, summary)


def _score_schemes(examples: Examples, rows: Ints, labels: Ints, accounts: str, seed: int) -> list[SchemeScore]:
    """Follow the paper: balanced classes, the latest fifth held out, z-scores, and an SVM for each scheme."""
    random = np.random.default_rng(seed)
    train = _draw_balanced(labels, rows < examples.split, TRAINING_SHARE, random)
    test = _draw_balanced(labels, rows >= examples.split, 1 - TRAINING_SHARE, random)
    if train is None or test is None:
        return []
    scaling = fit_scaling(examples.columns[rows[train]])
    training = TrainingSet(scaling.transform(examples.columns[rows[train]]), labels[train])
    test_columns = scaling.transform(examples.columns[rows[test]])
    varies = np.isfinite(scaling.spread)
    masks = {name: np.isin(examples.column_groups, groups) & varies for name, groups in SCHEMES.items()}
    masks = {name: mask for name, mask in masks.items() if mask.any()}

    def classify(mask: Ints) -> Ints:
        return _fit_svm(training.select_columns(mask)).predict(test_columns[:, mask])

    predictions = dict(zip(masks, map_on_threads(classify, masks.values(), THREADS), strict=True))
    is_right = {name: predicted == labels[test] for name, predicted in predictions.items()}
    scores: list[SchemeScore] = []
    for name, predicted in predictions.items():
        accuracy = metrics.estimate_mean(is_right[name].astype(float))
        assert accuracy
        scores.append(
            {
                "scheme": name,
                "accounts": accounts,
                "accuracy": accuracy["value"],
                "low": accuracy["low"],
                "high": accuracy["high"],
                "f1": metrics.compute_f1(labels[test], predicted),
                "mcnemar_p": None if name == "All" else metrics.run_mcnemar_test(is_right["All"], is_right[name]),
                "cases": len(test),
            }
        )
    return scores


def _draw_balanced(labels: Ints, is_eligible: Ints, share: float, random: np.random.Generator) -> Ints | None:
    """Draw equally many rows of each class, or None if there are too few. `share` scales both limits."""
    positives = np.flatnonzero(is_eligible & labels)
    negatives = np.flatnonzero(is_eligible & ~labels)
    size = min(len(positives), len(negatives), round(_MAX_SVM_ROWS_PER_CLASS * share))
    if size < FEWEST_OF_A_CLASS * share:
        return None
    drawn = [random.choice(rows, size, replace=False) for rows in (positives, negatives)]
    return random.permutation(np.concatenate(drawn))


def _fit_svm(training: TrainingSet) -> SVC:
    """Fit an SVM whose penalty is tuned by F1 in five folds."""
    tuning = training.select_rows(slice(_MAX_TUNING_ROWS))
    search = GridSearchCV(SVC(), {"C": [0.3, 1, 3]}, scoring="f1", cv=5, refit=False)
    search.fit(tuning.columns, tuning.labels)
    return SVC(**search.best_params_).fit(training.columns, training.labels)


def _run_group_trials(examples: Examples, target: str, seed: int) -> tuple[Ints, dict[_Trial, Floats]]:
    """Add the groups one by one, leave each out, and try maximum entropy in place of trees.

    Returns:
        The test posts' labels, and each trial's probabilities for them.
    """
    training = examples.select_training_set(target, _MAX_TREE_ROWS, before_split=True)
    test_rows, outcomes = examples.find_labelled(target, slice(examples.split, None))
    test = TrainingSet(examples.held_out[test_rows - examples.split], outcomes == 1)
    if not (training.has_both_classes and test.has_both_classes):
        return test.labels, {}
    varies = np.nan_to_num(training.columns).std(axis=0) > 0
    usable = [group for group in examples.groups if varies[examples.column_groups == group].any()]
    groups_by_trial = {("added", f"+ {group}"): usable[: place + 1] for place, group in enumerate(usable)}
    omissions = {group: (group,) for group in usable} | {"local_content": _LOCAL_CONTENT, "aggregate": _AGGREGATE}
    for name, omitted in omissions.items():
        if kept := [group for group in usable if group not in omitted]:
            groups_by_trial["left out", f"without {name}"] = kept

    def predict(groups: list[str]) -> Floats:
        mask = np.isin(examples.column_groups, groups)
        return expit(fit_trees(training.select_columns(mask), _TREES, seed).predict_raw(test.columns[:, mask]))

    trials = dict(zip(groups_by_trial, map_on_threads(predict, groups_by_trial.values(), THREADS), strict=True))
    trials["model", "maximum entropy, all features"] = expit(fit_logistic(training, 10).predict_raw(test.columns))
    return test.labels, trials


def _score_trial(trial: _Trial, labels: Ints, probabilities: Floats) -> GroupScore:
    scores = metrics.evaluate(labels, probabilities)
    assert scores["auc"] and scores["average_precision"]
    experiment, features = trial
    return {
        "experiment": experiment,
        "features": features,
        "auc": scores["auc"]["value"],
        "low": scores["auc"]["low"],
        "high": scores["auc"]["high"],
        "average_precision": scores["average_precision"]["value"],
    }


def _weigh_features(examples: Examples, target: str) -> list[FeatureWeight]:
    """Measure each feature's effect, for one standard deviation more with all else equal. The most helpful is first."""
    columns = np.flatnonzero(np.isin(examples.column_groups, SCHEMES["All"]))
    training = examples.select_training_set(target, _MAX_WEIGHT_ROWS, before_split=False).select_columns(columns)
    model = fit_logistic(training, _WEIGHT_PENALTY)
    standard_errors, p_values = run_wald_tests(model, training, _WEIGHT_PENALTY)
    terms_by_subject = {
        f"{kind}_{number}": ", ".join(terms)
        for kind, subjects in examples.subjects.terms.items()
        for number, terms in enumerate(subjects)
    }
    weights: list[FeatureWeight] = []
    for place in np.flatnonzero(np.isfinite(model.scaling.spread)):
        name = examples.column_names[columns[place]]
        weights.append(
            {
                "group": str(examples.column_groups[columns[place]]),
                "name": terms_by_subject.get(name, name),
                "weight": float(model.weights[place]),
                "standard_error": float(standard_errors[place]),
                "p_value": float(p_values[place]),
            }
        )
    return sorted(weights, key=lambda row: -row["weight"])
