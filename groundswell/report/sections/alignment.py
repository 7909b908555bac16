"""An event's segments, and the tweets about each."""

from datetime import datetime

import polars as pl

from groundswell.analytics.events.summary import AlignmentSummary
from groundswell.report import charts
from groundswell.report.frames import shorten
from groundswell.report.parts import Block, ReportData, Section, TableBlock, Text

_SEGMENTS_SHOWN = 60


def describe_findings(summary: AlignmentSummary) -> list[str]:
    """Say how many segments there are, and how many tweets are about one."""
    text = f"{summary['paragraphs']:,} paragraphs fall into {summary['segments']} segments"
    if summary["specific_share"] is None:
        return [f"{text}."]
    sentences = [f"{text}; {summary['specific_share']:.0%} of {summary['tweets']:,} tweets are about one of them."]
    if not summary["has_times"]:
        sentences.append("The segments have no times; --starts-at gives them some.")
    return sentences


def describe_method(summary: AlignmentSummary) -> str:
    """Say how the event was segmented."""
    return (
        f"The event was segmented and aligned with tweets by ET-LDA, with {len(summary['topics'])} topics, "
        "by collapsed Gibbs sampling."
    )


def build_sections(data: ReportData, summary: AlignmentSummary) -> list[Section]:
    """Return the section with the segments, and with how closely the tweets followed them."""
    sentences = describe_findings(summary)
    if shares := summary["references"]:
        sentences.append(
            f"Of those about a segment, {shares['current']:.0%} came while it was on, "
            f"{shares['past']:.0%} after it and {shares['coming']:.0%} before."
        )
    segments = data.tables["segments"].sort("id").head(_SEGMENTS_SHOWN)
    table = segments.select(
        "id",
        pl.format("{}–{}", "first_paragraph", "last_paragraph").alias("Paragraphs"),
        pl.col("terms").list.head(5).alias("About"),
        pl.col("tweets").alias("Tweets clearly about it"),
    )
    if not data.pseudonymised:
        table = table.join(_find_typical_tweets(data), on="id", how="left", maintain_order="left")
    blocks: list[Block] = [Text(" ".join(sentences)), TableBlock("The segments", table.drop("id"))]
    points = summary["specific_over_time"]
    if len(points) > 2:
        series = {
            "specific": (
                [datetime.fromisoformat(point["at"]) for point in points],
                [point["share"] for point in points],
            )
        }
        title = "The share of tweets that are about a segment"
        blocks.append(charts.draw_lines(title, series, {}, charts.make_share_axis("share of tweets")))
    return [Section("The event and its crowd", blocks)]


def _find_typical_tweets(data: ReportData) -> pl.DataFrame:
    """Return, for each segment's `id`, the shortest of the tweets that are most surely about it."""
    aligned = data.tables["alignment" if "alignment" in data.tables else "tweets"]
    texts = (
        aligned.select("id", "segment", "p_specific")
        .drop_nulls()
        .join(data.activity.posts.select("id", "text"), on="id")
    )
    ranked = texts.sort(
        pl.col("p_specific").round(2), pl.col("text").str.len_chars(), "id", descending=[True, False, False]
    )
    best = ranked.unique("segment", keep="first")
    return best.select(pl.col("segment").alias("id"), shorten(pl.col("text"), 160).alias("A typical tweet"))
