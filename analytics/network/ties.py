"""The network between users, built from the kinds of edge that the user chose."""

from functools import cached_property

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels.cohesion import Overlap, compute_overlap
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.graph.schema import ENDS


class Network:
    """`ties` has a row for each ordered pair with an interaction or a follow.

    `graph` holds those of the chosen kinds.
    """

    def __init__(
        self, size: int, events: pl.DataFrame, follows: pl.DataFrame, kinds: tuple[str, ...] | None = None
    ) -> None:
        self.size = size
        self.kinds = kinds or tuple(sorted(events["kind"].unique())) or ("follow",)
        chosen = events.filter(pl.col("kind").is_in(self.kinds)).select(*ENDS, "at", "weight", follows=False)
        followed = follows.select(*ENDS, weight=pl.lit(float("follow" in self.kinds)), follows=True)
        rows = pl.concat([chosen, followed], how="diagonal")
        # Fractions add up differently in another order.
        weight = pl.col("weight") if (rows["weight"] == rows["weight"].round()).all() else pl.col("weight").sort()
        self.ties = (
            rows.group_by(ENDS)
            .agg(weight.sum(), pl.col("follows").any(), first_at=pl.col("at").min(), last_at=pl.col("at").max())
            .sort(ENDS)
        )
        self.graph = _graph(size, self.ties.filter(pl.col("weight") > 0))

    @classmethod
    def from_activity(cls, activity: Activity, kinds: tuple[str, ...] | None = None) -> "Network":
        return cls(activity.user_count, activity.interactions, activity.follows, kinds)

    @cached_property
    def overlap(self) -> Overlap:
        return compute_overlap(self.graph.undirected)

    @cached_property
    def neighbourhoods(self) -> Adjacency:
        """Each user's neighbourhood, follows and interactions together, with the weight both ways."""
        return self.graph.undirected if (self.ties["weight"] > 0).all() else _graph(self.size, self.ties).undirected

    @cached_property
    def neighbourhood_overlap(self) -> Overlap:
        return self.overlap if self.neighbourhoods is self.graph.undirected else compute_overlap(self.neighbourhoods)


def _graph(size: int, ties: pl.DataFrame) -> Graph:
    return Graph(size, *(ties[name].to_numpy() for name in (*ENDS, "weight")))
