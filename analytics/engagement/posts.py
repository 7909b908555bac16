"""Posts in the shape that the engagement models read, with their outcomes where those are known."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints, kernel
from groundswell.analytics.network.counts import count_occurrences
from groundswell.analytics.text.tokens import URL
from groundswell.graph.dtypes import TIME

# The columns that a post takes from its author's profile.
PROFILE = ("followers", "following", "statuses", "favorites", "listed", "verified", "utc_offset")

_MINUTE = timedelta(minutes=1)
_MAX_DEFAULT_WAIT = timedelta(days=14)
# The platform's counts have no times. Most responses come within this.
_USUAL_DELAY = timedelta(days=1)
# With fewer responses than this in the data, they were probably not collected.
_MIN_RESPONSES = 10
_NO_PARENT = -1


def build_post_table(activity: Activity, *, with_copied: bool = False) -> pl.DataFrame:
    """List the posts that have text and are not retweets, in order of time.

    Args:
        activity: The data.
        with_copied: Whether to add the tweets that are known only because a post responds to them.

    Returns:
        Each post's `tweet`, `id`, `text`, `at`, `is_reply`, `is_quote` and list of `hashtags`; its numbers of `media`,
        `mentions` and `links`; and its `author`, with their `handle`, `PROFILE` and when they `joined`. The post's own
        counts of responses are left out, because they are what is predicted.
    """
    tweets = activity.tweets if with_copied else activity.posts
    posts = tweets.filter(pl.col("kind") != "retweet").drop_nulls("text")
    tags = activity.tags.select("tweet", name=activity.hashtags["name"].gather(activity.tags["hashtag"]))
    hashtag_lists = tags.sort("tweet", "name").group_by("tweet").agg(hashtags="name")
    profiles = activity.users.select(*PROFILE, "handle", author="id", joined="created_at")
    authors = profiles.select(pl.all().gather(posts["user"]))
    mention_counts = count_occurrences(activity.mentions["tweet"], activity.tweets.height)
    return (
        posts.select(
            "tweet",
            "id",
            "text",
            "at",
            "media",
            is_reply=pl.col("reply_to").is_not_null(),
            is_quote=pl.col("quote_of").is_not_null(),
        )
        .with_columns(
            *authors,
            mentions=mention_counts.gather(posts["tweet"]),
            links=pl.col("text").str.count_matches(URL),
        )
        .join(hashtag_lists, on="tweet", how="left", maintain_order="left")
        .with_columns(pl.col("hashtags").fill_null([]))
    )


class Outcomes(NamedTuple):
    """Posts with the responses that they got.

    Attributes:
        posts: The posts, with `retweets`, `replies` and `thread`, the number of replies at any depth. Null is unknown.
        sources: For `retweets` and `replies`, where known: `platform_counts` or `responses_in_data`.
        delay: How long after a post its outcome can be known.
    """

    posts: pl.DataFrame
    sources: dict[str, str]
    delay: timedelta


def add_outcomes(posts: pl.DataFrame, activity: Activity, within: timedelta | None) -> Outcomes:
    """Count the responses to each post.

    The platform's count is used where most posts have one. Otherwise the responses in the data are counted, within a
    fixed time, and the outcome of a post that is too young for that is unknown. So is that of a post from before the
    collection began, which is there only because it got a response.

    Args:
        posts: The result of `build_post_table`.
        activity: The data that the posts come from.
        within: How long after a post a response counts. The default is a tenth of the collection, up to two weeks.
    """
    wait = within or _choose_wait(activity)
    is_old_enough = (pl.col("at") + wait <= activity.end).fill_null(False) if wait else pl.lit(False)
    # The platform's counts can't be limited to a time, so responses in the data are preferred when there is a limit.
    has_time_limit = bool(within or activity.dataset.as_of)
    sources = {}
    delay = min(wait or _USUAL_DELAY, _USUAL_DELAY)
    for column, kind in (("retweets", "retweet"), ("replies", "reply")):
        platform_counts = activity.tweets[column].gather(posts["tweet"])
        responses = activity.responses_by_others.filter(kind=kind).drop_nulls("at")
        has_responses = responses.height >= _MIN_RESPONSES
        if _are_counts_credible(platform_counts, responses) and not (has_time_limit and has_responses):
            posts = posts.with_columns(platform_counts)
            sources[column] = "platform_counts"
        elif wait and has_responses:
            counts = _count_responses_within(wait, responses, activity.tweets).gather(posts["tweet"])
            posts = posts.with_columns(pl.when(is_old_enough).then(counts).alias(column))
            sources[column] = "responses_in_data"
            delay = wait
        else:
            posts = posts.with_columns(pl.lit(None, pl.Int64).alias(column))

    has_threads = activity.dataset.replies.height >= _MIN_RESPONSES
    thread_sizes = _measure_threads(activity.tweets).gather(posts["tweet"])
    posts = posts.with_columns(thread=pl.when(is_old_enough & has_threads).then(thread_sizes))

    predates_collection = (pl.col("at") + min(delay, _USUAL_DELAY) < pl.lit(activity.start, TIME)).fill_null(False)
    posts = posts.with_columns(pl.when(~predates_collection).then(name) for name in ("retweets", "replies", "thread"))
    return Outcomes(posts, sources, delay)


def _choose_wait(activity: Activity) -> timedelta | None:
    """Return a tenth of the collection's span, in whole minutes and up to two weeks, or None if it has no span."""
    if not activity.start or not activity.end or activity.start == activity.end:
        return None
    tenth = (activity.end - activity.start) / 10
    minutes = max(tenth // _MINUTE, 1)
    return min(minutes * _MINUTE, _MAX_DEFAULT_WAIT)


def _are_counts_credible(platform_counts: pl.Series, responses: pl.DataFrame) -> bool:
    """Return whether most posts have a count, and the counts agree roughly with the responses in the data."""
    if platform_counts.null_count() >= len(platform_counts) / 2:
        return False
    # A stream catches each tweet as it is posted, when its counts are still zero.
    posts_with_responses = responses["parent"].n_unique()
    return (platform_counts > 0).sum() >= max(posts_with_responses / 2, 1)


def _count_responses_within(wait: timedelta, responses: pl.DataFrame, tweets: pl.DataFrame) -> pl.Series:
    """Count, for every tweet, the responses that came less than `wait` after it."""
    in_time = responses.filter(pl.col("at") - tweets["at"].gather(responses["parent"]) < wait)
    return count_occurrences(in_time["parent"], tweets.height)


def _measure_threads(tweets: pl.DataFrame) -> pl.Series:
    """Count, for every tweet, the replies below it at any depth."""
    parents = tweets["reply_to"].cast(pl.Int64).fill_null(_NO_PARENT).to_numpy().copy()
    return pl.Series(_count_descendants(parents))


@kernel
def _count_descendants(parents: Ints) -> Ints:
    """Count each tweet's descendants. Counts are passed up from the leaves, so a long chain needs no recursion."""
    descendants = np.zeros(len(parents), np.int64)
    uncounted_children = np.zeros(len(parents), np.int64)
    for parent in parents:
        if parent != _NO_PARENT:
            uncounted_children[parent] += 1
    for leaf in np.flatnonzero(uncounted_children == 0):
        tweet = leaf
        while uncounted_children[tweet] == 0 and parents[tweet] != _NO_PARENT:
            parent = parents[tweet]
            descendants[parent] += descendants[tweet] + 1
            uncounted_children[parent] -= 1
            tweet = parent
    return descendants
