"""For one event: who might join it, and what was known of each of them just after it began."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.network.kernels.csr import Graph, sum_over_neighbours
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.text.word_lists import EMOTIONS, PRONOUNS
from groundswell.analytics.timeline import DAY, HOUR, Timeline, to_epoch_ms

_MEMORY = 90 * DAY
_LAST_EVENTS = 5
_HUB_SHARE = 0.01
_LOCAL_DEGREES = 0.5


@dataclass(frozen=True)
class TargetEvent:
    number: int
    start: int
    # When the prediction is made. Those who have posted by then are known, and are no candidates.
    asked: int
    end: int
    terms: list[int]
    # The stream's posts that are about it.
    posts: Ints
    # Whether its end was known at its start.
    is_planned: bool


class Candidates:
    def __init__(self, stream: Stream, lexicon: Lexicon) -> None:
        self.stream, activity = stream, stream.activity
        self.size, corpus, posts = activity.user_count, stream.corpus, stream.posts
        shares = dict(zip(lexicon.names, lexicon.compute_shares(corpus).T, strict=True))
        intimacy = {name: shares[name] for name in (*PRONOUNS, *EMOTIONS[:6])}
        marks = {
            name: corpus.count_prefixed(sign) > 0
            for name, sign in (("hashtags", "#"), ("links", "http"), ("mentions", "@"))
        }
        self._intimate = list(intimacy)
        places = {name: posts[name].to_numpy() for name in ("latitude", "longitude")}
        self._written = Timeline(stream.authors, stream.times, **intimacy, **marks, **places)
        self._kinds = Timeline.from_frame(
            activity.posts.with_columns(retweets=pl.col("kind") == "retweet", replies=pl.col("kind") == "reply"),
            "user",
            "retweets",
            "replies",
        )
        self._hours = (
            activity.posts.drop_nulls(["user", "at"])
            .group_by("user", hour=pl.col("at").dt.epoch("ms") // HOUR)
            .len()
            .sort("hour")
        )
        # A tie without a time may be the fruit of an event that is to be predicted.
        ties = (
            pl.concat([activity.interactions.select("source", "target", "at"), activity.follows])
            .drop_nulls("at")
            .sort("at")
        )
        self._ties = (ties["source"].to_numpy(), ties["target"].to_numpy(), to_epoch_ms(ties["at"]))
        profile = pl.concat_str("screen_name", "name", "description", ignore_nulls=True)
        self._news = (
            activity.users.select(profile.str.contains(r"(?i)news|journalist|reporter|gazette|tribune|herald"))
            .to_series()
            .to_numpy()
        )
        if activity.dataset.as_of:
            # A name is the latest seen, so in a view of the past it is for display only.
            self._news = np.zeros(self.size, bool)
        self._counts = np.log1p(activity.users.select("followers", "following").cast(pl.Float64).to_numpy().clip(0))

    def posts_by(self, event: TargetEvent, start: int, end: int) -> Ints:
        """How many posts about the event each user made in the time."""
        times, authors = self.stream.times[event.posts], self.stream.authors[event.posts]
        return np.bincount(authors[(times >= start) & (times < end) & (authors < self.size)], minlength=self.size)

    def describe(self, event: TargetEvent, earlier: list[TargetEvent]) -> tuple[Ints, dict[str, dict[str, Floats]]]:
        """The users who were active lately and haven't joined yet, and their features by group."""
        everyone, now, since = np.arange(self.size), event.asked, event.asked - _MEMORY
        joined = self.posts_by(event, event.start, now) > 0
        volume = self._kinds.count(everyone, since, now)
        users = np.flatnonzero((volume > 0) & ~joined)
        hours = (
            self._hours.filter(pl.col("hour").is_between(since // HOUR, now // HOUR, "left"))
            .group_by("user")
            .agg(peak=pl.col("len").max(), hours=pl.len())
        )
        peak, active_hours = self.stream.activity.align_to_users(hours).fill_null(0).to_numpy()[users].T
        written = self._written.average(users, since, now)
        early = event.posts[self.stream.times[event.posts] < now]
        centre = (
            self.stream.posts[early].select(pl.col("latitude", "longitude").median()).cast(pl.Float64).to_numpy()[0]
        )
        distance = np.hypot(written["latitude"] - centre[0], written["longitude"] - centre[1])
        return users, {
            "involvement": {
                "posts": np.log1p(volume[users]),
                **{
                    f"posts_in_{days}_days": np.log1p(self._kinds.count(users, now - days * DAY, now))
                    for days in (1, 7, 28)
                },
                "hours_since_last_post": np.log1p((now - self._kinds.find_latest(users, now)) / HOUR),
                "peak_per_hour": np.log1p(peak),
                "mean_per_active_hour": np.log1p(safe_divide(volume[users], active_hours)),
            },
            "interaction": {
                f"share_with_{name}": values
                for name, values in (
                    {name: written[name] for name in ("hashtags", "links", "mentions")}
                    | self._kinds.average(users, since, now)
                ).items()
            },
            "interest": {name: values[users] for name, values in self._interest(event, early, earlier).items()},
            "intimacy": {f"{name}_words": written[name] for name in self._intimate},
            "influence": {name: values[users] for name, values in self._influence(joined, now).items()},
            "place": {"event_is_local": np.where(np.isnan(distance), np.nan, distance < _LOCAL_DEGREES)},
        }

    def _subject(self, event: TargetEvent, posts: Ints) -> Floats:
        """The event as a unit vector of terms: its own, and those that its posts have more than earlier ones."""
        stream = self.stream
        before = stream.present[stream.between(event.start - _MEMORY, event.start)]
        rarity = np.log((before.shape[0] + 2) / (np.bincount(before.indices, minlength=before.shape[1]) + 1))
        vector = np.bincount(stream.present[posts].indices, minlength=before.shape[1]) / max(len(posts), 1)
        vector[event.terms] = 1
        return vector * rarity / max(np.linalg.norm(vector * rarity), 1e-9)

    def _interest(self, event: TargetEvent, early: Ints, earlier: list[TargetEvent]) -> dict[str, Floats]:
        stream, subject = self.stream, self._subject(event, early)
        span = stream.between(event.asked - _MEMORY, event.asked)
        present, authors = stream.present[span], np.minimum(stream.authors[span], self.size)

        def per_user(values: Floats) -> Floats:
            return np.bincount(authors, values, self.size + 1)[:-1]

        taken, likeness, closest = np.zeros(self.size), np.zeros(self.size), np.zeros(self.size)
        for other in reversed(earlier[-60:]):
            known = other.posts[stream.times[other.posts] < event.asked]
            alike = (stream.present[known] @ subject).mean() if len(known) else 0
            there = self.posts_by(other, other.start, event.asked) > 0
            likeness, closest, taken = (
                likeness + alike * (there & (taken < _LAST_EVENTS)),
                np.maximum(closest, alike * there),
                taken + there,
            )
        uses = per_user(np.diff(present[:, event.terms].indptr) > 0)
        return {
            "similarity_to_the_last_five_events_joined": safe_divide(likeness, np.minimum(taken, _LAST_EVENTS)),
            "similarity_to_the_most_alike_event_joined": closest,
            "events_joined": np.log1p(taken),
            "earlier_posts_with_its_terms": np.log1p(uses),
            "share_of_posts_with_its_terms": safe_divide(uses, per_user(np.ones(len(authors)))),
            "similarity_of_their_posts": safe_divide(
                per_user(present @ subject), per_user(np.sqrt(np.diff(present.indptr)))
            ),
            "early_participants": np.full(self.size, np.log1p(len(early))),
            "length_of_the_event": np.full(self.size, np.log((event.end - event.start) / HOUR) * event.is_planned),
        }

    def _influence(self, joined: Ints, now: int) -> dict[str, Floats]:
        sources, targets, times = self._ties
        rows = Graph(self.size, *(ends[: np.searchsorted(times, now)] for ends in (sources, targets))).undirected
        rows = rows._replace(weights=np.ones(len(rows.weights)))
        hubs = rows.degrees() > np.quantile(rows.degrees(), 1 - _HUB_SHARE)
        friends = sum_over_neighbours(rows, joined)
        counts = {
            "ties": rows.degrees(),
            "friends_who_have_posted": friends,
            "hubs_among_them": sum_over_neighbours(rows, joined & hubs),
            "news_accounts_among_them": sum_over_neighbours(rows, joined & self._news),
            "neighbours_in_common_with_participants": sum_over_neighbours(rows, friends),
        }
        return {name: np.log1p(values) for name, values in counts.items()} | {
            "followers": self._counts[:, 0],
            "following": self._counts[:, 1],
        }
