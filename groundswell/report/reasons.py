"""The words in result tables: communities' names, and the reasons for a risk or a recommendation."""

from datetime import timedelta

import polars as pl

_HASHTAGS_IN_NAME = 3
_LONG_GAP_DAYS = 2
_MANY_SILENT_NEIGHBOURS = 0.3
_CHURN_THEMES = {
    "trend": "their activity is not growing",
    "attention": "little attention from others",
    "answers": "how they have been answered",
    "kind": "their mix of retweets and replies",
    "style": "the form of their posts",
    "tone": "the tone of their posts",
    "wording": "their wording beside others'",
    "first_post": "how they began",
    "tone_of_answers": "the tone of the answers they get",
    "position": "their place in the network",
    "community": "the size and pace of their community",
}
_REASONS_PER_USER = 3
_NUMBERS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], start=1))
_RECOMMENDATION_REASONS = {
    "preference": "its issue is one that they or their contacts post about",
    "shared_together": "people who took up the same petitions took up this one",
    "came_next": "people often take it up after their latest one",
    "similar_text": "it is like one that they shared or signed",
    "trending": "it is being taken up now",
    "popular": "many have taken it up",
    "likely_to_succeed": "it is likelier than most to succeed",
    "open_and_new": "it is open and new to them",
    "active_lately": "nothing but having been active lately",
}


def describe_recommendation_reasons(recommendations: pl.DataFrame) -> pl.DataFrame:
    """Put each recommendation's reason in words.

    Args:
        recommendations: A table with the code of each `reason`, and the number of `contacts` behind it.

    Returns:
        The table with a phrase as its `reason`, and without `contacts`.
    """
    reason = pl.col("reason")
    count = pl.col("contacts").clip(1, len(_NUMBERS))
    noun = pl.when(count == 1).then(pl.lit("contact")).otherwise(pl.lit("contacts"))
    verb = reason.str.strip_prefix("contacts_")
    of_contacts = pl.format("{} close {} {} it", count.replace_strict(_NUMBERS, return_dtype=pl.String), noun, verb)
    phrase = (
        pl.when(reason.str.starts_with("contacts_"))
        .then(of_contacts)
        .otherwise(reason.replace(_RECOMMENDATION_REASONS))
    )
    return recommendations.with_columns(reason=phrase).drop("contacts")


def name_communities(communities: pl.DataFrame) -> pl.DataFrame:
    """Give each community a `name` from its `hashtags`, or else from its `leader_name`, which is dropped."""
    by_hashtags = "#" + pl.col("hashtags").list.head(_HASHTAGS_IN_NAME).list.join(" #")
    return communities.with_columns(name=pl.coalesce(by_hashtags, "around " + pl.col("leader_name"))).drop(
        "leader_name"
    )


def describe_churn_reasons(horizon: timedelta) -> pl.Expr:
    """Return each user's reasons in words, from the columns of `find_reasons`."""
    lately = f"in the last {horizon / timedelta(days=1):.3g} days"
    silent_share = pl.col("silent_neighbour_share")
    phrases = {theme: pl.lit(text) for theme, text in _CHURN_THEMES.items()} | {
        "recency": pl.when(pl.col("days_silent") >= _LONG_GAP_DAYS)
        .then(pl.format("last active {} ago", _count("days_silent", "day")))
        .when(pl.col("days_before_last_visit") >= _LONG_GAP_DAYS)
        .then(pl.lit("a long gap before their latest visit"))
        .otherwise(pl.lit("few earlier visits")),
        "volume": pl.format("{} " + lately, _count("actions", "action")),
        "regularity": pl.format("active on {} " + lately, _count("active_days", "day")),
        "tenure": pl.format("first seen {} ago", _count("days_known", "day")),
        "neighbours": pl.when(silent_share >= _MANY_SILENT_NEIGHBOURS)
        .then(pl.format("{}% of their neighbours have gone silent", (silent_share * 100).round().cast(pl.Int64)))
        .otherwise(pl.lit("few active neighbours")),
    }
    reasons = []
    for place in range(_REASONS_PER_USER):
        theme = pl.col("themes").list.get(place, null_on_oob=True)
        reasons.append(pl.coalesce(pl.when(theme == name).then(phrase) for name, phrase in phrases.items()))
    return pl.concat_str(reasons, separator="; ", ignore_nulls=True).replace("", "nothing raises their risk")


def _count(column: str, noun: str) -> pl.Expr:
    number = pl.col(column).cast(pl.Float64).fill_null(0).round().cast(pl.Int64)
    return pl.format("{} {}", number, pl.when(number == 1).then(pl.lit(noun)).otherwise(pl.lit(f"{noun}s")))
