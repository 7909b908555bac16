"""The users who might join an event, and their features as they were known just after it began.

The groups of features follow Alice, in Hu's "Event Analytics on Social Media". To join an event is to post about it.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.network.kernels.csr import Adjacency, Graph, sum_over_neighbours
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.text.word_lists import EMOTIONS, PRONOUNS
from groundswell.analytics.timeline import DAY, HOUR, Timeline, to_epoch_ms

# Each feature's values, by its name.
Features = dict[str, Floats]

# How far back a user's posts count.
_LOOKBACK = 90 * DAY
_MAX_EARLIER_EVENTS = 60
_LAST_EVENTS_JOINED = 5
# Hubs are this share of the users: those with the most ties.
_HUB_SHARE = 0.01
# An event is local to a user whose posts come from within this distance of it, in degrees of latitude and longitude.
_LOCAL_DEGREES = 0.5
_NEWS_WORDS = r"(?i)news|journalist|reporter|gazette|tribune|herald"
_INTIMACY_CATEGORIES = (*PRONOUNS, *EMOTIONS[:6])
_TOKEN_PREFIXES = {"hashtags": "#", "links": "http", "mentions": "@"}


@dataclass(frozen=True)
class TargetEvent:
    """An event for which to predict who will join. Times are in milliseconds.

    Attributes:
        number: The event's id.
        start: When it begins.
        asked: When the prediction is made. Those who have joined by then are known, and are not candidates.
        end: When it ends.
        terms: Its key terms, as indexes in the stream's vocabulary.
        posts: The indexes of the stream's posts that are about it.
        is_planned: Whether its end was known at its start.
    """

    number: int
    start: int
    asked: int
    end: int
    terms: list[int]
    posts: Ints
    is_planned: bool


class Candidates:
    """Users' histories, indexed so that the candidates for any event and their features can be found.

    Args:
        stream: The posts and their terms.
        lexicon: The word categories, which include the pronouns and emotions.
    """

    def __init__(self, stream: Stream, lexicon: Lexicon) -> None:
        activity = stream.activity
        self.stream = stream
        self._user_count = activity.user_count
        self._contents = _index_post_contents(stream, lexicon)
        self._posts = _index_post_kinds(activity)
        self._hourly_posts = _count_hourly_posts(activity)
        self._is_news_account = _flag_news_accounts(activity)
        profile_counts = activity.users.select("followers", "following").cast(pl.Float64).to_numpy()
        self._log_followers, self._log_following = np.log1p(profile_counts.clip(0)).T
        # A tie without a time is left out, as it may be the result of an event that is to be predicted.
        ties = pl.concat([activity.interactions.select("source", "target", "at"), activity.follows])
        ties = ties.drop_nulls("at").sort("at")
        self._tie_sources = ties["source"].to_numpy()
        self._tie_targets = ties["target"].to_numpy()
        self._tie_times = to_epoch_ms(ties["at"])

    def posts_by(self, event: TargetEvent, start: int, end: int) -> Ints:
        """Count each user's posts about an event in a span of time.

        Args:
            event: The event.
            start: The span's first millisecond.
            end: The first millisecond after it.
        """
        times = self.stream.times[event.posts]
        authors = self.stream.authors[event.posts]
        is_counted = (times >= start) & (times < end) & (authors < self._user_count)
        return np.bincount(authors[is_counted], minlength=self._user_count)

    def describe(self, event: TargetEvent, earlier: list[TargetEvent]) -> tuple[Ints, dict[str, Features]]:
        """Find an event's candidates, and compute their features as of `event.asked`.

        The candidates are the users who have posted lately, but not yet about the event.

        Args:
            event: The event.
            earlier: The events that began before it, oldest first.

        Returns:
            The candidates' user numbers, and each group's features, with a value for each candidate.
        """
        now = event.asked
        since = now - _LOOKBACK
        has_joined = self.posts_by(event, event.start, now) > 0
        post_counts = self._posts.count(np.arange(self._user_count), since, now)
        users = np.flatnonzero((post_counts > 0) & ~has_joined)
        early_posts = event.posts[self.stream.times[event.posts] < now]
        content_means = self._contents.average(users, since, now)
        shares = {name: content_means[name] for name in _TOKEN_PREFIXES} | self._posts.average(users, since, now)
        interest = self._compute_interest(event, early_posts, earlier)
        influence = self._compute_influence(has_joined, now)
        return users, {
            "involvement": self._compute_involvement(users, post_counts[users], since, now),
            "interaction": {f"share_with_{name}": values for name, values in shares.items()},
            "interest": {name: values[users] for name, values in interest.items()},
            "intimacy": {f"{name}_words": content_means[name] for name in _INTIMACY_CATEGORIES},
            "influence": {name: values[users] for name, values in influence.items()},
            "place": self._compute_place(content_means["latitude"], content_means["longitude"], early_posts),
        }

    def _compute_involvement(self, users: Ints, post_counts: Ints, since: int, now: int) -> Features:
        """Measure how much, how lately and how intensely each of the users has posted."""
        hourly = (
            self._hourly_posts.filter(pl.col("hour").is_between(since // HOUR, now // HOUR, "left"))
            .group_by("user")
            .agg(peak=pl.col("posts").max(), active_hours=pl.len())
        )
        peak, active_hours = self.stream.activity.align_to_users(hourly).fill_null(0).to_numpy()[users].T
        measures = {"posts": post_counts}
        for days in (1, 7, 28):
            measures[f"posts_in_{days}_days"] = self._posts.count(users, now - days * DAY, now)
        measures["hours_since_last_post"] = (now - self._posts.find_latest(users, now)) / HOUR
        measures["peak_per_hour"] = peak
        measures["mean_per_active_hour"] = safe_divide(post_counts, active_hours)
        return {name: np.log1p(values) for name, values in measures.items()}

    def _compute_place(self, latitudes: Floats, longitudes: Floats, early_posts: Ints) -> Features:
        """Tell whether users' mean positions are near the event's median one; NaN if either is unknown."""
        centre = self.stream.posts[early_posts].select(pl.col("latitude", "longitude").median())
        event_latitude, event_longitude = centre.cast(pl.Float64).to_numpy()[0]
        distances = np.hypot(latitudes - event_latitude, longitudes - event_longitude)
        return {"event_is_local": np.where(np.isnan(distances), np.nan, distances < _LOCAL_DEGREES)}

    def _compute_interest(self, event: TargetEvent, early_posts: Ints, earlier: list[TargetEvent]) -> Features:
        """Measure, for every user, how like the event their earlier events and posts are."""
        event_vector = self._vectorise_event(event, early_posts)
        # The length of an event that wasn't planned is not known until it ends.
        log_hours = np.log((event.end - event.start) / HOUR) if event.is_planned else 0.0
        return {
            **self._compare_with_events_joined(event, event_vector, earlier),
            **self._compare_with_recent_posts(event, event_vector),
            "early_posts": np.full(self._user_count, np.log1p(len(early_posts))),
            "length_of_the_event": np.full(self._user_count, log_hours),
        }

    def _vectorise_event(self, event: TargetEvent, early_posts: Ints) -> Floats:
        """Represent an event as a unit TF-IDF vector of its early posts, with the IDF of the posts before it began."""
        stream = self.stream
        background = stream.present[stream.between(event.start - _LOOKBACK, event.start)]
        post_count, vocabulary_size = background.shape
        document_frequencies = np.bincount(background.indices, minlength=vocabulary_size)
        idf = np.log((post_count + 2) / (document_frequencies + 1))
        early_counts = np.bincount(stream.present[early_posts].indices, minlength=vocabulary_size)
        term_shares = early_counts / max(len(early_posts), 1)
        # The key terms count in full even if nobody has posted yet.
        term_shares[event.terms] = 1
        tf_idf = term_shares * idf
        return tf_idf / max(np.linalg.norm(tf_idf), 1e-9)

    def _compare_with_events_joined(
        self, event: TargetEvent, event_vector: Floats, earlier: list[TargetEvent]
    ) -> Features:
        stream = self.stream
        events_joined = np.zeros(self._user_count)
        recent_similarity_sum = np.zeros(self._user_count)
        max_similarity = np.zeros(self._user_count)
        for other in reversed(earlier[-_MAX_EARLIER_EVENTS:]):
            known_posts = other.posts[stream.times[other.posts] < event.asked]
            similarity = (stream.present[known_posts] @ event_vector).mean() if len(known_posts) else 0
            has_joined = self.posts_by(other, other.start, event.asked) > 0
            is_among_last_joined = has_joined & (events_joined < _LAST_EVENTS_JOINED)
            recent_similarity_sum += similarity * is_among_last_joined
            max_similarity = np.maximum(max_similarity, similarity * has_joined)
            events_joined += has_joined
        recent_count = np.minimum(events_joined, _LAST_EVENTS_JOINED)
        return {
            "similarity_to_the_last_five_events_joined": safe_divide(recent_similarity_sum, recent_count),
            "similarity_to_the_most_alike_event_joined": max_similarity,
            "events_joined": np.log1p(events_joined),
        }

    def _compare_with_recent_posts(self, event: TargetEvent, event_vector: Floats) -> Features:
        recent = self.stream.between(event.asked - _LOOKBACK, event.asked)
        has_term = self.stream.present[recent]
        # Posts without an author all go to one extra user, who is dropped from the sums.
        authors = np.minimum(self.stream.authors[recent], self._user_count)

        def sum_by_author(values: Floats) -> Floats:
            return np.bincount(authors, values, self._user_count + 1)[:-1]

        has_key_term = np.diff(has_term[:, event.terms].indptr) > 0
        post_norms = np.sqrt(np.diff(has_term.indptr))
        matching_posts = sum_by_author(has_key_term)
        all_posts = sum_by_author(np.ones(len(authors)))
        return {
            "earlier_posts_with_its_terms": np.log1p(matching_posts),
            "share_of_posts_with_its_terms": safe_divide(matching_posts, all_posts),
            "similarity_of_their_posts": safe_divide(sum_by_author(has_term @ event_vector), sum_by_author(post_norms)),
        }

    def _compute_influence(self, has_joined: Ints, now: int) -> Features:
        """Measure every user's audience, and their ties to those who have joined."""
        network = self._build_network(now)
        degrees = network.degrees()
        is_hub = degrees > np.quantile(degrees, 1 - _HUB_SHARE)
        friends_joined = sum_over_neighbours(network, has_joined)
        counts = {
            "ties": degrees,
            "friends_who_have_posted": friends_joined,
            "hubs_among_them": sum_over_neighbours(network, has_joined & is_hub),
            "news_accounts_among_them": sum_over_neighbours(network, has_joined & self._is_news_account),
            "neighbours_in_common_with_participants": sum_over_neighbours(network, friends_joined),
        }
        log_counts = {name: np.log1p(values) for name, values in counts.items()}
        return log_counts | {"followers": self._log_followers, "following": self._log_following}

    def _build_network(self, now: int) -> Adjacency:
        """Build the undirected, unweighted network of the ties that were made before a time."""
        tie_count = np.searchsorted(self._tie_times, now)
        network = Graph(self._user_count, self._tie_sources[:tie_count], self._tie_targets[:tie_count]).undirected
        return network._replace(weights=np.ones(len(network.weights)))


