"""The expressions and selections that several sections make from the result tables."""

import polars as pl

from groundswell.report.charts import COLOURS
from groundswell.report.parts import ReportData

_LABEL_LENGTH = 44


def display_name(users: pl.DataFrame) -> pl.Expr:
    """Return what to call each user in a table of users."""
    names = [pl.col(name).cast(pl.String) for name in ("name", "label", "id") if name in users.columns]
    if "screen_name" in users.columns:
        names.insert(0, "@" + pl.col("screen_name"))
    return pl.coalesce(names)


def select_users(data: ReportData, *columns: str) -> pl.DataFrame:
    """Return the users with their `id`, what to call each as `label`, and some columns. The whole table is wide."""
    users = data.tables["users"]
    return users.select("id", *columns, label=display_name(users))


def format_percent(share: pl.Expr) -> pl.Expr:
    """Return shares as whole percentages."""
    return (share * 100).round().cast(pl.Int64).cast(pl.String) + "%"


def shorten(text: pl.Expr, length: int) -> pl.Expr:
    """Cut texts that are longer than `length`, ending them with an ellipsis."""
    return pl.when(text.str.len_chars() > length).then(text.str.head(length - 1) + "…").otherwise(text)


def select_written_posts(data: ReportData, *columns: str) -> tuple[pl.DataFrame, str]:
    """Return the posts other than retweets with their `engagement`, and the words for what that counts.

    Args:
        data: The report's data.
        *columns: The further columns to return, of those that the table has.
    """
    tweets = data.tables["tweets"]
    engagement, counted = data.engagement
    posts = tweets.select(*(name for name in columns if name in tweets.columns), engagement=engagement)
    return posts.drop_nulls("engagement"), counted


def usual_engagement() -> pl.Expr:
    """Return the mean without the best twentieth, since a single viral post would decide any ranking."""
    return pl.col("engagement").sort().head(pl.len() - (pl.len() + 19) // 20).mean()


def describe_usual_engagement(counted: str) -> str:
    """Return the unit of `usual_engagement`, given the words for what it counts."""
    return f"{counted} per post, leaving out the best twentieth"


def select_main_communities(data: ReportData) -> pl.DataFrame:
    """Return the largest communities, as many as there are colours, each with a `label` of its own."""
    communities = data.tables["communities"].filter(pl.col("size") > 1)
    largest = communities.sort("size", "id", descending=[True, False]).head(len(COLOURS))
    name = shorten(pl.col("name"), _LABEL_LENGTH)
    return largest.with_columns(
        label=pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, "id")).otherwise(name)
    )
