"""The report's sections on communities, and on the network coloured by them."""

import polars as pl

from groundswell.exports.networks import lay_out
from groundswell.report import charts
from groundswell.report.frames import (
    describe_usual_engagement,
    display_name,
    format_percent,
    select_main_communities,
    select_users,
    select_written_posts,
    usual_engagement,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text

NO_TIES = "The data has no retweets, replies, mentions, follows or other ties between users."
_MAX_DRAWN_ACCOUNTS = 700
# Members of the communities that have a colour count this many times as much in the choice of accounts to draw.
_MAIN_COMMUNITY_BOOST = 3
_MIN_COMMUNITY_SIZE = 10
_MIN_POSTS = 10
_LARGEST_COMPONENT = 0


def build_community_section(data: ReportData) -> Section:
    """Return the section with the largest communities, and how much response each gets."""
    main = select_main_communities(data)
    if main.is_empty():
        return Section("Communities", [Missing(f"{NO_TIES} Communities need them.")])
    summary = _summarise_communities(data, main)
    explanation = (
        "A community is a group who deal with each other more than with anyone else. "
        "Each is named by the hashtags that set it apart."
    )
    blocks: list[Block] = [Text(f"{summary} {explanation}"), _tabulate_communities(main, data.tables["users"])]
    findings = [Finding(80, summary)]

    posts, counted = select_written_posts(data, "author")
    ranked = _rank_by_engagement(main, posts, data.tables["users"])
    if ranked.height > 1 and ranked["engagement"][0] > 0:
        unit = describe_usual_engagement(counted)
        chart = charts.draw_bars(
            "Engagement by community", ranked["label"], ranked["engagement"], unit, colours=ranked["colour"]
        )
        blocks.append(chart)
        best = ranked.row(0, named=True)
        overall = posts.select(usual_engagement()).item()
        comparison = (
            f"Of the large communities, {best['label']} gets most response: "
            f"usually {best['engagement']:,.1f} {counted} per post, against {overall:,.1f} overall."
        )
        findings.append(Finding(50, comparison))
    return Section("Communities", blocks, findings)


def _summarise_communities(data: ReportData, main: pl.DataFrame) -> str:
    """Say how many communities there are, and how large the largest is."""
    sizes = data.tables["communities"]["size"]
    large_count = int((sizes >= _MIN_COMMUNITY_SIZE).sum())
    if large_count > 1:
        how_many = f"{large_count:,} communities of {_MIN_COMMUNITY_SIZE} or more"
    else:
        noun = "groups" if main.height > 1 else "group"
        how_many = f"{(sizes > 1).sum():,} {noun}"
    label, size = main.select("label", "size").row(0)
    share = size / data.tables["users"].height
    return f"People fall into {how_many}. The largest, {label}, has {size:,} accounts ({share:.0%})."


def _tabulate_communities(main: pl.DataFrame, users: pl.DataFrame) -> TableBlock:
    """Return the table of the main communities, without any column that is empty."""
    leaders = users.join(main.select(id="leaders").explode("id"), on="id", how="semi")
    name_by_id = dict(leaders.select("id", display_name(users).alias("display_name")).iter_rows())
    table = main.select(
        pl.col("label").alias("Community"),
        pl.col("size").alias("Accounts"),
        pl.col("leaders").list.head(3).list.eval(pl.element().replace(name_by_id)).alias("Leading accounts"),
        format_percent(pl.col("conductance")).alias("Ties that leave it"),
        format_percent(pl.col("churn_rate")).alias("Gone silent"),
    )
    filled_columns = [column for column in table if column.null_count() < table.height]
    return TableBlock("The largest communities", table.select(filled_columns))


def _rank_by_engagement(main: pl.DataFrame, posts: pl.DataFrame, users: pl.DataFrame) -> pl.DataFrame:
    """Return the main communities that have enough posts, best first, with their `engagement` and `colour`."""
    rates = (
        posts.join(users.select("community", author="id"), on="author")
        .group_by(id="community")
        .agg(pl.len().alias("posts"), usual_engagement())
    )
    return (
        main.join(rates, on="id", how="left", maintain_order="left")
        .with_columns(colour=pl.Series(charts.COLOURS[: main.height]))
        .filter(pl.col("posts") >= _MIN_POSTS)
        .sort("engagement", descending=True, maintain_order=True)
    )


def build_network_section(data: ReportData, seed: int) -> Section:
    """Return the section with a drawing of the best-connected accounts. `seed` is that of its layout."""
    main = select_main_communities(data)
    if main.is_empty():
        return Section("The network", [Missing(NO_TIES)])
    users = select_users(data, "community", "component", "pagerank", "in_degree", "out_degree")
    ties = data.tables["ties"].select("source", "target", "weight").filter(pl.col("weight") > 0)
    connected = users.filter(pl.col("in_degree") + pl.col("out_degree") > 0)
    accounts, edges = _select_best_connected(connected, ties, main["id"])
    community_names = data.tables["communities"].select(community="id", group="name")
    hover = pl.format("{}\n{}\n{} accounts point to it", "label", "group", "in_degree")
    nodes = (
        accounts.join(community_names, on="community")
        .sort("pagerank", "id", descending=[True, False])
        .with_columns(importance="pagerank", hover=hover)
    )
    chart = charts.draw_network(
        f"{nodes.height:,} of the best-connected among {connected.height:,} accounts",
        lay_out(nodes, edges, seed=seed),
        dict(main.select("id", "label").iter_rows()),
    )
    instructions = (
        "Each dot is an account, larger if it has more influence. Hover for its name, drag to zoom, "
        "and double-click to zoom out."
    )
    return Section("The network", [Text(instructions), chart])


def _select_best_connected(
    users: pl.DataFrame, ties: pl.DataFrame, main_communities: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the accounts to draw, and the ties among them."""
    if (users["component"] == _LARGEST_COMPONENT).sum() > _MAX_DRAWN_ACCOUNTS:
        users = users.filter(pl.col("component") == _LARGEST_COMPONENT)
    # Out-degree counts as well as PageRank, or the people who link the well-known accounts would be missing.
    score = pl.col("pagerank") / pl.col("pagerank").sum() + pl.col("out_degree") / pl.col("out_degree").sum()
    boost = pl.when(pl.col("community").is_in(main_communities.implode())).then(_MAIN_COMMUNITY_BOOST).otherwise(1)
    accounts = users.sort(score * boost, descending=True, maintain_order=True).head(_MAX_DRAWN_ACCOUNTS)
    edges = ties.join(accounts.select(source="id"), on="source", how="semi")
    edges = edges.join(accounts.select(target="id"), on="target", how="semi")
    if edges.height:
        endpoints = pl.concat([edges["source"], edges["target"]])
        accounts = accounts.filter(pl.col("id").is_in(endpoints.implode()))
    return accounts, edges
