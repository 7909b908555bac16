"""What counts as leaving. Each label says who can leave at a cutoff, and whether they then did."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.network_features import NetworkAtCutoff
from groundswell.analytics.compiled import Ints
from groundswell.analytics.settings import ChurnSettings
from groundswell.analytics.timeline import MAX_TIME, Timeline, to_epoch_ms
from groundswell.graph.errors import NotEnoughDataError


@dataclass(frozen=True)
class Cases:
    """Users, each with the time up to which they are observed, and from which the outcome counts."""

    users: Ints
    at: Ints


class Labels:
    def __init__(self, history: History, settings: ChurnSettings, departures: pl.DataFrame | None = None) -> None:
        self.history, self.settings, self.horizon = history, settings, history.horizon
        self._everyone = np.arange(history.activity.user_count)
        self._left_at = np.full(history.activity.user_count, MAX_TIME)
        if departures is not None:
            known = departures.with_columns(user=history.activity.find_users(departures["user"])).drop_nulls()
            np.minimum.at(self._left_at, known["user"].to_numpy(), to_epoch_ms(known["at"]))

    @cached_property
    def acts(self) -> Timeline:
        """The activities that count: all, or for a campaign the uses of one hashtag or the retweets of one account."""
        activity, name = self.history.activity, self.settings.campaign or ""
        if self.settings.label == "hashtag":
            tagged = activity.tags.join(activity.hashtags.filter(name=name), on="hashtag").select(content="tweet")
            acts = Timeline.from_frame(activity.posts.join(tagged, on="content"))
        elif self.settings.label == "account":
            acts = Timeline.from_frame(
                activity.responses.filter(
                    pl.col("kind") == "retweet", pl.col("target") == activity.find_users(pl.Series([name]))
                ),
                "source",
            )
        else:
            return self.history.acts
        if not len(acts):
            raise NotEnoughDataError(
                f"Nobody in the data {'used #' if self.settings.label == 'hashtag' else 'retweeted '}{name}."
            )
        return acts

    def cases(self, network_at_cutoff: NetworkAtCutoff, until: int) -> Cases:
        """Who can leave at the cutoff. On a user's own clock: those whose watch ends from then until `until`."""
        cutoff, settings = network_at_cutoff.cutoff, self.settings
        if settings.clock != "calendar":
            watched = (
                self.acts.find_earliest(self._everyone, until, settings.observe - 1) + 1
                if settings.clock == "posts"
                else self.acts.find_earliest(self._everyone, until) + self.horizon
            )
            users = np.flatnonzero((watched >= cutoff) & (watched < until))
            return Cases(users, watched[users].astype(np.int64))
        eligible = (self.acts.count(self._everyone, cutoff - self.horizon, cutoff) > 0) & (self._left_at >= cutoff)
        if settings.label == "loyalty":
            eligible &= network_at_cutoff.main_groups(cutoff - self.horizon) >= 0
        return Cases(np.flatnonzero(eligible), np.full(eligible.sum(), cutoff))

    def churned(self, cases: Cases, network_at_cutoff: NetworkAtCutoff, known_until: int) -> Ints:
        """For cases whose horizon has passed by `known_until`."""
        rules: dict[str, Callable[[], Ints]] = {
            "drop": lambda: (
                self._next(cases)
                < self.settings.fraction * self.acts.count(cases.users, cases.at - self.horizon, cases.at)
            ),
            "rate": lambda: self._under_the_median_rate(cases),
            "loyalty": lambda: ~network_at_cutoff.loyalty(network_at_cutoff.cutoff - self.horizon)[1][cases.users],
            "departure": lambda: self._left_at[cases.users] < cases.at + self.horizon,
        }
        return rules.get(self.settings.label, lambda: self._next(cases, known_until) <= self.settings.threshold)()

    def _next(self, cases: Cases, known_until: int = 0) -> Ints:
        return self.acts.count(
            cases.users, cases.at, known_until if self.settings.unbounded else cases.at + self.horizon
        )

    @cached_property
    def _asked_and_got(self) -> tuple[Timeline, Timeline]:
        activity, questions = self.history.activity, self.settings.rate == "answers"
        asked = activity.posts.filter(
            pl.col("text").str.contains("?", literal=True) if questions else pl.col("kind") != "retweet"
        )
        got = activity.responses_by_others.filter(kind="reply" if questions else "retweet").join(
            asked.select(parent="tweet"), on="parent"
        )
        return Timeline.from_frame(asked), Timeline.from_frame(got, "target")

    def _under_the_median_rate(self, cases: Cases) -> Ints:
        asked, got = (
            timeline.count(cases.users, cases.at, cases.at + self.horizon) for timeline in self._asked_and_got
        )
        rate = np.where(asked > 0, got / np.maximum(asked, 1), 0)
        return rate <= (np.median(rate[asked > 0]) if asked.any() else 0)
