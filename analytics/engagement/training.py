"""Training the engagement model: test on the latest posts, calibrate there, then learn from all."""

from typing import cast

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.analytics.compiled import THREADS, Floats
from groundswell.analytics.engagement.examples import Examples, is_probability
from groundswell.analytics.engagement.model import EngagementModel
from groundswell.analytics.engagement.network_position import measure_positions
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.engagement.predictors import Predictor, ProbabilityPredictor, fit_count, fit_probability
from groundswell.analytics.engagement.summary import EngagementSummary, HeldOutTest, ResponseRate
from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.blend import Blend
from groundswell.analytics.learning.linear import Calibration, fit_calibration, fit_logistic
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.result import Result
from groundswell.analytics.timeline import DAY, HOUR, to_weekday
from groundswell.graph.dtypes import INTEGER, TEXT, TEXTS
from groundswell.graph.parallel import map_on_threads

_MAX_TRAINING_ROWS = 100_000
_MAX_BASELINE_ROWS = 50_000
_METADATA_GROUPS = ("user", "fine_content")
_FEWEST_OF_A_CLASS_TO_TEST = 5
_COMMON_HASHTAGS = 300
# Each fit holds its own copy of the columns.
_MAX_FITS_AT_ONCE = 3
_HOURS_PER_PERIOD = 3


def train_engagement(examples: Examples, seed: int) -> Result:
    """Fit and test a model of each target, and score every post.

    Returns:
        The tables `scores` and `topics`, an `EngagementSummary`, and the `EngagementModel`.
    """
    threads = min(THREADS, _MAX_FITS_AT_ONCE)
    fitted = map_on_threads(lambda target: _fit_target(examples, target, seed), examples.targets, threads)
    predictors = {}
    tests = {}
    for target, (predictor, test) in zip(examples.targets, fitted, strict=True):
        predictors[target] = predictor
        if is_probability(target):
            tests[target] = test

    model = _assemble_model(examples, predictors)
    tables = {
        "scores": model.predict_from_features(examples.batch.posts["id"], examples.columns, examples.mixtures),
        "topics": _list_topics(examples),
    }
    local_times = examples.batch.local_times
    summary: EngagementSummary = {
        "posts": examples.batch.size,
        "outcomes_from": examples.outcome_sources,
        "left_out": examples.left_out,
        "tests": tests,
        "uses_collected_counts": examples.batch.posts["followers"].count() > 0,
        "by_hour": _measure_rates(examples, local_times % DAY // (_HOURS_PER_PERIOD * HOUR) * _HOURS_PER_PERIOD),
        "by_weekday": _measure_rates(examples, to_weekday(local_times)),
    }
    return Result(tables, summary, model)


def _fit_target(examples: Examples, target: str, seed: int) -> tuple[Predictor, HeldOutTest | None]:
    """Return the model that learned from all posts, and the test of one that stopped at the split."""
    all_posts = examples.select_training_set(target, _MAX_TRAINING_ROWS, before_split=False)
    if not is_probability(target):
        return fit_count(all_posts, examples.groups, seed), None
    blend = fit_probability(all_posts, examples.groups, seed)

    early_posts = examples.select_training_set(target, _MAX_TRAINING_ROWS, before_split=True)
    _, test_labels = examples.find_labelled(target, slice(examples.split, None))
    if min(_count_rarer_class(early_posts.labels), _count_rarer_class(test_labels)) < _FEWEST_OF_A_CLASS_TO_TEST:
        return ProbabilityPredictor(blend), None
    early_blend = fit_probability(early_posts, examples.groups, seed)
    test, calibration = _evaluate(examples, target, early_blend, early_posts)
    return ProbabilityPredictor(blend, calibration), test


def _count_rarer_class(labels: Floats) -> int:
    return min((labels == 0).sum(), (labels == 1).sum())


def _evaluate(examples: Examples, target: str, blend: Blend, training: TrainingSet) -> tuple[HeldOutTest, Calibration]:
    """Score a blend on the test posts beside a baseline fitted to the same training set, and calibrate it there."""
    rows, outcomes = examples.find_labelled(target, slice(examples.split, None))
    labels = outcomes == 1
    held_out = examples.held_out[rows - examples.split]
    logits = blend.predict_raw(held_out)

    is_metadata = np.isin(examples.column_groups, _METADATA_GROUPS)
    baseline = fit_logistic(training.select_rows(slice(-_MAX_BASELINE_ROWS, None)).select_columns(is_metadata))
    test: HeldOutTest = {
        "scores": {
            "model": metrics.evaluate(labels, expit(logits)),
            "metadata_alone": metrics.evaluate(labels, expit(baseline.predict_raw(held_out[:, is_metadata]))),
            "updated_history": metrics.evaluate(labels, blend.predict(examples.columns[rows])),
        },
        "calibration": metrics.compute_calibration_curve(labels, expit(logits)),
    }
    authors = examples.batch.posts["author"]
    is_unseen = ~authors.gather(rows).is_in(authors.head(examples.split).implode()).fill_null(False).to_numpy()
    if is_unseen.any():
        test["scores"]["unseen_authors"] = metrics.evaluate(labels[is_unseen], expit(logits[is_unseen]))
    return test, fit_calibration(logits, labels)


def _assemble_model(examples: Examples, predictors: dict[str, Predictor]) -> EngagementModel:
    activity = examples.activity
    profiles = activity.users.select(*PROFILE, pl.col("created_at").dt.epoch("ms")).cast(pl.Float64).to_numpy()
    unknown_profile = np.full(profiles.shape[1], np.nan)
    tags = examples.batch.tags
    most_used = np.argsort(-np.bincount(tags.ids), kind="stable")[:_COMMON_HASHTAGS]
    return EngagementModel(
        groups=examples.groups,
        own_words=examples.lexicon.own,
        subjects=examples.subjects,
        history=examples.history,
        profiles=np.vstack([profiles, unknown_profile]),
        positions=measure_positions(activity),
        handles=activity.user_index.id_by_handle,
        predictors=predictors,
        common_hashtags=[tags.vocabulary[tag] for tag in most_used],
    )


def _list_topics(examples: Examples) -> pl.DataFrame:
    rows = [
        (f"{kind}:{number}", kind, number, terms)
        for kind, topics in examples.subjects.terms.items()
        for number, terms in enumerate(topics)
    ]
    schema = {"id": TEXT, "kind": TEXT, "number": INTEGER, "terms": TEXTS}
    return pl.DataFrame(rows, schema, orient="row")


def _measure_rates(examples: Examples, periods: Floats) -> list[ResponseRate]:
    """Measure how often posts got the main response in each period. `periods` holds each post's, or NaN."""
    rows, outcomes = examples.find_labelled(examples.targets[0])
    posts = pl.DataFrame({"period": periods[rows], "rate": outcomes}, nan_to_null=True).drop_nulls()
    rates = posts.group_by(pl.col("period").cast(pl.Int64)).agg(pl.col("rate").mean(), posts=pl.len())
    return cast(list[ResponseRate], rates.sort("period").to_dicts())
