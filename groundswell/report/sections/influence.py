"""The report's section on influencers, brokers and the posts that went furthest."""

import polars as pl

from groundswell.report.frames import (
    select_users,
    select_written_posts,
    shorten,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import join_with_and
from groundswell.report.sections.communities import NO_TIES

_TITLE = "Influencers and brokers"
_ROWS = 10
_TOP_POSTS = 5
# A broker has at least about a fifth of their ties outside their own community.
_BROKER_PARTICIPATION = 0.3


def build_influence_section(data: ReportData) -> Section:
    """Return the section with the most influential accounts, the brokers, and the posts that went furthest."""
    users = select_users(data, "community", "pagerank", "in_degree", "betweenness", "participation", "posts")
    names = data.tables["communities"].select(community="id", Community=shorten(pl.col("name"), 40))
    users = users.rename({"label": "Account"}).join(names, on="community", maintain_order="left")
    leaders = users.filter(pl.col("in_degree") > 0).sort("pagerank", descending=True, maintain_order=True).head(_ROWS)
    if leaders.is_empty():
        return Section(
            _TITLE, [Missing(f"{NO_TIES} Influence is measured on them."), *_tabulate_top_posts(data, users)]
        )
    brokers = (
        users.filter(pl.col("betweenness") > 0, pl.col("participation") > _BROKER_PARTICIPATION)
        .sort("betweenness", descending=True, maintain_order=True)
        .head(_ROWS)
    )
    explanation = (
        "Influence (PageRank) is attention from accounts that themselves get attention. "
        "Brokers connect communities that would otherwise seldom hear each other."
    )
    blocks: list[Block] = [Text(explanation), _tabulate_leaders(leaders), _tabulate_brokers(brokers)]
    blocks += _tabulate_top_posts(data, users)
    findings = [Finding(85, _describe_leaders(leaders.head(3)))]
    if brokers.height:
        findings.append(Finding(45, _describe_main_broker(brokers)))
    return Section(_TITLE, blocks, findings)


def _describe_leaders(leaders: pl.DataFrame) -> str:
    names = join_with_and(leaders["Account"].to_list())
    verb = "are" if leaders.height > 1 else "is"
    return f"{names} {verb} the most influential, with {leaders['pagerank'].sum():.0%} of all influence."


def _describe_main_broker(brokers: pl.DataFrame) -> str:
    broker = brokers.row(0, named=True)
    return (
        f"{broker['Account']} is the main bridge between communities: "
        f"{broker['betweenness']:.0%} of the shortest paths between other accounts run through it."
    )


def _tabulate_leaders(leaders: pl.DataFrame) -> TableBlock:
    table = leaders.select(
        "Account",
        "Community",
        (pl.col("pagerank") * 100).alias("Influence, %"),
        pl.col("in_degree").alias("Accounts pointing to it"),
        pl.col("posts").alias("Posts"),
    )
    return TableBlock("Most influential", table)


def _tabulate_brokers(brokers: pl.DataFrame) -> TableBlock:
    table = brokers.select(
        "Account",
        "Community",
        (pl.col("betweenness") * 100).alias("Paths through it, %"),
        pl.col("participation").alias("Spread of ties, 0 to 1"),
    )
    return TableBlock("Brokers", table)


def _tabulate_top_posts(data: ReportData, users: pl.DataFrame) -> list[Block]:
    """Return the table of the posts with most engagement, or nothing if the text of posts is left out."""
    posts, counted = select_written_posts(data, "author", "text")
    if "text" not in posts.columns:
        return []
    best = (
        posts.drop_nulls("text").with_row_index().top_k(_TOP_POSTS, by=["engagement", "index"], reverse=[False, True])
    )
    best = best.sort("engagement", "index", descending=[True, False])
    best = best.join(users.select("Account", author="id"), on="author", how="left", maintain_order="left")
    table = best.select(
        "Account",
        shorten(pl.col("text"), 300).alias("Post"),
        pl.col("engagement").alias(counted.capitalize()),
    )
    return [TableBlock("The posts that went furthest", table)]
