"""Two scores for each petition, in our reading of Hsieh, Li and Tripathi: social media intelligence and case score."""

from datetime import timedelta

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.tokens import HASHTAG, Corpus
from groundswell.analytics.timeline import DAY
from groundswell.graph.hashtags import fold_hashtag


def score_social_module(activity: Activity, petitions: pl.DataFrame, first: timedelta | None = None) -> pl.DataFrame:
    """Score how widely and how favourably each petition is talked about.

    In our reading of Hsieh, Li and Tripathi:

        coverage = min-max(users who mention it) + min-max(retweets and replies of the mentions)
        social score = coverage + 1 + mean sentiment of the mentions

    Args:
        activity: The data.
        petitions: The petitions to score, with `id` and `created_at`.
        first: If given, count only what came within this time of a petition's opening. A petition without a date
            is taken to open at its first mention.

    Returns:
        A row for each petition, in order: `mentioners`, `mentions`, `days_mentioned`, `echoes` (the retweets and
        replies), `feeling` (the mean sentiment), `coverage` and `social_score`.
    """
    opening_times = petitions.select("created_at", petition="id")
    mentions = (
        _find_mentions(activity)
        .join(opening_times, on="petition", maintain_order="left")
        .with_columns(opened=pl.coalesce("created_at", pl.col("at").min().over("petition")))
    )
    mentions = _keep_early(mentions, first)
    # A tweet and its retweets have the same content, which counts once in the responses and the sentiment.
    contents = mentions.unique(["content", "petition"], keep="first", maintain_order=True)
    summaries = (
        _count_mentions(mentions),
        _count_responses(activity, contents, first),
        _summarise_contents(activity, contents, first),
    )
    table = petitions.select(petition="id")
    for summary in summaries:
        table = table.join(summary, on="petition", how="left", maintain_order="left")
    table = table.with_columns(
        pl.col("mentioners", "mentions", "days_mentioned").fill_null(0),
        # The platform's totals stand in where the responses themselves weren't collected.
        echoes=pl.max_horizontal("echoes", "reported", 0),
    )
    coverage = _scale_min_max(pl.col("mentioners")) + _scale_min_max(pl.col("echoes"))
    social_score = coverage + 1 + pl.col("feeling").fill_null(0)
    return table.with_columns(coverage=coverage, social_score=social_score).drop("petition", "reported")


def _find_mentions(activity: Activity) -> pl.DataFrame:
    """Find the posts, retweets included, that give a petition's link, or a hashtag that only its title has."""
    title_hashtags = (
        activity.dataset.petitions.select(petition="id", name=pl.col("title").str.extract_all(HASHTAG))
        .explode("name")
        .with_columns(pl.col("name").map_elements(fold_hashtag, pl.String))
        .drop_nulls()
        .unique()
    )
    exclusive_hashtags = title_hashtags.unique("name", keep="none").join(activity.hashtags, on="name")
    tagged_contents = activity.tags.join(exclusive_hashtags, on="hashtag").select("petition", content="tweet")
    tagged_posts = activity.posts.select("tweet", "content", "user", "at").join(tagged_contents, on="content")
    return pl.concat([activity.shares, tagged_posts]).unique(["tweet", "petition"]).sort("tweet", "petition")


def _keep_early(posts: pl.DataFrame, window: timedelta | None) -> pl.DataFrame:
    """Keep the posts that came within the window after their petition `opened`; all of them if there is no window."""
    if not window:
        return posts
    return posts.filter(pl.col("at") < pl.col("opened") + window)


def _count_mentions(mentions: pl.DataFrame) -> pl.DataFrame:
    return mentions.group_by("petition").agg(
        mentioners=pl.col("user").drop_nulls().n_unique(),
        mentions=pl.len(),
        days_mentioned=pl.col("at").dt.date().drop_nulls().n_unique(),
    )


def _count_responses(activity: Activity, contents: pl.DataFrame, window: timedelta | None) -> pl.DataFrame:
    """Count, as `echoes`, the collected retweets of and replies to each petition's mentions."""
    parents = contents.select("petition", "opened", parent="content")
    responses = activity.responses.filter(pl.col("kind") != "quote").join(parents, on="parent")
    return _keep_early(responses, window).group_by("petition").len("echoes")


