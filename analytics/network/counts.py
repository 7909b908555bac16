"""Counts of what each user, tweet and petition did and received."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import PARENT, Activity
from groundswell.graph.lists import split_into_lists
from groundswell.graph.mapped import spill, spill_rows

PLURAL = {"original": "originals", "retweet": "retweets", "reply": "replies", "quote": "quotes", "mention": "mentions"}
_POST_KINDS = ("original", *PARENT)
_RECEIVED_KINDS = (*PARENT, "mention")


def count_occurrences(numbers: pl.Series, size: int) -> pl.Series:
    """Count how often each number occurs.

    Args:
        numbers: Numbers from 0 to `size - 1`. Nulls are ignored.
        size: The length of the result.

    Example:
        >>> count_occurrences(pl.Series([2, 0, None, 2]), 4).to_list()
        [1, 0, 2, 0]
    """
    return pl.Series(np.bincount(numbers.drop_nulls().to_numpy(), minlength=size))


def add_response_counts(activity: Activity) -> pl.DataFrame:
    """Return `activity.tweets` with `retweets_received`, `replies_received` and `quotes_received`.

    These count the responses that are in the data, including the author's own, and are not the platform's totals.

    Args:
        activity: The data.
    """
    tweet_count = activity.tweets.height
    return activity.tweets.with_columns(
        count_occurrences(activity.responses.filter(kind=kind)["parent"], tweet_count).alias(f"{PLURAL[kind]}_received")
        for kind in PARENT
    )


def count_user_activity(activity: Activity) -> pl.DataFrame:
    """Count each user's active days, posts of each kind, and responses and mentions from others.

    Args:
        activity: The data.

    Returns:
        A row for each user, in order. The `_per_post` columns and `answered_share` are over the posts that the user
        wrote, which leaves out their retweets, and are null for a user who wrote none.
    """
    posts = activity.posts.select("user", "kind")
    user_count = activity.user_count
    active_days = activity.actions.group_by("user").agg(
        active_days=pl.col("at").dt.epoch("d").n_unique(),
        first_active=pl.col("at").min(),
        last_active=pl.col("at").max(),
    )
    counts = activity.align_to_users(active_days).with_columns(
        pl.col("active_days").fill_null(0),
        count_occurrences(posts["user"], user_count).alias("posts"),
        *(count_occurrences(posts.filter(kind=kind)["user"], user_count).alias(PLURAL[kind]) for kind in _POST_KINDS),
        *_count_received(activity),
    )
    written = (pl.col("posts") - pl.col("retweets")).replace(0, None)
    return counts.with_columns(
        *((pl.col(f"{PLURAL[kind]}_received") / written).alias(f"{PLURAL[kind]}_per_post") for kind in _RECEIVED_KINDS),
        answered_share=_count_answered_posts(activity) / written,
    )


def _count_received(activity: Activity) -> list[pl.Series]:
    """Count the retweets, replies, quotes and mentions that each user received from others."""
    responses = activity.responses_by_others.select("target", "kind")
    mentions = activity.interactions.filter(kind="mention").select("target", "kind")
    received = pl.concat([responses, mentions])
    return [
        count_occurrences(received.filter(kind=kind)["target"], activity.user_count).alias(f"{PLURAL[kind]}_received")
        for kind in _RECEIVED_KINDS
    ]


def _count_answered_posts(activity: Activity) -> pl.Series:
    """Count each user's posts, other than retweets, to which someone else replied."""
    replies = activity.responses_by_others.filter(kind="reply")
    posts = activity.posts.select("tweet", "user", "kind")
    answered = posts.join(replies, left_on="tweet", right_on="parent", how="semi")
    return count_occurrences(answered.filter(pl.col("kind") != "retweet")["user"], activity.user_count)


def build_tweet_table(activity: Activity, tweets: pl.DataFrame) -> pl.DataFrame:
    """Build the table of the window's posts, with ids in place of numbers.

    A retweet shows the text, language, hashtags, mentions and links of its original.

    Args:
        activity: The data.
        tweets: The result of `add_response_counts`.
    """
    items_by_column = {
        "hashtags": activity.tags.select("tweet", item=activity.hashtags["name"].gather(activity.tags["hashtag"])),
        "mentions": activity.with_user_ids(activity.mentions, "target").select("tweet", item="target"),
        "links": activity.with_tweet_numbers(activity.dataset.contains).select("tweet", item="target"),
    }
    rows = tweets["own"].arg_true()
    posts = activity.posts
    content = posts["content"]
    # Each group of columns goes to disk before the next is made.
    groups = [
        spill_rows(tweets.select(f"{PLURAL[kind]}_received" for kind in PARENT), rows),
        spill_rows(tweets.select("text", "lang"), content),
        *(
            spill_rows(_list_items(items, tweets.height).to_frame(name), content)
            for name, items in items_by_column.items()
        ),
        spill(pl.DataFrame([tweets["id"].gather(posts[parent]).alias(parent) for parent in PARENT.values()])),
        spill_rows(activity.users.select(author="id"), posts["user"]),
    ]
    posts = posts.with_columns(*(column for group in groups for column in group), created_at="at")
    return posts.drop("tweet", "user", "at", "content", "own")


def _list_items(items: pl.DataFrame, tweet_count: int) -> pl.Series:
    """Return for each tweet, in order, the sorted list of the `item` in the rows that have its number as `tweet`."""
    return split_into_lists(items.sort("tweet", "item")["item"], count_occurrences(items["tweet"], tweet_count))


def build_petition_table(activity: Activity) -> pl.DataFrame:
    """Build the table of petitions, with the shares and signers that each has in the data, sorted by id.

    Args:
        activity: The data.
    """
    shares = activity.shares.group_by(id="petition").agg(
        shares=pl.len(),
        sharers=pl.col("user").drop_nulls().n_unique(),
        first_shared=pl.col("at").min(),
        last_shared=pl.col("at").max(),
    )
    signers = activity.signatures.group_by(id="petition").len("signers")
    petitions = activity.dataset.petitions.join(shares, on="id", how="left").join(signers, on="id", how="left")
    return petitions.with_columns(pl.col("shares", "sharers", "signers").fill_null(0)).sort("id")
