"""The sentiment of tweets, segments and topics, and how the methods compare on labels that they haven't seen."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.alignment import Alignment
from groundswell.analytics.events.crowd import FEWEST_OF_A_CLASS, Crowd
from groundswell.analytics.events.socsent import positive_share
from groundswell.analytics.learning.scores import mean_of, spoken
from groundswell.analytics.result import Result
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.graph.errors import InputError, NotEnoughDataError

DEFAULT, SOCSENT = "default", "SocSent"
_FEWEST_TO_COMPARE = 30
# A segment or topic this near to even gets no verdict.
_MIXED = 0.05


def read_crowd(alignment: Alignment, given: pl.DataFrame | None, seed: int) -> Result:
    """`given` holds some tweets' `id`, and whether each is `positive`."""
    if alignment.tweets.is_empty():
        raise NotEnoughDataError("Sentiment needs tweets with text, and there are none.")
    crowd, labels = Crowd(alignment, seed), np.full(alignment.tweets.height, np.nan)
    if given is not None:
        labels = (
            alignment.tweets.select("id")
            .join(given, on="id", how="left", maintain_order="left")["positive"]
            .cast(pl.Float64)
            .to_numpy()
        )
        if np.isnan(labels).all():
            raise InputError("No id in --labels is that of a tweet in the data.")
    known = ~np.isnan(labels)
    chances = np.where(known, labels, crowd.default(labels))
    if np.isnan(chances).all():
        raise NotEnoughDataError("No tweet has a word of the English lexicon. Give some examples with --labels.")
    tweets = _worded(
        alignment.tweets.select("id").with_columns(p_positive=pl.Series(chances, nan_to_null=True), labelled=known)
    )
    factors, groups = crowd.factors(labels), _groups(alignment)
    tables = {"tweets": tweets, "sentiment": tweets}
    named = {"segment": alignment.segment_terms(), "topic": alignment.fit.topics.list_top_terms(6, alignment.spellings)}
    factored = {"segment": positive_share(factors.segments @ factors.topics), "topic": positive_share(factors.topics)}
    for level, members in groups.items():
        found = (
            pl.DataFrame({level: members, "p_positive": chances}, nan_to_null=True)
            .group_by(level)
            .agg(pl.col("p_positive").mean(), tweets=pl.len())
        )
        listed = (
            pl.DataFrame({"terms": pl.Series(named[level], dtype=pl.List(pl.String)), "socsent": factored[level]})
            .with_row_index(level)
            .cast({level: pl.Int64})
        )
        tables[f"{level}_sentiment"] = _worded(
            listed.join(found, on=level, how="left", maintain_order="left").with_columns(pl.col("tweets").fill_null(0)),
            _MIXED,
        )

    judged = chances[~np.isnan(chances)]
    details: dict[str, Any] = {"labels": int(known.sum()), "positive_share": float((judged > 0.5).mean())}
    details |= {f"{level}s": tables[f"{level}_sentiment"].to_dicts() for level in groups}
    says = [f"Sentiment: {details['positive_share']:.0%} of {len(judged):,} tweets are positive."]
    if len(judged) < len(chances):
        says.append(f"Of {len(chances) - len(judged):,} more, no word tells.")
    test = known & (np.cumsum(known) % 3 == 0)
    if (
        known.sum() >= _FEWEST_TO_COMPARE
        and min(((labels == side) & ~test).sum() for side in (0, 1)) >= FEWEST_OF_A_CLASS
    ):
        details["methods"] = compare(crowd, np.where(test, np.nan, labels), np.where(test, labels, np.nan))
        accuracy = {row["method"]: spoken(row["tweets"]) for row in details["methods"]}
        says.append(
            f"On {test.sum()} labels held out ({int(labels[test].sum())} positive): "
            f"accuracy {accuracy[DEFAULT]}; always the commoner class {accuracy['majority']}."
        )
    else:
        says.append(
            f"This is unchecked, and may be well off. --labels with {_FEWEST_TO_COMPARE} or more tweets of both kinds "
            "gives a score and better results."
        )
    return Result(
        tables,
        details
        | {
            "says": says,
            "method": f"Sentiment came from a lexicon fitted to the crowd, SocSent and {known.sum()} labels.",
        },
    )


def compare(crowd: Crowd, taught: Floats, held_out: Floats) -> list[dict[str, Any]]:
    """Accuracy on tweets, and on segments and topics, each labelled by the majority of its held-out tweets."""
    methods: dict[str, Callable[[Floats], Floats]] = {
        DEFAULT: crowd.default,
        "default, with no labels": lambda labels: crowd.default(labels * np.nan),
        SOCSENT: crowd.factorised,
        **{
            f"SocSent without {prior}": partial(crowd.factorised, without=number)
            for number, prior in enumerate(("the lexicon", "the alignment", "the labels"))
        },
        "lexicon ratio": crowd.lexicon_ratio,
        "minimum cuts": crowd.minimum_cut,
        "MFLK": crowd.supervised_factorisation,
        "majority": lambda labels: np.full(len(labels), np.nanmean(labels)),
    }
    test, groups, rows = ~np.isnan(held_out), _groups(crowd.alignment), []
    for name, method in methods.items():
        called, truth = method(taught)[test] > 0.5, held_out[test] == 1
        row: dict[str, Any] = {"method": name, "tweets": mean_of((called == truth).astype(float))}
        for level, members in groups.items():
            votes = (
                pl.DataFrame({"group": members[test], "called": called, "truth": truth})
                .filter(pl.col("group") >= 0)
                .group_by("group")
                .mean()
            )
            row[f"{level}s"] = ((votes["called"] > 0.5) == (votes["truth"] > 0.5)).mean()
        rows.append(row)
    return rows


def _groups(alignment: Alignment) -> dict[str, Ints]:
    return {
        "segment": alignment.about.argmax(axis=1),
        "topic": pick_likeliest_topic(alignment.fit.topics.infer_mixtures(alignment.event.tweets)),
    }


def _worded(frame: pl.DataFrame, mixed_within: float = 0) -> pl.DataFrame:
    lean = pl.col("p_positive") - 0.5
    word = (lean > 0).replace_strict({True: "positive", False: "negative"}, default=None)
    return frame.with_columns(sentiment=pl.when(lean.abs() < mixed_within).then(pl.lit("mixed")).otherwise(word))
