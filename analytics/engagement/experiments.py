"""The experiments of Karbasian, Purohit and Johri, and of Artzi, Pantel and Gamon."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.engagement.examples import FEWEST_OF_A_CLASS, Examples
from groundswell.analytics.learning import scores
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import Scaling, fit_logistic
from groundswell.analytics.parallel import map_on_threads
from groundswell.analytics.result import Result

_COARSE = ("lexicon", "topic", "soft_cluster", "hard_cluster")
SCHEMES = {
    "All": ("user", "fine_content", *_COARSE),
    "Content-All": ("fine_content", *_COARSE),
    "Content-Coarse": _COARSE,
    "Content-Hashtags": ("soft_cluster", "hard_cluster"),
    "Content-Topics": ("topic",),
    "Content-Sentiments": ("lexicon",),
    "Content-Fine": ("fine_content",),
    "User": ("user",),
}
_IN_WORDS = {"User": "the author alone", "Content-All": "the content alone", "All": "both"}
_SUBJECTS = {"topic": "the topic", "soft_cluster": "the mix of", "hard_cluster": "hashtags such as"}
_LOCAL_CONTENT, _AGGREGATE = ("fine_content", *_COARSE), ("history", "ratio_buckets", "word_model")
# An SVM's cost grows with the square of its cases.
_MOST_OF_A_CLASS, _MOST_FOR_TUNING, _MOST_ROWS = 2500, 1000, 20_000
_TREES = Shape(rounds=60, rate=0.12, depth=5, penalty=10, share_of_columns=0.4)


def explain(examples: Examples, seed: int) -> Result:
    target = examples.targets[0]
    rows, outcome = examples.known(target)
    verified = examples.batch.numbers("verified")[rows] == 1
    schemes = [
        row
        for accounts, chosen in (("all", slice(None)), ("verified", verified))
        for row in _schemes(examples, rows[chosen], outcome[chosen] == 1, accounts, seed)
    ]
    groups, curves = _groups(examples, "p_response" if "p_response" in examples.targets else target, seed)
    weights = _weights(examples, rows[-5 * _MOST_ROWS :], outcome[-5 * _MOST_ROWS :])
    accuracy = {row["scheme"]: row["accuracy"] for row in schemes if row["accounts"] == "all"}
    margins = {
        f"{one} over {other}": accuracy[one] - accuracy[other]
        for one, other in (("All", "User"), ("All", "Content-Fine"), ("Content-All", "User"))
        if {one, other} <= accuracy.keys()
    }
    clear = weights.filter(pl.col("p_value") < 0.05)
    details = {
        "target": target,
        "schemes": schemes,
        "margins": margins,
        "groups": groups,
        "curves": curves,
        "weights": pl.concat([clear.head(8), clear.tail(8)]).unique(maintain_order=True).to_dicts(),
        "says": _says(clear, accuracy),
    }
    curve_rows = [
        pl.DataFrame(points).select(pl.lit(name).alias("features"), pl.all()) for name, points in curves.items()
    ]
    tables = {
        "schemes": pl.DataFrame(schemes, infer_schema_length=None),
        "feature_groups": pl.DataFrame(groups),
        "weights": weights,
    }
    return Result(
        {name: table for name, table in tables.items() if table.height}
        | ({"precision_recall": pl.concat(curve_rows)} if curves else {}),
        details,
    )


def _says(clear: pl.DataFrame, accuracy: dict[str, float]) -> list[str]:
    sides = {"more": clear.filter(pl.col("weight") > 0), "less": clear.filter(pl.col("weight") < 0).reverse()}
    says = [
        f"With all else equal, these go with {side} sharing: {'; '.join(rows['name'].head(4))}."
        for side, rows in sides.items()
        if rows.height
    ]
    told = [f"{accuracy[name]:.0%} from {words}" for name, words in _IN_WORDS.items() if name in accuracy]
    return says + [f"Accuracy in telling shared posts from as many others: {', '.join(told)}."] * bool(told)


def _schemes(examples: Examples, rows: Ints, truth: Ints, accounts: str, seed: int) -> list[dict[str, Any]]:
    """Balanced classes, the latest fifth held out, z-scores, and an SVM tuned by F1 in five folds."""
    random, parts = np.random.default_rng(seed), []
    for part, share in ((rows < examples.split, 0.8), (rows >= examples.split, 0.2)):
        size = min((truth & part).sum(), (~truth & part).sum(), int(_MOST_OF_A_CLASS * share))
        if size < FEWEST_OF_A_CLASS * share:
            return []
        parts.append(
            random.permutation(
                np.concatenate(
                    [
                        random.choice(np.flatnonzero(part & (truth == side)), size, replace=False)
                        for side in (True, False)
                    ]
                )
            )
        )
    train, test = parts
    scaled = Scaling.of(examples.columns[rows[train]])(examples.columns[rows[np.r_[train, test]]])
    usable = {
        name: used
        for name, groups in SCHEMES.items()
        if (used := np.isin(examples.group_of, groups) & scaled.any(axis=0)).any()
    }
    calls = dict(
        zip(
            usable,
            map_on_threads(
                lambda used: _svm(scaled[: len(train), used], truth[train], scaled[len(train) :, used]),
                usable.values(),
                THREADS,
            ),
            strict=True,
        )
    )
    right = {name: called == truth[test] for name, called in calls.items()}
    found = []
    for name, called in calls.items():
        accuracy = scores.mean_of(right[name].astype(float)) or {}
        figures = {
            "accuracy": accuracy["value"],
            "low": accuracy["low"],
            "high": accuracy["high"],
            "f1": scores.f1(truth[test], called),
        }
        found.append(
            {
                "scheme": name,
                "accounts": accounts,
                **figures,
                "mcnemar_p": None if name == "All" else scores.mcnemar(right["All"], right[name]),
                "cases": len(test),
            }
        )
    return found


def _svm(train: Floats, truth: Ints, test: Floats) -> Ints:
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC

    search = GridSearchCV(SVC(), {"C": [0.3, 1, 3]}, scoring="f1", cv=5, refit=False).fit(
        train[:_MOST_FOR_TUNING], truth[:_MOST_FOR_TUNING]
    )
    return SVC(**search.best_params_).fit(train, truth).predict(test)


def _groups(examples: Examples, target: str, seed: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Groups added one by one, each left out, and boosted trees against maximum entropy, on the time split."""
    (early, taught), (late, outcome) = (
        examples.known(target, slice(examples.split)),
        examples.known(target, slice(examples.split, None)),
    )
    if len(set(taught[-_MOST_ROWS:])) < 2 or len(set(outcome)) < 2:
        return [], {}
    train, taught, test, truth = (
        examples.columns[early[-_MOST_ROWS:]],
        taught[-_MOST_ROWS:],
        examples.held_out[late - examples.split],
        outcome == 1,
    )
    names = [
        group
        for group in examples.groups
        if np.nanstd(np.nan_to_num(train[:, examples.group_of == group]), axis=0).any()
    ]
    trials = {("added", f"+ {group}"): names[: place + 1] for place, group in enumerate(names)}
    trials |= {("left out", f"without {group}"): [other for other in names if other != group] for group in names}
    trials |= {
        ("left out", f"without {what}"): [group for group in names if group not in gone]
        for what, gone in (("local content", _LOCAL_CONTENT), ("aggregate features", _AGGREGATE))
    }
    predicted = {}
    for trial, groups in trials.items():
        if (used := np.isin(examples.group_of, groups)).any():
            predicted[trial] = expit(fit_trees(train[:, used], taught, _TREES, seed=seed).logits(test[:, used]))
    predicted["model", "maximum entropy, all features"] = expit(fit_logistic(train, taught, 10).logits(test))
    rows = []
    for (experiment, features), chances in predicted.items():
        found = scores.scored(truth, chances)
        rows.append(
            {
                "experiment": experiment,
                "features": features,
                "auc": found["auc"]["value"],
                "low": found["auc"]["low"],
                "high": found["auc"]["high"],
                "average_precision": found["average_precision"]["value"],
            }
        )
    return rows, {features: scores.precision_recall(truth, chances) for (_, features), chances in predicted.items()}


def _weights(examples: Examples, rows: Ints, outcome: Floats) -> pl.DataFrame:
    """What helps and hurts, for a rise of one standard deviation with all else equal."""
    used = np.isin(examples.group_of, SCHEMES["All"])
    model = fit_logistic(examples.columns[rows][:, used], outcome, 5)
    terms = {
        f"{kind}_{number}": f"{_SUBJECTS[kind]} {', '.join(each)}"
        for kind, lists in examples.subjects.terms.items()
        for number, each in enumerate(lists)
    }
    names = [terms.get(name, name) for name, kept in zip(examples.names, used, strict=True) if kept]
    table = pl.DataFrame(
        {
            "group": examples.group_of[used],
            "name": names,
            "weight": model.weights,
            "standard_error": model.standard_errors,
            "p_value": model.p_values(),
        }
    )
    return table.filter(np.isfinite(model.scaling.spread)).sort("weight", descending=True)
