"""What counts as leaving. Each label says who can leave at a cutoff, and whether they then did."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.network_features import NO_COMMUNITY, NetworkAtCutoff
from groundswell.analytics.compiled import Ints
from groundswell.analytics.settings import ChurnSettings
from groundswell.analytics.timeline import MAX_TIME, Timeline, to_epoch_ms
from groundswell.graph.errors import NotEnoughDataError


@dataclass(frozen=True)
class Cases:
    """The users who can leave at one cutoff.

    Attributes:
        users: Their numbers.
        at: For each, the time in milliseconds up to which they are observed, and from which their outcome counts.
    """

    users: Ints
    at: Ints


class Labels:
    """The definition of leaving that the settings choose, applied to one history.

    By `settings.label`, a user has left if, in the horizon after they were observed:

    - `window`: they act no more than `threshold` times.
    - `hashtag`, `account`: the same, counting only uses of one hashtag or retweets of one account.
    - `drop`: they act less than `fraction` times as often as in the horizon before.
    - `rate`: their retweets per tweet, or answers per question, are no higher than the median.
    - `loyalty`: most of their interactions no longer go to the same community.
    - `departure`: their date in `departures` comes.

    The labels are those of the survey "Predicting engagement in online social networks: Challenges and opportunities".

    Args:
        history: What every user did and received.
        settings: The label and its options.
        departures: For the label `departure`, each `user`'s id or handle and the time `at` which they left.
    """

    def __init__(self, history: History, settings: ChurnSettings, departures: pl.DataFrame | None = None) -> None:
        self.history = history
        self.settings = settings
        self.horizon = history.horizon
        self._everyone = np.arange(history.activity.user_count)
        # Each user's earliest departure. `MAX_TIME` is later than any time.
        self._left_at = np.full(history.activity.user_count, MAX_TIME)
        if departures is not None:
            known = departures.with_columns(user=history.activity.find_users(departures["user"])).drop_nulls()
            np.minimum.at(self._left_at, known["user"].to_numpy(), to_epoch_ms(known["at"]))

    @cached_property
    def acts(self) -> Timeline:
        """The actions that count: all, or for a campaign the uses of one hashtag or the retweets of one account."""
        campaign = self.settings.campaign or ""
        if self.settings.label == "hashtag":
            return self._find_hashtag_uses(campaign)
        if self.settings.label == "account":
            return self._find_retweets_of(campaign)
        return self.history.acts

    def _find_hashtag_uses(self, name: str) -> Timeline:
        activity = self.history.activity
        tagged = activity.tags.join(activity.hashtags.filter(name=name), on="hashtag").select(content="tweet")
        uses = Timeline.from_frame(activity.posts.join(tagged, on="content"))
        if not len(uses):
            raise NotEnoughDataError(f"Nobody in the data used #{name}.")
        return uses

    def _find_retweets_of(self, name: str) -> Timeline:
        activity = self.history.activity
        account = activity.find_users(pl.Series([name]))
        responses = activity.responses.filter(pl.col("kind") == "retweet", pl.col("target") == account)
        retweets = Timeline.from_frame(responses, "source")
        if not len(retweets):
            raise NotEnoughDataError(f"Nobody in the data retweeted {name}.")
        return retweets

    def cases(self, network_at_cutoff: NetworkAtCutoff, until: int) -> Cases:
        """Find the users who can leave at a cutoff.

        On the calendar clock, they are those who acted in the horizon before it. On the other clocks each user is
        observed from their own first action, and they are those whose observation ends in `[cutoff, until)`.

        Args:
            network_at_cutoff: The cutoff, and the network as it stood then.
            until: The next cutoff, in milliseconds. The calendar clock ignores it.
        """
        cutoff = network_at_cutoff.cutoff
        if self.settings.clock != "calendar":
            return self._find_cases_on_own_clock(cutoff, until)
        was_active = self.acts.count(self._everyone, cutoff - self.horizon, cutoff) > 0
        eligible = was_active & (self._left_at >= cutoff)
        if self.settings.label == "loyalty":
            eligible &= network_at_cutoff.find_main_communities(cutoff - self.horizon) != NO_COMMUNITY
        return Cases(np.flatnonzero(eligible), np.full(eligible.sum(), cutoff))

    def _find_cases_on_own_clock(self, cutoff: int, until: int) -> Cases:
        if self.settings.clock == "posts":
            last_observed = self.acts.find_earliest(self._everyone, until, self.settings.observe - 1)
            observed_until = last_observed + 1
        else:
            observed_until = self.acts.find_earliest(self._everyone, until) + self.horizon
        users = np.flatnonzero((observed_until >= cutoff) & (observed_until < until))
        return Cases(users, observed_until[users].astype(np.int64))

    def churned(self, cases: Cases, network_at_cutoff: NetworkAtCutoff, known_until: int) -> Ints:
        """Return whether each case left.

        Args:
            cases: Cases whose horizon has passed by `known_until`.
            network_at_cutoff: The network at their cutoff.
            known_until: The time in milliseconds at which this is judged. With `settings.unbounded`, actions count
                up to it, and not only in the next horizon.
        """
        horizon_end = cases.at + self.horizon
        match self.settings.label:
            case "drop":
                before = self.acts.count(cases.users, cases.at - self.horizon, cases.at)
                after = self.acts.count(cases.users, cases.at, horizon_end)
                return after < self.settings.fraction * before
            case "rate":
                return self._has_low_response_rate(cases)
            case "loyalty":
                _, is_loyal = network_at_cutoff.loyalty(network_at_cutoff.cutoff - self.horizon)
                return ~is_loyal[cases.users]
            case "departure":
                return self._left_at[cases.users] < horizon_end
            case _:
                end = known_until if self.settings.unbounded else horizon_end
                return self.acts.count(cases.users, cases.at, end) <= self.settings.threshold

    @cached_property
    def _posts_and_responses(self) -> tuple[Timeline, Timeline]:
        """Each user's questions and the replies to them, or else their own tweets and the retweets of them."""
        activity = self.history.activity
        if self.settings.rate == "answers":
            posts = activity.posts.filter(pl.col("text").str.contains("?", literal=True))
            responses = activity.responses_by_others.filter(kind="reply")
        else:
            posts = activity.posts.filter(pl.col("kind") != "retweet")
            responses = activity.responses_by_others.filter(kind="retweet")
        responses = responses.join(posts.select(parent="tweet"), on="parent")
        return Timeline.from_frame(posts), Timeline.from_frame(responses, "target")

    def _has_low_response_rate(self, cases: Cases) -> Ints:
        """Return whether each case's responses per post in the next horizon are at most the posters' median."""
        posts, responses = self._posts_and_responses
        post_counts = posts.count(cases.users, cases.at, cases.at + self.horizon)
        response_counts = responses.count(cases.users, cases.at, cases.at + self.horizon)
        has_posted = post_counts > 0
        rates = np.where(has_posted, response_counts / np.maximum(post_counts, 1), 0)
        median = np.median(rates[has_posted]) if has_posted.any() else 0
        return rates <= median
