"""How each hashtag is used, and the network of hashtags that occur together."""

import numpy as np
import polars as pl
lazy from scipy.sparse import csr_array

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.settings import NetworkSettings
from groundswell.graph.mapped import spill_rows
from groundswell.graph.model import MOST_HASHTAGS


def build_cooccurrence_graph(uses: pl.DataFrame, hashtag_count: int) -> Graph:
    """Build the graph in which two hashtags are joined, in both directions, by the number of tweets that carry both.

    Args:
        uses: A row for each `tweet` and `hashtag`, both as numbers.
        hashtag_count: The number of hashtags.

    Example:
        >>> uses = pl.DataFrame({"tweet": [0, 0, 1, 1, 2], "hashtag": [0, 1, 0, 1, 2]})
        >>> build_cooccurrence_graph(uses, 3).outgoing.strengths().tolist()
        [2.0, 2.0, 0.0]
    """
    # A load rejects a post with more, but version 0.1 or a user's own Cypher may have stored one.
    tweets = uses["tweet"].to_numpy()
    uses = uses.select("tweet", "hashtag").filter(np.bincount(tweets)[tweets] <= MOST_HASHTAGS)
    if uses.is_empty():
        return Graph(hashtag_count, np.empty(0), np.empty(0))
    tweets = uses["tweet"].to_numpy()
    hashtags = uses["hashtag"].to_numpy()
    incidence = csr_array((np.ones(uses.height), (tweets, hashtags)), shape=(int(tweets.max()) + 1, hashtag_count))
    pairs = (incidence.T.tocsr() @ incidence).tocoo()
    return Graph(hashtag_count, pairs.row, pairs.col, pairs.data)


def build_hashtag_tables(
    activity: Activity, tweets: pl.DataFrame, settings: NetworkSettings, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Measure each hashtag's use, and its position in the co-occurrence graph. Retweets don't count as uses.

    Args:
        activity: The data.
        tweets: The result of `counts.add_response_counts`.
        settings: The method and resolution of community detection.
        seed: The seed of community detection.

    Returns:
        A table with a row for each hashtag, and a table with a row for each pair that occurs together.
    """
    uses = _list_uses(activity, tweets)
    usage = uses.group_by("hashtag").agg(
        uses=pl.len(),
        users=pl.col("user").drop_nulls().n_unique(),
        first_used=pl.col("at").min(),
        last_used=pl.col("at").max(),
        trend=2 * _is_in_second_half(activity).mean() - 1,
        retweets_per_use=pl.col("retweets_received").mean(),
        replies_per_use=pl.col("replies_received").mean(),
        reported_retweets_per_use=pl.col("retweets").mean(),
    )
    graph = build_cooccurrence_graph(uses, activity.hashtags.height)
    adjacency = graph.outgoing  # already symmetric, so `undirected` would double the weights
    hashtags = activity.hashtags.join(usage, on="hashtag", how="left", maintain_order="left").with_columns(
        pl.col("uses", "users").fill_null(0),
        degree=adjacency.degrees(),
        pagerank=compute_pagerank(graph).values,
        community=detect_communities(adjacency, settings.communities, settings.resolution, seed).labels,
    )
    return hashtags.drop("hashtag"), _list_pairs(adjacency, activity.hashtags["name"])


def _list_uses(activity: Activity, tweets: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each hashtag in each tweet that counts as a use, with the tweet's author, time and responses."""
    # An original that came only inside a retweet, without a time of its own, is a use too.
    is_use = (pl.col("own") | pl.col("at").is_null()) & (pl.col("kind") != "retweet")
    counted = tweets.select("user", "at", "retweets", "retweets_received", "replies_received")
    tags = activity.tags.filter(tweets.select(is_use).to_series().gather(activity.tags["tweet"]))
    return tags.hstack(spill_rows(counted, tags["tweet"]))


def _is_in_second_half(activity: Activity) -> pl.Expr:
    """Return whether `at` is in the second half of the window, or null where `at` is null."""
    start = activity.dataset.since or activity.start
    end = activity.end
    if start and end:
        return pl.col("at") >= start + (end - start) / 2
    return pl.col("at").is_null().replace(True, None)


def _list_pairs(adjacency: Adjacency, names: pl.Series) -> pl.DataFrame:
    """Return each edge once, as the names of its `source` and `target`, and its `weight`."""
    owners = adjacency.owners()
    is_first_direction = owners < adjacency.neighbours
    return pl.DataFrame(
        {
            "source": names.gather(owners[is_first_direction]),
            "target": names.gather(adjacency.neighbours[is_first_direction]),
            "weight": adjacency.weights[is_first_direction],
        }
    )
