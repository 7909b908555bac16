"""What each user, tweet and petition did and received."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import PARENT, Activity

PLURAL = {"original": "originals", "retweet": "retweets", "reply": "replies", "quote": "quotes", "mention": "mentions"}


def count_occurrences(numbers: pl.Series, size: int) -> pl.Series:
    """How often each number below `size` occurs."""
    return pl.Series(np.bincount(numbers.drop_nulls().to_numpy(), minlength=size))


def add_response_counts(activity: Activity) -> pl.DataFrame:
    """`activity.tweets`, with how many responses of each kind each has in the data."""
    responses, size = activity.responses, activity.tweets.height
    return activity.tweets.with_columns(
        count_occurrences(responses.filter(kind=kind)["parent"], size).alias(f"{PLURAL[kind]}_received")
        for kind in PARENT
    )


def count_user_activity(activity: Activity) -> pl.DataFrame:
    posts, size = activity.posts, activity.user_count
    received = pl.concat(
        [
            activity.responses_by_others.select("target", "kind"),
            activity.interactions.filter(kind="mention").select("target", "kind"),
        ]
    )
    answered = posts.join(
        activity.responses_by_others.filter(kind="reply"), left_on="tweet", right_on="parent", how="semi"
    )
    days = activity.actions.group_by("user").agg(
        active_days=pl.col("at").dt.epoch("d").n_unique(),
        first_active=pl.col("at").min(),
        last_active=pl.col("at").max(),
    )
    responses = [*PARENT, "mention"]
    counts = activity.align_to_users(days).with_columns(
        pl.col("active_days").fill_null(0),
        count_occurrences(posts["user"], size).alias("posts"),
        *(
            count_occurrences(posts.filter(kind=kind)["user"], size).alias(PLURAL[kind])
            for kind in ("original", *PARENT)
        ),
        *(
            count_occurrences(received.filter(kind=kind)["target"], size).alias(f"{PLURAL[kind]}_received")
            for kind in responses
        ),
    )
    written = (pl.col("posts") - pl.col("retweets")).replace(0, None)
    return counts.with_columns(
        *((pl.col(f"{PLURAL[kind]}_received") / written).alias(f"{PLURAL[kind]}_per_post") for kind in responses),
        answered_share=count_occurrences(answered.filter(pl.col("kind") != "retweet")["user"], size) / written,
    )


def build_tweet_table(activity: Activity, tweets: pl.DataFrame) -> pl.DataFrame:
    """The window's posts, each whole: a retweet shows its original's content."""
    listed = {
        "hashtags": activity.tags.select("tweet", item=activity.hashtags["name"].gather(activity.tags["hashtag"])),
        "mentions": activity.with_user_ids(activity.mentions, "target").select("tweet", item="target"),
        "links": activity.with_tweet_numbers(activity.dataset.contains).select("tweet", item="target"),
    }
    posts = tweets.filter("own")
    for name, items in listed.items():
        lists = items.sort("tweet", "item").group_by(content="tweet").agg(pl.col("item").alias(name))
        posts = posts.join(lists, on="content", how="left", maintain_order="left").with_columns(
            pl.col(name).fill_null([])
        )
    return posts.with_columns(
        *(tweets[name].gather(posts["content"]) for name in ("text", "lang")),
        *(tweets["id"].gather(posts[parent]).alias(parent) for parent in PARENT.values()),
        author=activity.users["id"].gather(posts["user"]),
        created_at="at",
    ).drop("tweet", "user", "at", "content", "own")


def build_petition_table(activity: Activity) -> pl.DataFrame:
    shared = activity.shares.group_by(id="petition").agg(
        shares=pl.len(),
        sharers=pl.col("user").drop_nulls().n_unique(),
        first_shared=pl.col("at").min(),
        last_shared=pl.col("at").max(),
    )
    signed = activity.signatures.group_by(id="petition").len("signers")
    petitions = activity.dataset.petitions.join(shared, on="id", how="left").join(signed, on="id", how="left")
    return petitions.with_columns(pl.col("shares", "sharers", "signers").fill_null(0)).sort("id")
