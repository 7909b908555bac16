"""Each author's place in the network before they posted."""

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
    """Users by `NAMES`, from the interactions before the time. The last row stands for an unknown author."""
    graph = Network(
        activity.user_count, activity.interactions.filter(pl.col("at").dt.epoch("ms") < time), activity.follows.clear()
    ).graph
    ranks = compute_pagerank(graph).values
    measures = [
        graph.incoming.degrees(),
        graph.outgoing.degrees(),
        ranks / ranks.min(initial=1) - 1,
        compute_core_numbers(graph.undirected),
    ]
    return np.vstack([np.log1p(measures).T, np.full(len(POSITION_FEATURES), np.nan)]).astype(np.float32)


def measure_positions_before_posts(activity: Activity, authors: Ints, times: Ints) -> Floats:
    """For posts in order of time: their authors' standing at the latest of a few snapshots that precedes each."""
    found = np.full((len(times), len(POSITION_FEATURES)), np.nan, np.float32)
    for rows in np.array_split(np.flatnonzero(times != UNKNOWN_TIME), _SNAPSHOTS):
        if len(rows):
            found[rows] = measure_positions(activity, int(times[rows[0]]))[authors[rows]]
    return found
