"""What each user did and received, arranged for questions about any cutoff."""

from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.timeline import DAY, Timeline, to_epoch_ms, to_milliseconds

# Features by theme, then by name. A theme is what a reason speaks of.
FeaturesByTheme = dict[str, dict[str, Floats]]


class History:
    def __init__(self, activity: Activity, horizon: int) -> None:
        assert activity.start and activity.end
        self.activity, self.horizon = activity, horizon
        self.start, self.end = to_milliseconds(activity.start), to_milliseconds(activity.end)
        # Under a horizon of a week, a day is too coarse a unit of presence.
        self.day = min(DAY, horizon // 7)
        self.acts = Timeline.from_frame(activity.actions)

    @cached_property
    def days(self) -> Timeline:
        """Each user's first act of each day."""
        return self._firsts(self.acts.times // self.day)

    @cached_property
    def visits(self) -> Timeline:
        """Each user's first act of each hour, so that a flurry counts once."""
        return self._firsts(self.acts.times // max(self.day // 24, 1))

    def _firsts(self, period: Ints) -> Timeline:
        first = np.r_[True, (np.diff(period) != 0) | (np.diff(self.acts.owners) != 0)]
        owners, times = self.acts.owners[first], self.acts.times[first]
        gaps = np.where(np.r_[False, np.diff(owners) == 0], np.diff(times, prepend=0) / self.day, np.nan)
        return Timeline(
            owners,
            times,
            gap=gaps,
            log_gap=np.log1p(gaps),
            long_gap=np.where(np.isnan(gaps), np.nan, gaps * self.day > self.horizon),
        )

    @cached_property
    def events(self) -> pl.DataFrame:
        """Timed interactions in order, with whether each is its pair's `first`, and when they had last `heard`."""
        events = self.activity.interactions.drop_nulls("at").sort("at", "source", "target", "kind", "weight")
        back = events.select("at", source="target", target="source", heard="at")
        events = events.join_asof(
            back, on="at", by=["source", "target"], allow_exact_matches=False, check_sortedness=False
        )
        return events.with_columns(
            first=pl.struct("source", "target").is_first_distinct(), time=pl.col("at").dt.epoch("ms")
        )

    def events_between(self, start: int, end: int) -> pl.DataFrame:
        first, last = np.searchsorted(self.events["time"].to_numpy(), [start, end])
        return self.events[int(first) : int(last)]

    @cached_property
    def sent(self) -> Timeline:
        return Timeline.from_frame(
            self.events.with_columns(returned=pl.col("heard").is_not_null()), "source", "first", "returned"
        )

    @cached_property
    def received(self) -> Timeline:
        return Timeline.from_frame(
            self.events.with_columns(retweet=pl.col("kind") == "retweet"), "target", "first", "retweet"
        )

    @cached_property
    def answers(self) -> pl.DataFrame:
        """Replies by others, and bare interactions that return one, with the `wait` and whether from a `newcomer`."""
        tweets, replies = self.activity.tweets, self.activity.responses_by_others.filter(kind="reply")
        replies = replies.select(
            "tweet", "parent", "source", "target", "at", heard=tweets["at"].gather(replies["parent"])
        )
        returned = self.events.filter(pl.col("kind") == "interaction", pl.col("heard").is_not_null()).unique(
            ["source", "target", "heard"], keep="first", maintain_order=True
        )
        answers = (
            pl.concat([replies, returned.select("source", "target", "at", "heard")], how="diagonal")
            .drop_nulls(["target", "at"])
            .sort("at", "tweet", maintain_order=True)
        )
        times = to_epoch_ms(answers["at"])
        joined = self.acts.find_earliest(answers["source"].fill_null(self.activity.user_count).to_numpy(), times + 1)
        return answers.with_columns(
            wait=((pl.col("at") - pl.col("heard")).dt.total_milliseconds().clip(0) / self.day),
            newcomer=pl.Series(times - joined < self.horizon),
            first=pl.col("parent").is_null() | pl.col("parent").is_first_distinct(),
        )

    @cached_property
    def answered(self) -> Timeline:
        return Timeline.from_frame(self.answers, "target", "wait", "newcomer", "first")

    @cached_property
    def posts(self) -> Timeline:
        kinds = {kind: pl.col("kind") == kind for kind in ("retweet", "reply")}
        return Timeline.from_frame(self.activity.posts.with_columns(**kinds), "user", *kinds)