def _summarise_contents(activity: Activity, contents: pl.DataFrame, window: timedelta | None) -> pl.DataFrame:
    """Give each petition its mentions' mean sentiment as `feeling`, and their `reported` retweets and replies."""
    tweets = activity.tweets
    texts = tweets["text"].gather(contents["content"])
    sentiment = pl.when(texts.is_not_null()).then(pl.Series(score_sentiment(Corpus.from_texts(texts))))
    totals = tweets.select(pl.sum_horizontal("retweets", "replies")).to_series().gather(contents["content"])
    reported = pl.lit(totals)
    if window or activity.dataset.as_of:
        # The totals were read at collection, so they were not known at any earlier time.
        reported = reported * 0
    return (
        contents.with_columns(feeling=sentiment, reported=reported)
        .group_by("petition")
        .agg(pl.col("feeling").mean(), pl.col("reported").sum())
    )


def score_case_module(activity: Activity, petitions: pl.DataFrame, corpus: Corpus, lexicon: Lexicon) -> pl.DataFrame:
    """Score each petition by its wording, its updates and its signers' comments.

    In our reading of Hsieh, Li and Tripathi:

        content score = 1 + share of positive words + share of cognitive words - share of moral words
        update frequency = 1 / mean days between updates, at most 1; 0 if there is no update
        information = content score * (1 + update frequency)
        case score = min-max(information + like-weighted mean sentiment of the comments)

    Args:
        activity: The data.
        petitions: The petitions to score, with `id` and `created_at`.
        corpus: Their wording, in the same order.
        lexicon: The word categories, which include `positive`, `cognitive` and `moral`.

    Returns:
        A row for each petition, in order: `comment_sentiment`, `comment_count`, `content_score`, `update_frequency`,
        `information` and `case_score`.
    """
    word_shares = dict(zip(lexicon.names, lexicon.compute_shares(corpus).T.astype(float), strict=True))
    return (
        petitions.select("id", "created_at")
        .join(_summarise_updates(activity), on="id", how="left", maintain_order="left")
        .join(_summarise_comments(activity), on="id", how="left", maintain_order="left")
        .with_columns(
            pl.col("comment_count").fill_null(0),
            content_score=1 + word_shares["positive"] + word_shares["cognitive"] - word_shares["moral"],
            update_frequency=(1 / _days_between_updates().clip(1)).fill_null(0),
        )
        .with_columns(information=pl.col("content_score") * (1 + pl.col("update_frequency")))
        .with_columns(case_score=_scale_min_max(pl.col("information") + pl.col("comment_sentiment").fill_null(0)))
        .drop("id", "created_at", "updates", "first_update", "last_update")
    )


def _summarise_updates(activity: Activity) -> pl.DataFrame:
    """Count each petition's dated updates, and find the first and the last."""
    dataset = activity.dataset
    return (
        dataset.updates.join(dataset.petition_updates, left_on="id", right_on="source")
        .drop_nulls("created_at")
        .group_by(id="target")
        .agg(updates=pl.len(), first_update=pl.col("created_at").min(), last_update=pl.col("created_at").max())
    )


def _summarise_comments(activity: Activity) -> pl.DataFrame:
    """Count each petition's comments, and average their sentiment with weights of 1 + likes."""
    comments = activity.signatures.drop_nulls("comment").sort("petition", "user")
    likes = pl.col("likes").fill_null(0).clip(0)
    if activity.dataset.as_of:
        # Likes were read at collection, so they were not known at any earlier time.
        likes = likes * 0
    return (
        comments.with_columns(sentiment=score_sentiment(Corpus.from_texts(comments["comment"])), weight=1 + likes)
        .group_by(id="petition")
        .agg(comment_sentiment=pl.col("sentiment").dot("weight") / pl.col("weight").sum(), comment_count=pl.len())
    )


def _days_between_updates() -> pl.Expr:
    """The mean days between a petition's updates; with only one, the days from its opening to that update."""
    days_to_first = (pl.col("first_update") - pl.col("created_at")).dt.total_milliseconds() / DAY
    days_first_to_last = (pl.col("last_update") - pl.col("first_update")).dt.total_milliseconds() / DAY
    updates = pl.col("updates")
    return pl.when(updates == 1).then(days_to_first).otherwise(days_first_to_last / (updates - 1))


def _scale_min_max(values: pl.Expr) -> pl.Expr:
    """Scale the values to run from 0 to 1; all are 0 if all are equal."""
    return ((values - values.min()) / (values.max() - values.min())).fill_nan(0)
