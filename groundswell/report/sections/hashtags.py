"""The report's section on hashtags: the most used, their engagement, and the map of which go together."""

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

_MAX_MAPPED_HASHTAGS = 160
_TIES_PER_HASHTAG = 4
# Engagement is compared among so many of the most widely used hashtags, if they have `_MIN_USES`.
_MAX_COMPARED_HASHTAGS = 40
_MIN_USES = 5
_ROWS = 10
# A trend that is no further from zero than this is called steady.
_STEADY_TREND = 0.2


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
    blocks: list[Block] = [Text(summary), _tabulate_most_used(tags)]
    findings = [Finding(20, summary)]

    posts, counted = select_written_posts(data, "hashtags")
    common = tags.filter(pl.col("uses") >= _MIN_USES).head(_MAX_COMPARED_HASHTAGS)
    ranked = _rank_by_engagement(common, posts).head(_ROWS)
    if ranked.height > 1:
        title = f"Engagement by hashtag, the best of the {common.height} most widely used"
        unit = describe_usual_engagement(counted)
        blocks.append(charts.draw_bars(title, ranked["label"], ranked["engagement"], unit))
        best = ranked.row(0, named=True)
        overall = posts.select(usual_engagement()).item()
        comparison = (
            f"Among common hashtags, posts with {best['label']} went furthest: "
            f"usually {best['engagement']:,.1f} {counted} each, against {overall:,.1f} overall."
        )
        findings.append(Finding(65, comparison))
    blocks.append(_draw_map(tags.head(_MAX_MAPPED_HASHTAGS), ties, seed))
    return Section("Hashtags", blocks, findings)


def _tabulate_most_used(tags: pl.DataFrame) -> TableBlock:
    trend = (
        pl.when(pl.col("trend") > _STEADY_TREND)
        .then(pl.lit("rising"))
        .when(pl.col("trend") < -_STEADY_TREND)
        .then(pl.lit("falling"))
        .when(pl.col("trend").is_not_null())
        .then(pl.lit("steady"))
    )
    table = tags.head(_ROWS).select(Hashtag="label", People="users", Posts="uses", Trend=trend)
    return TableBlock("Most widely used", table)


def _rank_by_engagement(tags: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Return the `label` and usual `engagement` of the hashtags whose posts get any, best first."""
    return (
        posts.select("hashtags", "engagement")
        .explode("hashtags")
        .join(tags.select("label", hashtags="id"), on="hashtags")
        .group_by("label")
        .agg(usual_engagement())
        .filter(pl.col("engagement") > 0)
        .sort("engagement", "label", descending=[True, False])
    )


def _draw_map(tags: pl.DataFrame, ties: pl.DataFrame, seed: int) -> Block:
    """Return the network of hashtags that are used together, or a note that none are."""
    for end in ("source", "target"):
        uses = tags.select(pl.col("id").alias(end), pl.col("uses").alias(f"{end}_uses"))
        ties = ties.join(uses, on=end, maintain_order="left")
    if ties.is_empty():
        return Missing("No post has two hashtags, so there is no map of which go together.")
    ties = _keep_strongest_ties(ties)
    endpoints = pl.concat([ties["source"], ties["target"]])
    tags = tags.filter(pl.col("id").is_in(endpoints.implode()))
    hover = pl.format("{}\n{} posts by {} people", "label", "uses", "users")
    nodes = tags.with_columns(importance=pl.col("users").sqrt(), hover=hover)
    drawing = lay_out(nodes, ties, directed=False, seed=seed)
    return charts.draw_network("The hashtag map: tags used together lie together", drawing, _name_clusters(tags))


def _keep_strongest_ties(ties: pl.DataFrame) -> pl.DataFrame:
    """Weigh ties by cosine similarity, and keep each hashtag's strongest, or the campaign's tag would tie all."""
    cosine = pl.col("weight") / (pl.col("source_uses") * pl.col("target_uses")).sqrt()
    ties = ties.with_columns(weight=cosine).with_row_index("tie")
    strongest = (
        ties.unpivot(["source", "target"], index=["tie", "weight"], value_name="hashtag")
        .sort("weight", "tie", descending=True)
        .group_by("hashtag")
        .head(_TIES_PER_HASHTAG)
    )
    return ties.join(strongest, on="tie", how="semi", maintain_order="left")


def _name_clusters(tags: pl.DataFrame) -> dict[int, str]:
    """Name each of the largest communities of hashtags after its first two."""
    clusters = (
        tags.group_by("community", maintain_order=True)
        .agg(pl.col("label").head(2).str.join(" "), size=pl.len())
        .filter(pl.col("size") > 1)
        .sort("size", descending=True, maintain_order=True)
        .head(len(charts.COLOURS))
    )
    return dict(clusters.select("community", "label").iter_rows())
