"""Who will post about an event, and how much: Hu's Alice. It learns from earlier events and is tested on later ones."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.metrics import accuracy_score, f1_score
from sklearn.svm import LinearSVC

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.candidates import TargetEvent
from groundswell.analytics.events.event_cases import EventCases, split_cases
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.events.summary import EventEngagementSummary, JoiningWeight, VolumeScore
from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.blend import Blend, BlendSettings, fit_blend
from groundswell.analytics.learning.linear import Logistic, fit_logistic, fit_scaling, run_wald_tests
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import Trees, TreeSettings, fit_trees
from groundswell.analytics.result import Result
from groundswell.analytics.text.lexicon import Lexicon

_VOLUMES = ("none", "few", "many")
_MANY_POSTS = 3
_MOST_POSTS_LEARNED = 50
_MOST_TEST_CASES = 150_000
_TREES = TreeSettings(rounds=120, learning_rate=0.06, max_depth=4, min_leaf_rows=30, l2_penalty=10, column_share=0.4)
_BLEND = BlendSettings(_TREES, l2_penalty=5)


@dataclass(frozen=True)
class _Model:
    """Whether a user joins and, if they do, whether they post much and how often."""

    joins: Blend
    posts_much: Logistic
    post_count: Trees


def predict_event_engagement(
    stream: Stream, events: list[TargetEvent], lexicon: Lexicon, seed: int, *, compare: bool = False
) -> Result:
    """Predict who joins the later events.

    Args:
        stream: The posts.
        events: The events, in order of start.
        lexicon: The word lists of the features.
        seed: The seed of every random choice.
        compare: Whether to score the paper's SVM too.

    Returns:
        The table `event_engagement`, the users' `p_join` for the latest event, and an `EventEngagementSummary`.
    """
    earlier, later = split_cases(stream, events, lexicon, seed)
    training = TrainingSet(earlier.columns, earlier.posts > 0, earlier.weights)
    model = _fit(training, earlier.posts, seed)
    table = stream.activity.with_user_ids(_predict(model, later), "user")
    later_count = sum(event.number >= later.events.min() for event in events)
    summary: EventEngagementSummary = {
        "events": {"earlier": len(events) - later_count, "later": later_count},
        "weights": _list_weights(model.joins.linear, training, earlier.features),
        "models": {},
        "volume": {},
    }
    known = np.flatnonzero(~np.isnan(later.posts))
    known = known[:: len(known) // _MOST_TEST_CASES + 1]
    test = TrainingSet(later.columns[known], later.posts[known] > 0)
    if test.has_both_classes:
        predictions = {"all_features": table["probability"].to_numpy()[known]}
        predictions["earlier_activity"] = _predict_from_involvement(training, earlier.features, test.columns, seed)
        if compare:
            predictions["paper_svm"] = _predict_by_svm(training, test.columns)
        summary["models"] = {
            name: metrics.evaluate(test.labels, values, later.users[known]) for name, values in predictions.items()
        }
        summary["volume"] = _evaluate_volumes(table["volume"].to_numpy()[known], later.posts[known])
    table = table.sort("event", "rank_in_event", descending=[True, False])
    latest = table.filter(event=events[-1].number).select(id="user", p_join="probability")
    return Result({"event_engagement": table, "users": latest}, summary)


def _fit(training: TrainingSet, posts: Floats, seed: int) -> _Model:
    columns = training.columns[posts > 0]
    counts = posts[posts > 0]
    return _Model(
        joins=fit_blend(training, _BLEND, seed),
        posts_much=fit_logistic(TrainingSet(columns, counts >= _MANY_POSTS), l2_penalty=10),
        post_count=fit_trees(TrainingSet(columns, np.minimum(counts, _MOST_POSTS_LEARNED)), _TREES, seed, counts=True),
    )


def _predict(model: _Model, cases: EventCases) -> pl.DataFrame:
    joins = model.joins.predict(cases.columns)
    posts_much = expit(model.posts_much.predict_raw(cases.columns))
    volumes = np.argmax([1 - joins, joins * (1 - posts_much), joins * posts_much], axis=0)
    columns = {
        "event": cases.events,
        "user": cases.users,
        "probability": joins,
        "expected_posts": joins * np.exp(model.post_count.predict_raw(cases.columns)),
        "volume": pl.Series(_VOLUMES).gather(volumes),
        "posts": cases.posts,
    }
    rank = pl.col("probability").rank("ordinal", descending=True)
    table = pl.DataFrame(columns, nan_to_null=True)
    return table.with_columns(rank_in_event=rank.over("event"), rank_for_user=rank.over("user"))


def _predict_from_involvement(
    training: TrainingSet, features: list[tuple[str, str]], test: Floats, seed: int
) -> Floats:
    """The baseline: the same blend, knowing only how active each user was."""
    used = np.array([group == "involvement" for group, _ in features])
    return fit_blend(training.select_columns(used), _BLEND, seed).predict(test[:, used])


def _predict_by_svm(training: TrainingSet, test: Floats) -> Floats:
    scaling = fit_scaling(training.columns)
    svm = LinearSVC(C=0.1, class_weight="balanced").fit(scaling.transform(training.columns), training.labels)
    return expit(svm.decision_function(scaling.transform(test)))


def _list_weights(model: Logistic, training: TrainingSet, features: list[tuple[str, str]]) -> list[JoiningWeight]:
    _, p_values = run_wald_tests(model, training, _BLEND.l2_penalty)
    weights: list[JoiningWeight] = [
        {"group": group, "feature": name, "weight": weight, "p_value": p_value}
        for (group, name), weight, p_value in zip(features, model.weights.tolist(), p_values.tolist(), strict=True)
        if weight
    ]
    return sorted(weights, key=lambda row: -abs(row["weight"]))


def _evaluate_volumes(predicted: Ints, posts: Floats) -> dict[str, VolumeScore]:
    classes = np.searchsorted([1, _MANY_POSTS], posts, "right")
    actual = np.array(_VOLUMES, object)[classes]
    majority = np.full(len(posts), _VOLUMES[np.bincount(classes).argmax()], object)
    return {
        name: {
            "accuracy": float(accuracy_score(actual, volumes)),
            "macro_f1": float(f1_score(actual, volumes, labels=_VOLUMES, average="macro", zero_division=0)),
        }
        for name, volumes in (("model", predicted), ("majority", majority))
    }
