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


def format_percent(share: pl.Expr) -> pl.Expr:
    """Return shares as whole percentages."""
    return (share * 100).round().cast(pl.Int64).cast(pl.String) + "%"


def shorten(text: pl.Expr, length: int) -> pl.Expr:
    """Cut texts that are longer than `length`, ending them with an ellipsis."""
    return pl.when(text.str.len_chars() > length).then(text.str.head(length - 1) + "…").otherwise(text)


def select_written_posts(data: ReportData) -> tuple[pl.DataFrame, str]:
    """Return the posts other than retweets with their `engagement`, and the words for what that counts.

    It is the platform's count of retweets if most posts have one, and otherwise the responses in the data.
    """
    posts = data.tables["tweets"].filter(pl.col("kind") != "retweet")
    most_have_counts = posts["retweets"].null_count() < posts.height / 2
    if most_have_counts and posts["retweets"].sum() >= posts["retweets_received"].sum() / 2:
        # A stranger's post that is here only because someone quoted it earned its count elsewhere.
        is_only_quoted = (pl.col("quotes_received") > 0) & (pl.col("retweets_received") == 0)
        insiders = posts.filter(~is_only_quoted.all().over("author"))
        return insiders.with_columns(engagement="retweets").drop_nulls("engagement"), "retweets"
    responses = pl.col("retweets_received") + pl.col("replies_received")
    return posts.with_columns(engagement=responses), "retweets and replies"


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
