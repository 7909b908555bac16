"""The network between users, built from the chosen kinds of edge."""

from functools import cached_property
from typing import Self

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels.cohesion import Overlap, compute_overlap
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.graph.schema import ENDS


class Network:
    """The ties between users, as a table and as a graph.

    Args:
        size: The number of users.
        interactions: A row for each interaction, with `source`, `target`, `at`, `kind` and `weight`.
        follows: A row for each follow, with `source` and `target`.
        kinds: The kinds of edge that carry weight, which may include "follow". The default is every kind in
            `interactions`, or follows if there are no interactions.

    Attributes:
        ties: A row for each ordered pair with an interaction of a chosen kind or with a follow. It has the total
            `weight`, whether the source `follows` the target, and the times `first_at` and `last_at`. A follow adds 1
            to the weight if follows are chosen, and otherwise 0.
        graph: The ties that have weight.
    """

    def __init__(
        self, size: int, interactions: pl.DataFrame, follows: pl.DataFrame, kinds: tuple[str, ...] | None = None
    ) -> None:
        self.size = size
        self.kinds = kinds or tuple(sorted(interactions["kind"].unique())) or ("follow",)
        self.ties = _aggregate_ties(interactions, follows, self.kinds)
        self.graph = _build_graph(size, self.ties.filter(pl.col("weight") > 0))

    @classmethod
    def from_activity(cls, activity: Activity, kinds: tuple[str, ...] | None = None) -> Self:
        """Build the network of all the interactions and follows in the data.

        Args:
            activity: The data.
            kinds: The kinds of edge that carry weight.
        """
        return cls(activity.user_count, activity.interactions, activity.follows, kinds)

    @cached_property
    def overlap(self) -> Overlap:
        """The common neighbours of the ends of each edge in `graph.undirected`."""
        return compute_overlap(self.graph.undirected)

    @cached_property
    def neighbourhoods(self) -> Adjacency:
        """The undirected graph of all ties. Unlike `graph.undirected`, it includes the follows that have no weight."""
        if (self.ties["weight"] > 0).all():
            return self.graph.undirected
        return _build_graph(self.size, self.ties).undirected

    @cached_property
    def neighbourhood_overlap(self) -> Overlap:
        """The common neighbours of the ends of each edge in `neighbourhoods`."""
        if self.neighbourhoods is self.graph.undirected:
            return self.overlap
        return compute_overlap(self.neighbourhoods)


def _aggregate_ties(interactions: pl.DataFrame, follows: pl.DataFrame, kinds: tuple[str, ...]) -> pl.DataFrame:
    follow_weight = 1.0 if "follow" in kinds else 0.0
    interaction_edges = interactions.filter(pl.col("kind").is_in(kinds)).select(*ENDS, "at", "weight", follows=False)
    follow_edges = follows.select(*ENDS, weight=pl.lit(follow_weight), follows=True)
    edges = pl.concat([interaction_edges, follow_edges], how="diagonal")
    weights = pl.col("weight")
    if not (edges["weight"] == edges["weight"].round()).all():
        # The rounding in a sum of fractions depends on their order, and the result must not depend on that of the rows.
        weights = weights.sort()
    return (
        edges.group_by(ENDS)
        .agg(weights.sum(), pl.col("follows").any(), first_at=pl.col("at").min(), last_at=pl.col("at").max())
        .sort(ENDS)
    )


def _build_graph(size: int, ties: pl.DataFrame) -> Graph:
    return Graph(size, ties["source"].to_numpy(), ties["target"].to_numpy(), ties["weight"].to_numpy())
