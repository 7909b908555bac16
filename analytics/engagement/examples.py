"""The campaign's posts as rows of features, with their outcomes."""

from copy import deepcopy
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.engagement import network_position
from groundswell.analytics.engagement.content import FeaturesByGroup, PostBatch, Subjects, compute_content_features
from groundswell.analytics.engagement.posts import add_outcomes, build_post_table
from groundswell.analytics.engagement.response_history import ResponseHistory
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import to_milliseconds
from groundswell.graph.errors import NotEnoughDataError

TRAINING_SHARE = 0.8
FEWEST_OF_A_CLASS = 15
COUNTS = {"expected_retweets": "retweets", "expected_replies": "replies", "expected_thread": "thread"}


class Examples:
    """The first four fifths of the posts with a known outcome are for training; topics and clusters know only those."""

    def __init__(self, activity: Activity, lexicon: Lexicon, within: timedelta | None, seed: int) -> None:
        posts, self.sources, delay = add_outcomes(build_post_table(activity), activity, within)
        retweets, replies = pl.col("retweets"), pl.col("replies")
        targets = {"p_retweet": retweets > 0, "p_reply": replies > 0, "p_response": retweets + replies > 0}
        self.outcomes = posts.select(**targets, **COUNTS).cast(pl.Float64)
        self.left_out = {name: reason for name in self.outcomes.columns if (reason := self._lack(name, posts.height))}
        if {"p_retweet", "p_reply"} <= self.left_out.keys():
            raise NotEnoughDataError(
                f"Engagement can't be learned. Retweets: {self.left_out['p_retweet']} Replies: "
                f"{self.left_out['p_reply']}"
            )
        self.targets = [name for name in self.outcomes.columns if name not in self.left_out]
        known = np.flatnonzero(self.outcomes[self.targets[0]].is_not_null())
        self.split = int(known[int(len(known) * TRAINING_SHARE)])
        self.activity, self.lexicon, self.batch = activity, lexicon, PostBatch(posts)
        self.subjects = Subjects.learn(self.batch, self.split, seed)
        self.mixtures = self.subjects.mixtures(self.batch)
        self.memory = ResponseHistory.blank(activity.users["id"].to_list())
        self.groups: dict[str, list[str]] = {}
        self.columns, self.held_out, self.kept_up = self._features(to_milliseconds(delay))

    def _lack(self, name: str, posts: int) -> str | None:
        known = self.outcomes[name].drop_nulls()
        got, without = int((known > 0).sum()), int((known == 0).sum())
        if known.is_empty():
            return "no post has such a count, and too few responses are in the data." if posts else "no post has text."
        if min(got, without if name.startswith("p_") else got) < FEWEST_OF_A_CLASS:
            return f"{got:,} posts got one and {without:,} didn't; at least {FEWEST_OF_A_CLASS} of each are needed."
        return None

    def _features(self, delay: int) -> tuple[Floats, Floats, Floats]:
        """All posts, to learn from; then the test posts, twice.

        Those are as a model frozen at the split would see them, and as one would that learns each outcome on time.
        """
        batch, split = self.batch, self.split
        taught = self.outcomes.select("p_retweet", "p_reply", pl.col("expected_retweets").clip(0).log1p()).to_numpy()
        authors = (
            self.activity.tweets["user"].gather(batch.posts["tweet"]).fill_null(self.activity.user_count).to_numpy()
        )
        early = as_columns(self.memory.compute_features(batch, taught, slice(0, split)))
        frozen = self.memory.compute_features(batch, rows=slice(split, None))
        kept_up = as_columns(deepcopy(self.memory).compute_features(batch, taught, slice(split, None), delay))
        late = as_columns(self.memory.compute_features(batch, taught, slice(split, None)))
        content = compute_content_features(batch, self.lexicon, self.mixtures)
        self.groups = {group: list(features) for group, features in (content | frozen).items()} | {
            "network": list(network_position.POSITION_FEATURES)
        }
        own, places = (
            as_columns(content),
            network_position.measure_positions_before_posts(self.activity, authors, batch.times),
        )
        then = network_position.measure_positions(self.activity, int(batch.times[split]))[authors[split:]]
        return (
            np.hstack([own, np.vstack([early, late]), places]),
            np.hstack([own[split:], as_columns(frozen), then]),
            np.hstack([own[split:], kept_up, places[split:]]),
        )

    @cached_property
    def group_of(self) -> Ints:
        return np.array([group for group, names in self.groups.items() for _ in names])

    @cached_property
    def names(self) -> list[str]:
        return [name for names in self.groups.values() for name in names]

    def known(self, target: str, rows: slice = slice(None)) -> tuple[Ints, Floats]:
        """The rows with a known outcome, and that outcome."""
        values = self.outcomes[target].to_numpy()
        chosen = np.arange(len(values))[rows][~np.isnan(values[rows])]
        return chosen, values[chosen]


def as_columns(groups: FeaturesByGroup) -> Floats:
    return np.array([values for features in groups.values() for values in features.values()], np.float32).T
