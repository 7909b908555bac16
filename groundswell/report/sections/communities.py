"""The communities, and the network coloured by them."""

import polars as pl

from groundswell.exports.networks import lay_out, select_network
from groundswell.report import charts
from groundswell.report.frames import (
    describe_usual_engagement,
    display_name,
    format_percent,
    select_main_communities,
    select_written_posts,
    usual_engagement,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text

NO_TIES = "The data has no retweets, replies, mentions, follows or other ties between users."
_DRAWN = 700
_FAVOUR_NAMED = 3
_SIZEABLE = 10
_FEWEST_POSTS = 10


def build_community_section(data: ReportData) -> Section:
    """Return the section with the largest communities, and how much response each gets."""
    main = select_main_communities(data)
    users = data.tables["users"]
    if main.is_empty():
        return Section("Communities", [Missing(f"{NO_TIES} Communities need them.")])
    sizes = data.tables["communities"]["size"]
    count = int((sizes >= _SIZEABLE).sum())
    label, size = main.select("label", "size").row(0)
    many = (
        f"{count:,} communities of {_SIZEABLE} or more"
        if count > 1
        else f"{(sizes > 1).sum():,} {'groups' if main.height > 1 else 'group'}"
    )
    summary = f"People fall into {many}. The largest, {label}, has {size:,} accounts ({size / users.height:.0%})."
    posts, counted = select_written_posts(data)
    rates = (
        posts.join(users.select("community", author="id"), on="author")
        .group_by(id="community")
        .agg(pl.len().alias("posts"), usual_engagement())
    )
    names = dict(
        users.join(main.select(id="leaders").explode("id"), on="id", how="semi")
        .select("id", display_name(users).alias("called"))
        .iter_rows()
    )
    main = main.join(rates, on="id", how="left", maintain_order="left").with_columns(
        colour=pl.Series(charts.COLOURS[: main.height])
    )
    table = main.select(
        pl.col("label").alias("Community"),
        pl.col("size").alias("Accounts"),
        pl.col("leaders").list.head(3).list.eval(pl.element().replace(names)).alias("Leading accounts"),
        format_percent(pl.col("conductance")).alias("Ties that leave it"),
        format_percent(pl.col("churn_rate")).alias("Gone silent"),
    )
    explanation = (
        "A community is a group who deal with each other more than with anyone else. "
        "Each is named by the hashtags that set it apart."
    )
    blocks: list[Block] = [
        Text(f"{summary} {explanation}"),
        TableBlock(
            "The largest communities", table.select(column for column in table if column.null_count() < table.height)
        ),
    ]
    findings = [Finding(80, summary)]
    rated = main.filter(pl.col("posts") >= _FEWEST_POSTS).sort("engagement", descending=True, maintain_order=True)
    if rated.height > 1 and rated["engagement"][0] > 0:
        blocks.append(
            charts.draw_bars(
                "Engagement by community",
                rated["label"],
                rated["engagement"],
                describe_usual_engagement(counted),
                colours=rated["colour"],
            )
        )
        findings.append(
            Finding(
                50,
                f"Of the large communities, {rated['label'][0]} gets most response: "
                f"usually {rated['engagement'][0]:,.1f} {counted} per post, "
                f"against {posts.select(usual_engagement()).item():,.1f} overall.",
            )
        )
    return Section("Communities", blocks, findings)


def build_network_section(data: ReportData, seed: int) -> Section:
    """Return the section with a drawing of the best-connected accounts. `seed` is that of its layout."""
    main = select_main_communities(data)
    if main.is_empty():
        return Section("The network", [Missing(NO_TIES)])
    users, ties = select_network(data.tables, "interaction")
    tied = users.filter(pl.col("in_degree") + pl.col("out_degree") > 0)
    # By ties rather than by PageRank alone, or the people who link the well-known accounts would be missing.
    shown = tied.filter(pl.col("component") == 0) if (tied["component"] == 0).sum() > _DRAWN else tied
    standing = pl.col("pagerank") / pl.col("pagerank").sum() + pl.col("out_degree") / pl.col("out_degree").sum()
    standing *= pl.when(pl.col("community").is_in(main["id"].implode())).then(_FAVOUR_NAMED).otherwise(1)
    shown = shown.sort(standing, descending=True, maintain_order=True).head(_DRAWN)
    among = ties.join(shown.select(source="id"), on="source", how="semi").join(
        shown.select(target="id"), on="target", how="semi"
    )
    if among.height:
        shown = shown.filter(pl.col("id").is_in(pl.concat([among["source"], among["target"]]).implode()))
    names = data.tables["communities"].select(community="id", group="name")
    nodes = (
        shown.with_columns(label=display_name(shown))
        .join(names, on="community")
        .sort("pagerank", "id", descending=[True, False])
    )
    nodes = nodes.with_columns(
        importance="pagerank", hover=pl.format("{}\n{}\n{} accounts point to it", "label", "group", "in_degree")
    )
    chart = charts.draw_network(
        f"{nodes.height:,} of the best-connected among {tied.height:,} accounts",
        lay_out(nodes, among, seed=seed),
        dict(main.select("id", "label").iter_rows()),
    )
    return Section(
        "The network",
        [
            Text(
                "Each dot is an account, larger if it has more influence. Hover for its name, drag to zoom, "
                "and double-click to zoom out."
            ),
            chart,
        ],
    )