def _index_post_contents(stream: Stream, lexicon: Lexicon) -> Timeline:
    """Index the stream's posts by author, with their shares of intimate words, kinds of token and coordinates."""
    word_shares = dict(zip(lexicon.names, lexicon.compute_shares(stream.corpus).T, strict=True))
    intimacy = {name: word_shares[name] for name in _INTIMACY_CATEGORIES}
    has_token = {name: stream.corpus.count_prefixed(prefix) > 0 for name, prefix in _TOKEN_PREFIXES.items()}
    coordinates = {name: stream.posts[name].to_numpy() for name in ("latitude", "longitude")}
    return Timeline(stream.authors, stream.times, **intimacy, **has_token, **coordinates)


def _index_post_kinds(activity: Activity) -> Timeline:
    """Index all posts by author, with whether each is a retweet and whether it is a reply."""
    posts = activity.posts.with_columns(retweets=pl.col("kind") == "retweet", replies=pl.col("kind") == "reply")
    return Timeline.from_frame(posts, "user", "retweets", "replies")


def _count_hourly_posts(activity: Activity) -> pl.DataFrame:
    """Count each `user`'s `posts` in each `hour` since the epoch."""
    hour = pl.col("at").dt.epoch("ms") // HOUR
    return activity.posts.drop_nulls(["user", "at"]).group_by("user", hour=hour).len("posts").sort("hour")


def _flag_news_accounts(activity: Activity) -> Ints:
    """Tell whether each user's profile looks like a journalist's or a news outlet's."""
    if activity.dataset.as_of:
        # A profile is the latest that was seen, so a view of the past must not learn from it.
        return np.zeros(activity.user_count, bool)
    profile = pl.concat_str("screen_name", "name", "description", ignore_nulls=True)
    return activity.users.select(profile.str.contains(_NEWS_WORDS)).to_series().to_numpy()
