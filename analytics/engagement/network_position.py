"""Features of each author's place in the network before they posted."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.cohesion import compute_core_numbers
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.network.ties import Network
from groundswell.analytics.timeline import MAX_TIME, UNKNOWN_TIME

POSITION_FEATURES = ("author_in_degree", "author_out_degree", "author_pagerank", "author_core")
_SNAPSHOTS = 12


def measure_positions(activity: Activity, time: int = MAX_TIME) -> Floats:
    """Measure every user's position in the network of interactions. Each measure x is given as log(1 + x).

    Args:
        activity: The data. Its follows are not used.
        time: Only interactions before this time, in milliseconds, count.

    Returns:
        A row for each user and a column for each of `POSITION_FEATURES`. An extra last row of NaN stands for an
        unknown author.
    """
    interactions = activity.interactions.filter(pl.col("at").dt.epoch("ms") < time)
    no_follows = activity.follows.clear()
    graph = Network(activity.user_count, interactions, no_follows).graph
    ranks = compute_pagerank(graph).values
    # PageRank shrinks as a network grows, so it is measured against the lowest.
    relative_ranks = ranks / ranks.min(initial=1) - 1
    measures = [
        graph.incoming.degrees(),
        graph.outgoing.degrees(),
        relative_ranks,
        compute_core_numbers(graph.undirected),
    ]
    unknown_author = np.full(len(POSITION_FEATURES), np.nan)
    return np.vstack([np.log1p(measures).T, unknown_author]).astype(np.float32)


def measure_positions_before_posts(activity: Activity, authors: Ints, times: Ints) -> Floats:
    """Measure the position of each post's author, from interactions that came before the post.

    To measure the network at every post would be too slow. The posts are cut into a few runs of equal size, and it is
    measured at the start of each.

    Args:
        activity: The data.
        authors: The number of each post's author, or `activity.user_count` for an unknown one.
        times: Each post's time in milliseconds, in ascending order, or `UNKNOWN_TIME`.

    Returns:
        A row for each post and a column for each of `POSITION_FEATURES`. A post without a time or an author has NaN.
    """
    features = np.full((len(times), len(POSITION_FEATURES)), np.nan, np.float32)
    timed_rows = np.flatnonzero(times != UNKNOWN_TIME)
    for rows in np.array_split(timed_rows, _SNAPSHOTS):
        if len(rows):
            positions = measure_positions(activity, int(times[rows[0]]))
            features[rows] = positions[authors[rows]]
    return features
