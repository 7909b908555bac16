"""Posts in the shape that the models read, with their outcomes where those are known."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints, kernel
from groundswell.analytics.network.counts import count_occurrences
from groundswell.analytics.text.tokens import URL
from groundswell.graph.dtypes import TIME

PROFILE = ("followers", "following", "statuses", "favorites", "listed", "verified", "utc_offset")
_LONGEST_WAIT = timedelta(days=14)
# The platform's counts have no times. Most responses come within this.
_USUAL_DELAY = timedelta(days=1)
_FEWEST_RESPONSES = 10


def build_post_table(activity: Activity, *, with_copied: bool = False) -> pl.DataFrame:
    """The posts that have text, in order of time. None of a post's own counts is among these columns.

    `with_copied` adds the originals that are known only from their retweets.
    """
    posts = (activity.tweets if with_copied else activity.posts).filter(pl.col("kind") != "retweet").drop_nulls("text")
    tags = activity.tags.select("tweet", name=activity.hashtags["name"].gather(activity.tags["hashtag"]))
    lists = tags.sort("tweet", "name").group_by("tweet").agg(hashtags="name")
    authors = activity.users.select(*PROFILE, "handle", author="id", joined="created_at").select(
        pl.all().gather(posts["user"])
    )
    size = activity.tweets.height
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
            mentions=count_occurrences(activity.mentions["tweet"], size).gather(posts["tweet"]),
            links=pl.col("text").str.count_matches(URL),
        )
        .join(lists, on="tweet", how="left", maintain_order="left")
        .with_columns(pl.col("hashtags").fill_null([]))
    )


class Outcomes(NamedTuple):
    # With `retweets`, `replies` and `thread`, null where unknown.
    posts: pl.DataFrame
    # For retweets and replies: `platform_counts` or `responses_in_data`.
    sources: dict[str, str]
    # How long after a post its outcome can be known.
    delay: timedelta


def add_outcomes(posts: pl.DataFrame, activity: Activity, within: timedelta | None) -> Outcomes:
    """The platform's count is used where most posts have one.

    Otherwise responses in the data count, within a fixed time, and a post too young for that is unknown. So is one from
    before the collection began, which is there only because it got a response.
    """
    tweets, responses, sources = activity.tweets, activity.responses_by_others, {}
    span = activity.end - activity.start if activity.start and activity.end else None
    wait = within or (
        span and min(_LONGEST_WAIT, max(span / 10, timedelta(minutes=1)) // timedelta(minutes=1) * timedelta(minutes=1))
    )
    grown = (pl.col("at") + wait <= activity.end).fill_null(False) if wait else pl.lit(False)
    delay = min(wait or _USUAL_DELAY, _USUAL_DELAY)
    for name, kind in (("retweets", "retweet"), ("replies", "reply")):
        reported = tweets[name].gather(posts["tweet"])
        timed = responses.filter(kind=kind).drop_nulls("at")
        # A stream catches each tweet at birth, when its counts are zero.
        believable = reported.null_count() < len(reported) / 2 and (reported > 0).sum() >= max(
            timed["parent"].n_unique() / 2, 1
        )
        if believable and not ((within or activity.dataset.as_of) and timed.height >= _FEWEST_RESPONSES):
            posts, sources[name] = posts.with_columns(reported), "platform_counts"
        elif wait and timed.height >= _FEWEST_RESPONSES:
            prompt = timed.filter(pl.col("at") - tweets["at"].gather(timed["parent"]) < wait)
            posts = posts.with_columns(
                pl.when(grown)
                .then(count_occurrences(prompt["parent"], tweets.height).gather(posts["tweet"]))
                .alias(name)
            )
            sources[name], delay = "responses_in_data", wait
        else:
            posts = posts.with_columns(pl.lit(None, pl.Int64).alias(name))
    below = pl.Series(_descendants(tweets["reply_to"].cast(pl.Int64).fill_null(-1).to_numpy().copy())).gather(
        posts["tweet"]
    )
    threaded = activity.dataset.replies.height >= _FEWEST_RESPONSES
    posts = posts.with_columns(thread=pl.when(grown & threaded).then(below))
    is_stray = (pl.col("at") + min(delay, _USUAL_DELAY) < pl.lit(activity.start, TIME)).fill_null(False)
    posts = posts.with_columns(pl.when(~is_stray).then(name) for name in ("retweets", "replies", "thread"))
    return Outcomes(posts, sources, delay)


@kernel
def _descendants(parents: Ints) -> Ints:
    """How many replies hang below each tweet. Leaves are passed up first, so a long chain needs no recursion."""
    below, waiting = np.zeros(len(parents), np.int64), np.zeros(len(parents), np.int64)
    for parent in parents:
        if parent >= 0:
            waiting[parent] += 1
    for leaf in np.flatnonzero(waiting == 0):
        tweet = leaf
        while waiting[tweet] == 0 and parents[tweet] >= 0:
            below[parents[tweet]] += below[tweet] + 1
            waiting[parents[tweet]] -= 1
            tweet = parents[tweet]
    return below
