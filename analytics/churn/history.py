"""What each user did and received, arranged so that it can be looked up as of any cutoff."""

from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats
from groundswell.analytics.timeline import DAY, Timeline, to_epoch_ms, to_milliseconds

# Features by theme, then by name. The reasons for a user's risk are given by theme.
FeaturesByTheme = dict[str, dict[str, Floats]]


class History:
    """Timelines of each user's actions and interactions. Times and durations are in milliseconds.

    Attributes:
        activity: The data, in which something must have a time.
        horizon: The length of silence that counts as leaving.
        start: When the collection began.
        end: When the collection ended.
        day: The length of what the features call a day. It is a seventh of the horizon if that is under a week,
            because a real day would then be too coarse.
        acts: Each user's posts, listed interactions and signatures.
    """

    def __init__(self, activity: Activity, horizon: int) -> None:
        assert activity.start and activity.end
        self.activity = activity
        self.horizon = horizon
        self.start = to_milliseconds(activity.start)
        self.end = to_milliseconds(activity.end)
        self.day = min(DAY, horizon // 7)
        self.acts = Timeline.from_frame(activity.actions)

    @cached_property
    def days(self) -> Timeline:
        """Each user's first action of each day."""
        return self._keep_first_actions(self.day)

    @cached_property
    def visits(self) -> Timeline:
        """Each user's first action of each hour (a 24th of `day`), so that a burst counts once."""
        hour = max(self.day // 24, 1)
        return self._keep_first_actions(hour)

    def _keep_first_actions(self, period_length: int) -> Timeline:
        """Keep each user's first action of each period.

        Its values are the `gap` in days since the one before, its `log_gap`, and `long_gap` if that is over a horizon.
        """
        periods = self.acts.times // period_length
        is_first = np.r_[True, (np.diff(periods) != 0) | (np.diff(self.acts.owners) != 0)]
        users = self.acts.owners[is_first]
        times = self.acts.times[is_first]
        has_previous = np.r_[False, np.diff(users) == 0]
        gaps = np.where(has_previous, np.diff(times, prepend=0) / self.day, np.nan)
        is_long = np.where(np.isnan(gaps), np.nan, gaps * self.day > self.horizon)
        return Timeline(users, times, gap=gaps, log_gap=np.log1p(gaps), long_gap=is_long)

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """The interactions that have a time, in order.

        These columns are added to those of `Activity.interactions`:

        - `prompted_at`: when the target had last contacted the source, or null if never.
        - `first`: whether it is the first from this source to this target.
        - `time`: `at` in milliseconds.
        """
        timed = self.activity.interactions.drop_nulls("at").sort("at", "source", "target", "kind", "weight")
        reverse = timed.select("at", source="target", target="source", prompted_at="at")
        timed = timed.join_asof(
            reverse, on="at", by=["source", "target"], allow_exact_matches=False, check_sortedness=False
        )
        return timed.with_columns(
            first=pl.struct("source", "target").is_first_distinct(),
            time=pl.col("at").dt.epoch("ms"),
        )

    def slice_interactions(self, start: int, end: int) -> pl.DataFrame:
        """Return the rows of `interactions` whose time is in `[start, end)`."""
        first, last = np.searchsorted(self.interactions["time"].to_numpy(), [start, end])
        return self.interactions[int(first) : int(last)]

    @cached_property
    def sent(self) -> Timeline:
        """Each user's outgoing interactions: whether each is the `first` to its target, and `returned` a contact."""
        interactions = self.interactions.with_columns(returned=pl.col("prompted_at").is_not_null())
        return Timeline.from_frame(interactions, "source", "first", "returned")

    @cached_property
    def received(self) -> Timeline:
        """Each user's incoming interactions: whether each is the `first` from its source, and is a `retweet`."""
        interactions = self.interactions.with_columns(retweet=pl.col("kind") == "retweet")
        return Timeline.from_frame(interactions, "target", "first", "retweet")

    @cached_property
    def answers(self) -> pl.DataFrame:
        """Each answer from a `source` to a `target`, in order of time.

        An answer is a reply by someone else, or the first listed interaction that returns a contact.
        Only a reply has a `tweet` and a `parent`. Every answer has these columns:

        - `wait`: the days since what it answers.
        - `newcomer`: whether its source first acted less than a horizon before.
        - `first`: whether it is the first answer to what it answers.
        """
        answers = (
            pl.concat([self._list_replies(), self._list_returned_contacts()], how="diagonal")
            .drop_nulls(["target", "at"])
            .sort("at", "tweet", maintain_order=True)
        )
        times = to_epoch_ms(answers["at"])
        # An unknown author takes a number that no user has.
        sources = answers["source"].fill_null(self.activity.user_count).to_numpy()
        first_active = self.acts.find_earliest(sources, times + 1)
        return answers.with_columns(
            wait=(pl.col("at") - pl.col("prompted_at")).dt.total_milliseconds().clip(0) / self.day,
            newcomer=pl.Series(times - first_active < self.horizon),
            first=pl.col("parent").is_null() | pl.col("parent").is_first_distinct(),
        )

    def _list_replies(self) -> pl.DataFrame:
        replies = self.activity.responses_by_others.filter(kind="reply")
        parent_times = self.activity.tweets["at"].gather(replies["parent"])
        return replies.select("tweet", "parent", "source", "target", "at", prompted_at=parent_times)

    def _list_returned_contacts(self) -> pl.DataFrame:
        return (
            self.interactions.filter(pl.col("kind") == "interaction", pl.col("prompted_at").is_not_null())
            .unique(["source", "target", "prompted_at"], keep="first", maintain_order=True)
            .select("source", "target", "at", "prompted_at")
        )

    @cached_property
    def answers_received(self) -> Timeline:
        """The `answers` that each user got, with the values `wait`, `newcomer` and `first`."""
        return Timeline.from_frame(self.answers, "target", "wait", "newcomer", "first")

    @cached_property
    def posts(self) -> Timeline:
        """Each user's posts, with whether each is a `retweet` and whether it is a `reply`."""
        posts = self.activity.posts.with_columns(retweet=pl.col("kind") == "retweet", reply=pl.col("kind") == "reply")
        return Timeline.from_frame(posts, "user", "retweet", "reply")
