"""Hashtags: how they are used, and their network of co-occurrence."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.settings import NetworkSettings


def build_cooccurrence_graph(tags: pl.DataFrame, size: int) -> Graph:
    """Hashtags tied, both ways, by the number of tweets that carry both. `tags` holds `tweet` and `hashtag`."""
    if tags.is_empty():
        return Graph(size, np.empty(0), np.empty(0))
    from scipy.sparse import csr_array

    tweets = tags["tweet"].to_numpy()
    carried = csr_array(
        (np.ones(tags.height), (tweets, tags["hashtag"].to_numpy())), shape=(int(tweets.max()) + 1, size)
    )
    pairs = (carried.T.tocsr() @ carried).tocoo()
    return Graph(size, pairs.row, pairs.col, pairs.data)


def build_hashtag_tables(
    activity: Activity, tweets: pl.DataFrame, settings: NetworkSettings, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The hashtags' features, and their ties.

    `tweets` holds each tweet's `retweets_received` and `replies_received`.
    """
    # An original that came only inside a retweet, without a time of its own, is a use too.
    spoken = (pl.col("own") | pl.col("at").is_null()) & (pl.col("kind") != "retweet")
    uses = activity.tags.join(
        tweets.filter(spoken).select("tweet", "user", "at", "retweets", "retweets_received", "replies_received"),
        on="tweet",
    )
    start, end = activity.dataset.since or activity.start, activity.end
    later = pl.col("at") >= start + (end - start) / 2 if start and end else pl.col("at").is_null().replace(True, None)
    usage = uses.group_by("hashtag").agg(
        uses=pl.len(),
        users=pl.col("user").drop_nulls().n_unique(),
        first_used=pl.col("at").min(),
        last_used=pl.col("at").max(),
        trend=2 * later.mean() - 1,
        retweets_per_use=pl.col("retweets_received").mean(),
        replies_per_use=pl.col("replies_received").mean(),
        reported_retweets_per_use=pl.col("retweets").mean(),
    )
    graph = build_cooccurrence_graph(uses, activity.hashtags.height)
    rows, names = graph.outgoing, activity.hashtags["name"]
    table = activity.hashtags.join(usage, on="hashtag", how="left", maintain_order="left").with_columns(
        pl.col("uses", "users").fill_null(0),
        degree=rows.degrees(),
        pagerank=compute_pagerank(graph).values,
        community=detect_communities(rows, settings.communities, settings.resolution, seed).labels,
    )
    once = rows.owners() < rows.neighbours
    ties = pl.DataFrame(
        {
            "source": names.gather(rows.owners()[once]),
            "target": names.gather(rows.neighbours[once]),
            "weight": rows.weights[once],
        }
    )
    return table.drop("hashtag"), ties
