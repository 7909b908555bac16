"""The sentiment of tweets, segments and topics, and its accuracy on labels that were held out."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.alignment import Alignment
from groundswell.analytics.events.sentiment_methods import FEWEST_OF_A_CLASS, PRIORS, SentimentMethods
from groundswell.analytics.events.socsent import positive_share
from groundswell.analytics.events.summary import GroupSentiment, MethodAccuracy, SentimentSummary
from groundswell.analytics.learning.metrics import estimate_mean
from groundswell.analytics.result import Result
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.graph.dtypes import TEXTS
from groundswell.graph.errors import InputError, NotEnoughDataError

FEWEST_LABELS_TO_TEST = 30
_HOLD_OUT_EVERY = 3
# A segment or topic this near to even is mixed.
_MIXED_MARGIN = 0.05


def predict_sentiment(alignment: Alignment, given: pl.DataFrame | None, seed: int, *, compare: bool = False) -> Result:
    """Classify the tweets, and sum them up by segment and topic.

    Args:
        alignment: The tweets and their segments.
        given: Some tweets' `id`, and whether each is `positive`.
        seed: The seed of the factorisations.
        compare: Whether to score SocSent and the paper's baselines too.

    Returns:
        The tables `sentiment`, `segment_sentiment` and `topic_sentiment`, and a `SentimentSummary`.
    """
    if alignment.tweets.is_empty():
        raise NotEnoughDataError("Sentiment needs tweets with text, and there are none.")
    labels = _match_labels(alignment.tweets, given)
    is_labelled = ~np.isnan(labels)
    methods = SentimentMethods(alignment, seed)
    probabilities = np.where(is_labelled, labels, methods.predict_default(labels))
    judged = probabilities[~np.isnan(probabilities)]
    if not len(judged):
        raise NotEnoughDataError("No tweet has a word of the English lexicon. Give some examples with --labels.")

    p_positive = pl.Series("p_positive", probabilities, nan_to_null=True)
    tweets = alignment.tweets.select("id").with_columns(p_positive, labelled=is_labelled)
    factors = methods.factorise(labels)
    segments = _summarise_groups(
        alignment.likeliest_segments, p_positive, alignment.list_segment_terms(), factors.segments @ factors.topics
    )
    topics = _summarise_groups(_find_topics(alignment), p_positive, alignment.list_topic_terms(), factors.topics)

    is_held_out = is_labelled & (np.cumsum(is_labelled) % _HOLD_OUT_EVERY == 0)
    training = np.where(is_held_out, np.nan, labels)
    rarer_class = min((training == 0).sum(), (training == 1).sum())
    accuracies = []
    if is_labelled.sum() >= FEWEST_LABELS_TO_TEST and rarer_class >= FEWEST_OF_A_CLASS:
        accuracies = evaluate_methods(methods, training, np.where(is_held_out, labels, np.nan), compare=compare)
    summary: SentimentSummary = {
        "labels": int(is_labelled.sum()),
        "judged": len(judged),
        "unjudged": len(probabilities) - len(judged),
        "positive_share": float((judged > 0.5).mean()),
        "segments": cast(list[GroupSentiment], segments.drop("group", "socsent").to_dicts()),
        "topics": cast(list[GroupSentiment], topics.drop("group", "socsent").to_dicts()),
        "held_out": int(is_held_out.sum()),
        "held_out_positives": int(labels[is_held_out].sum()),
        "methods": accuracies,
    }
    tables = {
        "sentiment": tweets.with_columns(sentiment=_classify(margin=0)),
        "segment_sentiment": segments.rename({"group": "segment"}),
        "topic_sentiment": topics.rename({"group": "topic"}),
    }
    return Result(tables, summary)


def evaluate_methods(
    methods: SentimentMethods, training: Floats, held_out: Floats, *, compare: bool
) -> list[MethodAccuracy]:
    """Measure the accuracy of the default method and of always guessing the commoner class.

    Args:
        methods: The methods.
        training: The labels that they may see, with NaN for the other tweets.
        held_out: The labels that they are scored on, likewise.
        compare: Whether to measure SocSent and the paper's baselines too.
    """
    predictors: dict[str, Callable[[Floats], Floats]] = {"default": methods.predict_default}
    if compare:
        predictors |= {
            "default_without_labels": lambda labels: methods.predict_default(np.full(len(labels), np.nan)),
            "socsent": methods.predict_by_socsent,
            **{f"socsent_without_{prior}": partial(methods.predict_by_socsent, without=prior) for prior in PRIORS},
            "lexicon_ratio": methods.predict_by_lexicon_ratio,
            "minimum_cuts": methods.predict_by_minimum_cut,
            "mflk": methods.predict_by_mflk,
        }
    predictors["majority"] = lambda labels: np.full(len(labels), np.nanmean(labels))

    is_test = ~np.isnan(held_out)
    actual = held_out[is_test] == 1
    segments = methods.alignment.likeliest_segments[is_test]
    topics = _find_topics(methods.alignment)[is_test]
    rows: list[MethodAccuracy] = []
    for name, predict in predictors.items():
        predicted = predict(training)[is_test] > 0.5
        accuracy = estimate_mean((predicted == actual).astype(float))
        assert accuracy
        rows.append(
            {
                "method": name,
                "tweets": accuracy,
                "segments": _compare_majorities(segments, predicted, actual),
                "topics": _compare_majorities(topics, predicted, actual),
            }
        )
    return rows


def _match_labels(tweets: pl.DataFrame, given: pl.DataFrame | None) -> Floats:
    if given is None:
        return np.full(tweets.height, np.nan)
    matched = tweets.select("id").join(given, on="id", how="left", maintain_order="left")["positive"]
    if not matched.count():
        raise InputError("No id in --labels is that of a tweet in the data.")
    return matched.cast(pl.Float64).to_numpy()


def _find_topics(alignment: Alignment) -> Ints:
    return pick_likeliest_topic(alignment.fit.topics.infer_mixtures(alignment.texts.tweets))


def _summarise_groups(groups: Ints, p_positive: pl.Series, terms: list[list[str]], factors: Floats) -> pl.DataFrame:
    """Return a row for each segment or topic, with the mean sentiment of its tweets beside SocSent's own."""
    tweets = pl.DataFrame({"group": groups.astype(np.int64), "p_positive": p_positive})
    # A mean of lists adds in one order, whatever the number of threads.
    means = tweets.group_by("group").agg("p_positive", tweets=pl.len()).with_columns(pl.col("p_positive").list.mean())
    listed = pl.DataFrame(
        {"group": np.arange(len(terms)), "terms": pl.Series(terms, dtype=TEXTS), "socsent": positive_share(factors)}
    )
    joined = listed.join(means, on="group", how="left", maintain_order="left")
    return joined.with_columns(pl.col("tweets").fill_null(0), sentiment=_classify(_MIXED_MARGIN))


def _classify(margin: float) -> pl.Expr:
    leaning = pl.col("p_positive") - 0.5
    side = (leaning > 0).replace_strict({True: "positive", False: "negative"}, default=None)
    return pl.when(leaning.abs() < margin).then(pl.lit("mixed")).otherwise(side)


def _compare_majorities(groups: Ints, predicted: Ints, actual: Ints) -> float | None:
    """Return the share of groups in which the predicted majority is the actual one."""
    tweets = pl.DataFrame({"group": groups, "predicted": predicted, "actual": actual})
    shares = tweets.filter(pl.col("group") >= 0).group_by("group").mean()
    return shares.select(((pl.col("predicted") > 0.5) == (pl.col("actual") > 0.5)).mean()).item()
