"""Features of a user's place in the network as it stood at a cutoff."""

from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import FeaturesByTheme, History
from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.centrality import compute_centralities, compute_participation
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.csr import Adjacency, sum_over_neighbours
from groundswell.analytics.network.neighbourhood import compute_neighbour_shares, compute_neighbourhood_churn
from groundswell.analytics.network.social_closeness import compute_social_closeness
from groundswell.analytics.network.ties import Network
from groundswell.analytics.timeline import MIN_TIME

# Ties older than this many horizons have lapsed.
_MEMORY = 4
# Many cutoffs are measured, and a model needs no exact centrality.
_PIVOTS = 64
SPREAD, _STEPS = 0.5, 3


class NetworkAtCutoff:
    def __init__(self, history: History, cutoff: int, seed: int) -> None:
        self.history, self.cutoff, self.seed = history, cutoff, seed
        # A follow without a time may have come after the cutoff.
        follows = history.activity.follows.filter(pl.col("at").dt.epoch("ms") < cutoff)
        self.network = Network(
            history.activity.user_count, history.events_between(cutoff - _MEMORY * history.horizon, cutoff), follows
        )
        self.rows = self.network.graph.undirected
        self._everyone = np.arange(history.activity.user_count)

    @cached_property
    def communities(self) -> Ints:
        return detect_communities(self.rows, "louvain", seed=self.seed, thorough=False).labels

    def main_groups(self, start: int) -> Ints:
        """The community that got most of each user's interactions in the horizon from `start`; -1 if none did."""
        events = self.history.events_between(start, start + self.history.horizon)
        counts = (
            events.select("source", group=self.communities[events["target"].to_numpy()])
            .group_by("source", "group")
            .len()
        )
        main = counts.filter(2 * pl.col("len") > pl.col("len").sum().over("source"))
        groups = np.full(len(self._everyone), -1)
        groups[main["source"].to_numpy()] = main["group"].to_numpy()
        return groups

    def loyalty(self, start: int) -> tuple[Ints, Ints]:
        """Who had a main group in the horizon from `start`, and who had the same one in the next."""
        before, after = self.main_groups(start), self.main_groups(start + self.history.horizon)
        return before >= 0, (before >= 0) & (before == after)

    def features(self, users: Ints) -> FeaturesByTheme:
        history, rows, labels, cutoff, horizon = (
            self.history,
            self.rows,
            self.communities,
            self.cutoff,
            self.history.horizon,
        )
        acts = history.acts
        recent, known = (
            acts.count(self._everyone, cutoff - horizon, cutoff),
            acts.count(self._everyone, MIN_TIME, cutoff) > 0,
        )
        active_days = history.days.count(self._everyone, cutoff - horizon, cutoff)
        churned = known & (recent == 0)
        shares = compute_neighbourhood_churn(
            rows, pl.select(pl.when(pl.Series(known)).then(pl.Series(churned))).to_series(), labels
        )
        silence = (cutoff - acts.find_latest(self._everyone, cutoff)) / horizon
        positive, negative = diffuse_influence(rows, known & ~churned, churned, active_days / (active_days + 3))
        measures = compute_centralities(self.network.graph, self.network.overlap, _PIVOTS, self.seed, exact_up_to=0)[0]
        circles, size = self.network.neighbourhoods, np.bincount(labels)[labels]
        themes = {
            "neighbours": {
                **{name: np.log1p(values) if name == "neighbours_known" else values for name, values in shares.items()},
                "neighbours_who_left_lately": compute_neighbour_shares(rows, known & (silence < 2.5), silence > 0.75)[
                    1
                ],
                "active_neighbours": np.log1p(rows.sum_rows((recent > 0)[rows.neighbours])),
                "neighbours_active_days": safe_divide(
                    sum_over_neighbours(rows, np.log1p(active_days)), sum_over_neighbours(rows, known)
                ),
                "positive_influence": np.log1p(positive),
                "negative_influence": np.log1p(negative),
                "share_of_loyal_neighbours": compute_neighbour_shares(rows, *self.loyalty(cutoff - 2 * horizon))[1],
                "share_of_newcomers_among_neighbours": compute_neighbour_shares(
                    rows, known, acts.find_earliest(self._everyone, cutoff) >= cutoff - horizon
                )[1],
            },
            "position": {
                **{name: np.log1p(measures[name]) for name in ("in_degree", "out_degree", "core")},
                **{
                    name: np.log1p(measures[name] * known.sum())
                    for name in ("pagerank", "hub", "authority", "betweenness")
                },
                **{name: measures[name] for name in ("clustering", "reciprocity")},
                "harmonic_closeness": measures["harmonic"] / max(measures["harmonic"].max(), 1e-12),
                "participation": compute_participation(rows, labels),
                "mean_closeness_of_ties": safe_divide(
                    circles.sum_rows(compute_social_closeness(self.network)), circles.degrees()
                ),
            },
            "community": {
                "community_size": np.log(size),
                "community_activity_per_member": np.log1p(np.bincount(labels, recent)[labels] / size),
            },
        }
        return {theme: {name: values[users] for name, values in features.items()} for theme, features in themes.items()}


def diffuse_influence(
    rows: Adjacency, active: Ints, churned: Ints, engagement: Floats, steps: int = _STEPS
) -> tuple[Floats, Floats]:
    """Positive and negative influence, in our reading. Their total never changes.

    Each step, a user passes a share of both to neighbours by tie strength. Of the negative influence that arrives, the
    share `engagement` turns positive; of the positive, the share 1 - `engagement` turns negative.
    """
    strengths = rows.strengths()
    given = np.where(strengths > 0, SPREAD, 0)
    positive, negative = active.astype(np.float64), churned.astype(np.float64)
    for _ in range(steps):
        arriving = sum_over_neighbours(rows, (positive + negative) * given / np.maximum(strengths, 1e-300))
        positive, negative = (
            positive * (1 - given) + arriving * engagement,
            negative * (1 - given) + arriving * (1 - engagement),
        )
    return positive, negative
