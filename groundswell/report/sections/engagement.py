"""What gets shared, by whom and when."""

import calendar

import polars as pl

from groundswell.analytics.engagement.summary import EngagementSummary
from groundswell.report import charts
from groundswell.report.frames import (
    describe_usual_engagement,
    display_name,
    select_written_posts,
    shorten,
    usual_engagement,
)
from groundswell.report.parts import Block, Finding, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import format_estimate
from groundswell.report.scores import draw_calibration, tabulate_scores

_RESPONSES = {"p_retweet": "a retweet", "p_reply": "a reply"}
_MODELS = {
    "updated_history": "model, with history kept up to date",
    "unseen_authors": "model, on authors unseen in training",
}
_FEWEST_POSTS_IN_GROUP = 20
_FEWEST_POSTS_BY_AUTHOR = 5
_ROWS_SHOWN = 8


def describe_findings(summary: EngagementSummary) -> list[str]:
    """Say how well retweets and replies were predicted, or why they weren't."""
    sentences = []
    for target, response in _RESPONSES.items():
        if counts := summary["left_out"].get(target):
            sentences.append(
                f"There is no model for {response}, which needs more posts of both kinds: {counts['positives']:,} "
                f"are known to have got one, and {counts['negatives']:,} none."
            )
        elif test := summary["tests"][target]:
            model = test["scores"]["model"]
            sentences.append(
                f"Predicting {response} on the latest {model['cases']:,} posts ({model['positives']:,} got one): "
                f"AUC {format_estimate(model['auc'])}; "
                f"metadata alone {format_estimate(test['scores']['metadata_alone']['auc'])}."
            )
        else:
            sentences.append(f"Too few of the latest posts got {response}, or didn't, to test that model.")
    if summary["uses_collected_counts"]:
        sentences.append("Authors' follower counts are as collected, which may be after the posts.")
    return sentences


def describe_method(summary: EngagementSummary) -> str:
    """Say how engagement was predicted."""
    return (
        "Engagement was predicted by boosted trees and logistic regression on profile, content, topic and history "
        f"features, trained on the earliest four fifths of {summary['posts']:,} posts and tested on the rest."
    )


def build_sections(data: ReportData, summary: EngagementSummary) -> list[Section]:
    """Return the section on what gets shared. Topics and authors are shown only where the network was analysed."""
    blocks: list[Block] = []
    findings: list[Finding] = []
    if "tweets" in data.tables:
        posts, counted = select_written_posts(
            data, "id", "author", "text", "topic", "expected_retweets", "retweets_received"
        )
        users = data.tables["users"]
        authors = users.select(author="id", Account=display_name(users))
        posts = posts.join(authors, on="author", how="left", maintain_order="left")
        blocks, findings = _rank_topics(posts, data.tables["topics"], counted)
        blocks.append(_rank_authors(posts, counted))
        blocks += _list_surprises(posts, counted)
    blocks += _draw_rates_by_time(data, summary)
    blocks.append(Text(" ".join(describe_findings(summary))))
    tests = {response: test for target, response in _RESPONSES.items() if (test := summary["tests"].get(target))}
    for response, test in tests.items():
        blocks.append(tabulate_scores(f"Predicting {response} on the latest fifth of posts", test["scores"], _MODELS))
    if tests:
        blocks.append(draw_calibration(next(iter(tests.values()))["calibration"]))
    return [Section("What gets shared", blocks, findings)]


def _rank_topics(posts: pl.DataFrame, topics: pl.DataFrame, counted: str) -> tuple[list[Block], list[Finding]]:
    names = topics.filter(kind="topic").select(topic="number", name=pl.col("terms").list.head(4).list.join(", "))
    best = (
        posts.join(names, on="topic")
        .group_by("name")
        .agg(pl.len(), usual_engagement())
        .filter(pl.col("len") >= _FEWEST_POSTS_IN_GROUP, pl.col("engagement") > 0)
        .sort("engagement", "name", descending=True)
        .head(_ROWS_SHOWN)
    )
    if best.is_empty():
        return [], []
    unit = describe_usual_engagement(counted)
    chart = charts.draw_bars("The topics that go furthest", best["name"], best["engagement"], unit)
    finding = f"Posts about {best['name'][0]} went furthest: usually {best['engagement'][0]:,.1f} {counted} each."
    return [chart], [Finding(58, finding)]


def _rank_authors(posts: pl.DataFrame, counted: str) -> TableBlock:
    heading = f"Usual {counted} per post"
    best = (
        posts.drop_nulls("Account")
        .group_by("Account")
        .agg(pl.len().alias("Posts"), usual_engagement().alias(heading))
        .filter(pl.col("Posts") >= _FEWEST_POSTS_BY_AUTHOR)
        .sort(heading, "Account", descending=True)
    )
    return TableBlock("Whose posts go furthest, of those with five or more", best.head(_ROWS_SHOWN))


def _list_surprises(posts: pl.DataFrame, counted: str) -> list[Block]:
    retweets = pl.col("engagement" if counted == "retweets" else "retweets_received")
    surprise = (retweets + 1) / (pl.col("expected_retweets") + 1)
    words = shorten(pl.col("text"), 200) if "text" in posts.columns else pl.col("id")
    ranked = posts.drop_nulls("expected_retweets").sort(surprise, descending=True, maintain_order=True)
    rows = ranked.select("Account", Post=words, Retweets=retweets, Expected="expected_retweets")
    return [
        TableBlock("Far better than expected", rows.head(5)),
        TableBlock("Far worse than expected", rows.tail(5).reverse()),
    ]


def _draw_rates_by_time(data: ReportData, summary: EngagementSummary) -> list[Block]:
    response = next(words for target, words in _RESPONSES.items() if target in summary["tests"])
    zone = "the author's where known, else UTC" if data.activity.users["utc_offset"].count() else "UTC"
    by_hour = {f"{row['period']:02}:00 to {row['period'] + 3:02}:00": row for row in summary["by_hour"]}
    by_weekday = {calendar.day_name[row["period"]]: row for row in summary["by_weekday"]}
    blocks: list[Block] = []
    for title, rows in ((f"By time of day ({zone})", by_hour), ("By weekday", by_weekday)):
        rates = {label: row["rate"] for label, row in rows.items() if row["posts"] >= _FEWEST_POSTS_IN_GROUP}
        if len(rates) > 1:
            blocks.append(charts.draw_bars(title, rates, rates.values(), f"posts that got {response}", style=".0%"))
    return blocks
