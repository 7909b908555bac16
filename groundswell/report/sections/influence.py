"""Influencers and brokers."""

import polars as pl

from groundswell.report.frames import (
    display_name,
    select_written_posts,
    shorten,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import join_with_and
from groundswell.report.sections.communities import NO_TIES

_TITLE = "Influencers and brokers"
_ROWS = 10
# A broker has at least about a fifth of their ties outside their own community.
_SPREAD = 0.3


def build_influence_section(data: ReportData) -> Section:
    """Return the section with the most influential accounts, the brokers, and the posts that went furthest."""
    users = data.tables["users"]
    names = data.tables["communities"].select(community="id", Community=shorten(pl.col("name"), 40))
    users = users.with_columns(Account=display_name(users)).join(names, on="community", maintain_order="left")
    leaders = users.filter(pl.col("in_degree") > 0).sort("pagerank", descending=True, maintain_order=True).head(_ROWS)
    if leaders.is_empty():
        return Section(_TITLE, [Missing(f"{NO_TIES} Influence is measured on them."), *_list_top_posts(data, users)])
    brokers = (
        users.filter(pl.col("betweenness") > 0, pl.col("participation") > _SPREAD)
        .sort("betweenness", descending=True, maintain_order=True)
        .head(_ROWS)
    )
    first = leaders.head(3)
    share = first["pagerank"].sum()
    attention = (
        f"{join_with_and(first['Account'].to_list())} {'are' if first.height > 1 else 'is'} the most influential, with "
        f"{share:.0%} of all influence."
    )
    findings = [Finding(85, attention)]
    if brokers.height:
        findings.append(
            Finding(
                45,
                f"{brokers['Account'][0]} is the main bridge between communities: "
                f"{brokers['betweenness'][0]:.0%} of the shortest paths between other accounts run through it.",
            )
        )

    def as_percentage(name: str, heading: str) -> pl.Expr:
        return (pl.col(name) * 100).alias(f"{heading}, %")

    blocks: list[Block] = [
        Text(
            "Influence (PageRank) is attention from accounts that themselves get attention. "
            "Brokers connect communities that would otherwise seldom hear each other."
        ),
        TableBlock(
            "Most influential",
            leaders.select(
                "Account",
                "Community",
                as_percentage("pagerank", "Influence"),
                pl.col("in_degree").alias("Accounts pointing to it"),
                Posts="posts",
            ),
        ),
        TableBlock(
            "Brokers",
            brokers.select(
                "Account",
                "Community",
                as_percentage("betweenness", "Paths through it"),
                pl.col("participation").alias("Spread of ties, 0 to 1"),
            ),
        ),
    ]
    return Section(_TITLE, blocks + _list_top_posts(data, users), findings)


def _list_top_posts(data: ReportData, users: pl.DataFrame) -> list[Block]:
    posts, counted = select_written_posts(data)
    if "text" not in posts.columns:
        return []
    best = posts.drop_nulls("text").sort("engagement", descending=True, maintain_order=True).head(5)
    best = best.join(users.select("Account", author="id"), on="author", how="left", maintain_order="left")
    return [
        TableBlock(
            "The posts that went furthest",
            best.select(
                "Account",
                shorten(pl.col("text"), 300).alias("Post"),
                pl.col("engagement").alias(counted.capitalize()),
            ),
        )
    ]
