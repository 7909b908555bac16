"""Engagement by hashtag, and the map of hashtags."""

import polars as pl

from groundswell.exports.networks import lay_out, select_network
from groundswell.report import charts
from groundswell.report.frames import (
    describe_usual_engagement,
    select_written_posts,
    usual_engagement,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import join_with_and

_MAPPED = 160
_TIES_EACH = 4
_COMMON = 40
_FEWEST_USES = 5


def build_hashtag_section(data: ReportData, seed: int) -> Section:
    """Return the section with the most used hashtags, their engagement and their map, laid out with `seed`."""
    tags, ties = select_network(data.tables, "hashtags")
    tags = tags.filter(pl.col("uses") > 0).sort("users", "uses", "id", descending=[True, True, False])
    if tags.is_empty():
        return Section("Hashtags", [Missing("No post in the data has a hashtag.")])
    summary = (
        f"{tags.height:,} hashtags were used. Those that most people used are "
        f"{join_with_and(tags['label'].head(3).to_list())}."
    )
    trend = (
        pl.when(pl.col("trend") > 0.2)
        .then(pl.lit("rising"))
        .when(pl.col("trend") < -0.2)
        .then(pl.lit("falling"))
        .when(pl.col("trend").is_not_null())
        .then(pl.lit("steady"))
    )
    blocks: list[Block] = [
        Text(summary),
        TableBlock(
            "Most widely used", tags.head(10).select(Hashtag="label", People="users", Posts="uses", Trend=trend)
        ),
    ]
    findings = [Finding(20, summary)]

    posts, counted = select_written_posts(data)
    common = tags.filter(pl.col("uses") >= _FEWEST_USES).head(_COMMON).select("label", hashtags="id")
    rates = (
        posts.select("hashtags", "engagement")
        .explode("hashtags")
        .join(common, on="hashtags")
        .group_by("label")
        .agg(usual_engagement())
    )
    best = rates.filter(pl.col("engagement") > 0).sort("engagement", "label", descending=[True, False]).head(10)
    if best.height > 1:
        blocks.append(
            charts.draw_bars(
                f"Engagement by hashtag, the best of the {common.height} most widely used",
                best["label"],
                best["engagement"],
                describe_usual_engagement(counted),
            )
        )
        findings.append(
            Finding(
                65,
                f"Among common hashtags, posts with {best['label'][0]} went furthest: "
                f"usually {best['engagement'][0]:,.1f} {counted} each, "
                f"against {posts.select(usual_engagement()).item():,.1f} overall.",
            )
        )
    return Section("Hashtags", blocks + _draw_map(tags.head(_MAPPED), ties, seed), findings)


def _draw_map(tags: pl.DataFrame, ties: pl.DataFrame, seed: int) -> list[Block]:
    for end in ("source", "target"):
        ties = ties.join(
            tags.select(pl.col("id").alias(end), pl.col("uses").alias(f"{end}_uses")), on=end, maintain_order="left"
        )
    if ties.is_empty():
        return [Missing("No post has two hashtags, so there is no map of which go together.")]
    # Only each hashtag's strongest ties are drawn, or the campaign's own tag would tie all to all.
    ties = ties.with_columns(
        weight=pl.col("weight") / (pl.col("source_uses") * pl.col("target_uses")).sqrt()
    ).with_row_index("tie")
    strongest = (
        ties.unpivot(["source", "target"], index=["tie", "weight"])
        .sort("weight", "tie", descending=True)
        .group_by("value")
        .head(_TIES_EACH)
    )
    ties = ties.join(strongest, on="tie", how="semi", maintain_order="left")
    tags = tags.filter(pl.col("id").is_in(strongest["value"].implode()))
    groups = (
        tags.group_by("community", maintain_order=True)
        .agg(pl.col("label").head(2).str.join(" "), pl.len())
        .filter(pl.col("len") > 1)
    )
    groups = groups.sort("len", descending=True, maintain_order=True).head(len(charts.COLOURS))
    nodes = tags.with_columns(
        importance=pl.col("users").sqrt(), hover=pl.format("{}\n{} posts by {} people", "label", "uses", "users")
    )
    return [
        charts.draw_network(
            "The hashtag map: tags used together lie together",
            lay_out(nodes, ties, directed=False, seed=seed),
            dict(groups.select("community", "label").iter_rows()),
        )
    ]
