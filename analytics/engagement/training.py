"""Training: test on the latest posts, calibrate there, then learn from all."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.analytics.compiled import THREADS, Floats
from groundswell.analytics.engagement.examples import Examples
from groundswell.analytics.engagement.model import Model, Predictor, fit_predictor, score_table
from groundswell.analytics.engagement.network_position import measure_positions
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.learning import scores
from groundswell.analytics.learning.linear import Calibration, fit_logistic
from groundswell.analytics.parallel import map_on_threads
from groundswell.analytics.result import Result
from groundswell.analytics.timeline import DAY, to_weekday

_COMMON_HASHTAGS = 300
_FEWEST_TO_TEST = 5
_MOST_AT_ONCE = 3  # each fit holds its own copy of the columns
_SPOKEN = {"p_retweet": "a retweet", "p_reply": "a reply"}


def train(examples: Examples, seed: int) -> tuple[Model, Result]:
    def fit(target: str) -> tuple[Predictor, dict[str, Any] | None]:
        predictor = fit_predictor(examples.columns, *examples.known(target), target, examples.groups, seed)
        calibration, test = _test(examples, target, seed) if target.startswith("p_") else (Calibration(), None)
        return replace(predictor, calibration=calibration), test

    fitted = dict(
        zip(examples.targets, map_on_threads(fit, examples.targets, min(THREADS, _MOST_AT_ONCE)), strict=True)
    )
    predictors = {target: predictor for target, (predictor, _) in fitted.items()}
    tests = {target: test for target, (_, test) in fitted.items() if target.startswith("p_")}
    details = {
        "posts": examples.batch.size,
        "outcomes_from": examples.sources,
        "left_out": examples.left_out,
        "tests": tests,
        "uses_collected_counts": examples.batch.posts["followers"].null_count() < examples.batch.size,
        "by_time": _by_time(examples),
        "method": "Engagement was predicted by boosted trees and logistic regression on profile, content, "
        "topic and history features, "
        "trained on the earliest four fifths of posts and tested on the rest.",
    }
    details["says"] = _says(details)
    users, tags = examples.activity.users, examples.batch.tags
    profiles = users.select(*PROFILE, pl.col("created_at").dt.epoch("ms")).cast(pl.Float64).to_numpy()
    model = Model(
        examples.groups,
        examples.lexicon.own,
        examples.subjects,
        examples.memory,
        np.vstack([profiles, np.full(profiles.shape[1], np.nan)]),
        measure_positions(examples.activity),
        dict(users.select("handle", "id").drop_nulls().unique("handle", keep="none").sort("id").iter_rows()),
        predictors,
        [tags.vocabulary[tag] for tag in np.argsort(-np.bincount(tags.ids), kind="stable")[:_COMMON_HASHTAGS]],
        details,
    )
    topics = [
        (f"{kind}:{number}", kind, number, terms)
        for kind, each in examples.subjects.terms.items()
        for number, terms in enumerate(each)
    ]
    tables = {
        "tweets": score_table(examples.batch.posts["id"], predictors, examples.columns, examples.mixtures),
        "topics": pl.DataFrame(
            topics, {"id": pl.String, "kind": pl.String, "number": pl.Int64, "terms": pl.List(pl.String)}, orient="row"
        ),
    }
    return model, Result(tables, details)


def _test(examples: Examples, target: str, seed: int) -> tuple[Calibration, dict[str, Any] | None]:
    """Scores on the last fifth, by a model and a memory that stop before it."""
    split = examples.split
    (early, taught), (late, outcome) = examples.known(target, slice(split)), examples.known(target, slice(split, None))
    if min(min((values == 0).sum(), (values == 1).sum()) for values in (taught, outcome)) < _FEWEST_TO_TEST:
        return Calibration(), None
    predictor: Predictor = fit_predictor(examples.columns, early, taught, target, examples.groups, seed)
    truth, logits = outcome == 1, predictor.raw(examples.held_out[late - split])
    plain = np.isin(examples.group_of, ("user", "fine_content"))
    baseline = fit_logistic(examples.columns[early[-50_000:]][:, plain], taught[-50_000:]).logits(
        examples.held_out[late - split][:, plain]
    )
    authors = examples.batch.posts["author"]
    unseen = ~authors.gather(late).is_in(authors.head(split).implode()).fill_null(False).to_numpy()
    found = {
        "model": scores.scored(truth, expit(logits)),
        "metadata alone": scores.scored(truth, expit(baseline)),
        "model, with history kept up to date": scores.scored(
            truth, expit(predictor.raw(examples.kept_up[late - split]))
        ),
    }
    if unseen.any():
        found["model, on authors unseen in training"] = scores.scored(truth[unseen], expit(logits[unseen]))
    return Calibration.of(logits, truth), {
        "scores": found,
        "calibration": scores.calibration(truth, expit(logits)),
    }


def _by_time(examples: Examples) -> dict[str, list[dict[str, Floats]]]:
    """How often posts got the main response, by hour and weekday."""
    rows, outcome = examples.known(examples.targets[0])
    local = examples.batch.local_times[rows]
    frame = pl.DataFrame(
        {"hour": local % DAY // (DAY / 8) * 3, "weekday": to_weekday(local), "rate": outcome}, nan_to_null=True
    ).drop_nulls()
    return {
        unit: frame.group_by(unit).agg(pl.col("rate").mean(), posts=pl.len()).sort(unit).to_dicts()
        for unit in ("hour", "weekday")
    }


def _says(details: dict[str, Any]) -> list[str]:
    says = []
    for target, test in details["tests"].items():
        if target == "p_response":
            continue
        if test is None:
            says.append(
                f"Engagement: too few of the latest posts got {_SPOKEN[target]}, or didn't, to test that model."
            )
        else:
            model, plain = test["scores"]["model"], test["scores"]["metadata alone"]
            counts = f"the latest {model['cases']:,} posts ({model['positives']:,} got one)"
            says.append(
                f"Engagement: AUC {scores.spoken(model['auc'])} for {_SPOKEN[target]} on {counts}; "
                f"metadata alone {scores.spoken(plain['auc'])}."
            )
    says += [
        f"No model for {_SPOKEN[target]}: {reason}"
        for target, reason in details["left_out"].items()
        if target in ("p_retweet", "p_reply")
    ]
    return (
        says
        + ["Authors' follower counts are as collected, which may be after the posts."]
        * details["uses_collected_counts"]
    )
