"""The scores of Hsieh, Li and Tripathi's modules, in our reading: social media intelligence and case analysis."""

from datetime import timedelta

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.tokens import HASHTAG, Corpus
from groundswell.analytics.timeline import DAY
from groundswell.graph.hashtags import fold_hashtag


def min_max(value: pl.Expr) -> pl.Expr:
    """From 0 to 1; all 0 if all are equal."""
    return ((value - value.min()) / (value.max() - value.min())).fill_nan(0)


def find_mentions(activity: Activity) -> pl.DataFrame:
    """The posts, retweets included, that give a petition's link, or a hashtag that only its title has."""
    own = activity.dataset.petitions.select(petition="id", name=pl.col("title").str.extract_all(HASHTAG)).explode(
        "name"
    )
    own = (
        own.with_columns(pl.col("name").map_elements(fold_hashtag, pl.String))
        .drop_nulls()
        .unique()
        .unique("name", keep="none")
        .join(activity.hashtags, on="name")
    )
    tagged = activity.posts.select("tweet", "content", "user", "at").join(
        activity.tags.join(own, on="hashtag").select("petition", content="tweet"), on="content"
    )
    return pl.concat([activity.shares, tagged]).unique(["tweet", "petition"]).sort("tweet", "petition")


def score_social_module(activity: Activity, petitions: pl.DataFrame, first: timedelta | None = None) -> pl.DataFrame:
    """For each petition, in order.

    `first` keeps only what came so soon after its opening, or else its first mention.
    """
    posts = find_mentions(activity).join(
        petitions.select("created_at", petition="id"), on="petition", maintain_order="left"
    )
    posts = posts.with_columns(opened=pl.coalesce("created_at", pl.col("at").min().over("petition")))
    tweets = activity.tweets
    if first:
        posts = posts.filter(pl.col("at") < pl.col("opened") + first)
    spoken = posts.unique(["content", "petition"], keep="first", maintain_order=True)
    echoes = activity.responses.filter(pl.col("kind") != "quote").join(
        spoken.select("petition", "opened", parent="content"), on="parent"
    )
    echoes = echoes.filter(pl.col("at") < pl.col("opened") + first) if first else echoes
    texts = tweets["text"].gather(spoken["content"])
    # Totals that the platform reports stand in where the responses themselves weren't collected.
    reported = pl.lit(tweets.select(pl.sum_horizontal("retweets", "replies")).to_series().gather(spoken["content"])) * (
        not first and not activity.dataset.as_of
    )
    felt = spoken.with_columns(
        feeling=pl.when(texts.is_not_null()).then(pl.Series(score_sentiment(Corpus.from_texts(texts)))),
        reported=reported,
    )
    tables = (
        posts.group_by("petition").agg(
            mentioners=pl.col("user").drop_nulls().n_unique(),
            mentions=pl.len(),
            days_mentioned=pl.col("at").dt.date().drop_nulls().n_unique(),
        ),
        echoes.group_by("petition").len("echoes"),
        felt.group_by("petition").agg(pl.col("feeling").mean(), pl.col("reported").sum()),
    )
    found = petitions.select(petition="id")
    for table in tables:
        found = found.join(table, on="petition", how="left", maintain_order="left")
    found = found.with_columns(
        pl.col("mentioners", "mentions", "days_mentioned").fill_null(0),
        echoes=pl.max_horizontal("echoes", "reported", 0),
    )
    coverage = min_max(pl.col("mentioners")) + min_max(pl.col("echoes"))
    return found.with_columns(coverage=coverage, social_score=coverage + 1 + pl.col("feeling").fill_null(0)).drop(
        "petition", "reported"
    )


def score_case_module(activity: Activity, petitions: pl.DataFrame, corpus: Corpus, lexicon: Lexicon) -> pl.DataFrame:
    shares = dict(zip(lexicon.names, lexicon.compute_shares(corpus).T.astype(float), strict=True))
    updates = activity.dataset.updates.join(
        activity.dataset.petition_updates, left_on="id", right_on="source"
    ).drop_nulls("created_at")
    timed = updates.group_by(id="target").agg(
        updates=pl.len(), first=pl.col("created_at").min(), last=pl.col("created_at").max()
    )
    comments = activity.signatures.drop_nulls("comment").sort("petition", "user")
    comments = comments.with_columns(
        feeling=score_sentiment(Corpus.from_texts(comments["comment"])),
        weight=1 + pl.col("likes").fill_null(0).clip(0) * (not activity.dataset.as_of),
    )
    felt = comments.group_by(id="petition").agg(
        comment_sentiment=pl.col("feeling").dot("weight") / pl.col("weight").sum(), comment_count=pl.len()
    )

    def days(span: pl.Expr) -> pl.Expr:
        return span.dt.total_milliseconds() / DAY

    gap = (
        pl.when(pl.col("updates") == 1)
        .then(days(pl.col("first") - pl.col("created_at")))
        .otherwise(days(pl.col("last") - pl.col("first")) / (pl.col("updates") - 1))
    )
    table = (
        petitions.select("id", "created_at")
        .join(timed, on="id", how="left", maintain_order="left")
        .join(felt, on="id", how="left", maintain_order="left")
    )
    return (
        table.with_columns(
            pl.col("comment_count").fill_null(0),
            content_score=1 + shares["positive"] + shares["cognitive"] - shares["moral"],
            update_frequency=(1 / gap.clip(1)).fill_null(0),
        )
        .with_columns(information=pl.col("content_score") * (1 + pl.col("update_frequency")))
        .with_columns(case_score=min_max(pl.col("information") + pl.col("comment_sentiment").fill_null(0)))
        .drop("id", "created_at", "updates", "first", "last")
    )
