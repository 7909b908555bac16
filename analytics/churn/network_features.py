"""Churn features of a user's place in the network as it stood at a cutoff."""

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

NO_COMMUNITY = -1
# Interactions from more horizons ago than this make no tie.
_TIE_LIFETIME = 4
# Many cutoffs are measured, and a model needs no exact centrality.
_PIVOTS = 64
# A user "left lately" if they have been silent for between these numbers of horizons.
_MIN_RECENT_SILENCE = 0.75
_MAX_RECENT_SILENCE = 2.5
# The share of a user's influence that moves to their neighbours in each step of diffusion.
_SPREAD_FACTOR = 0.5
_DIFFUSION_STEPS = 3
# A user with this many active days in the horizon has an engagement of a half.
_HALF_ENGAGED_DAYS = 3


class NetworkAtCutoff:
    """The network of the interactions in the last few horizons before a cutoff, and of the follows before it.

    Attributes:
        history: What every user did and received.
        cutoff: The time in milliseconds.
        seed: The seed for finding communities and sampling centralities.
        network: The ties between users.
    """

    def __init__(self, history: History, cutoff: int, seed: int) -> None:
        self.history = history
        self.cutoff = cutoff
        self.seed = seed
        interactions = history.slice_interactions(cutoff - _TIE_LIFETIME * history.horizon, cutoff)
        # This also drops follows without a time, which may have come after the cutoff.
        follows = history.activity.follows.filter(pl.col("at").dt.epoch("ms") < cutoff)
        self.network = Network(history.activity.user_count, interactions, follows)
        self._adjacency = self.network.graph.undirected
        self._everyone = np.arange(history.activity.user_count)

    @cached_property
    def communities(self) -> Ints:
        """Each user's community, by the Louvain method."""
        return detect_communities(self._adjacency, "louvain", seed=self.seed, thorough=False).labels

    def find_main_communities(self, start: int) -> Ints:
        """Return the community that got over half of each user's interactions in one horizon, or `NO_COMMUNITY`.

        Args:
            start: The start of that horizon, in milliseconds.
        """
        interactions = self.history.slice_interactions(start, start + self.history.horizon)
        counts = (
            interactions.select("source", community=self.communities[interactions["target"].to_numpy()])
            .group_by("source", "community")
            .len()
        )
        majorities = counts.filter(2 * pl.col("len") > pl.col("len").sum().over("source"))
        main_communities = np.full(len(self._everyone), NO_COMMUNITY)
        main_communities[majorities["source"].to_numpy()] = majorities["community"].to_numpy()
        return main_communities

    def loyalty(self, start: int) -> tuple[Ints, Ints]:
        """Find the users who kept their main community from one horizon to the next.

        Args:
            start: The start of the first horizon, in milliseconds.

        Returns:
            For each user, whether they had a main community in the first, and whether they had the same in the second.
        """
        before = self.find_main_communities(start)
        after = self.find_main_communities(start + self.history.horizon)
        had_community = before != NO_COMMUNITY
        return had_community, had_community & (before == after)

    def features(self, users: Ints) -> FeaturesByTheme:
        """Compute the features of users' neighbours, position and community.

        Args:
            users: The numbers of the users to describe.

        Returns:
            For each feature, a value for each of `users`, with NaN where it is unknown.
        """
        acts = self.history.acts
        recent_actions = acts.count(self._everyone, self.cutoff - self.history.horizon, self.cutoff)
        has_acted = acts.count(self._everyone, MIN_TIME, self.cutoff) > 0
        themes = {
            "neighbours": self._measure_neighbours(recent_actions, has_acted),
            "position": self._measure_position(int(has_acted.sum())),
            "community": self._measure_community(recent_actions),
        }
        return {theme: {name: values[users] for name, values in features.items()} for theme, features in themes.items()}

    def _measure_neighbours(self, recent_actions: Ints, has_acted: Ints) -> dict[str, Floats]:
        adjacency = self._adjacency
        history = self.history
        horizon_start = self.cutoff - history.horizon
        is_active = recent_actions > 0
        churned = has_acted & ~is_active
        # A user who never acted has neither stayed nor left, so their status is null.
        status = pl.select(pl.when(pl.Series(has_acted)).then(pl.Series(churned))).to_series()
        features = compute_neighbourhood_churn(adjacency, status, self.communities)
        features["neighbours_known"] = np.log1p(features["neighbours_known"])

        horizons_silent = (self.cutoff - history.acts.find_latest(self._everyone, self.cutoff)) / history.horizon
        seen_lately = has_acted & (horizons_silent < _MAX_RECENT_SILENCE)
        fell_silent = horizons_silent > _MIN_RECENT_SILENCE
        active_days = history.days.count(self._everyone, horizon_start, self.cutoff)
        engagement = active_days / (active_days + _HALF_ENGAGED_DAYS)
        positive, negative = diffuse_influence(adjacency, is_active, churned, engagement)
        had_community, is_loyal = self.loyalty(self.cutoff - 2 * history.horizon)
        is_newcomer = history.acts.find_earliest(self._everyone, self.cutoff) >= horizon_start
        return features | {
            "neighbours_who_left_lately": self._measure_share_of_neighbours(fell_silent, among=seen_lately),
            "active_neighbours": np.log1p(adjacency.sum_rows(is_active[adjacency.neighbours])),
            "neighbours_active_days": safe_divide(
                sum_over_neighbours(adjacency, np.log1p(active_days)), sum_over_neighbours(adjacency, has_acted)
            ),
            "positive_influence": np.log1p(positive),
            "negative_influence": np.log1p(negative),
            "share_of_loyal_neighbours": self._measure_share_of_neighbours(is_loyal, among=had_community),
            "share_of_newcomers_among_neighbours": self._measure_share_of_neighbours(is_newcomer, among=has_acted),
        }

    def _measure_share_of_neighbours(self, flagged: Ints, among: Ints) -> Floats:
        """Return the share that is flagged of each user's neighbours, counting only those that `among` marks."""
        _, share, _ = compute_neighbour_shares(self._adjacency, among, flagged)
        return share

    def _measure_position(self, known_users: int) -> dict[str, Floats]:
        network = self.network
        measures, _ = compute_centralities(network.graph, network.overlap, _PIVOTS, self.seed, exact_up_to=0)
        ties = network.neighbourhoods
        return {
            **{name: np.log1p(measures[name]) for name in ("in_degree", "out_degree", "core")},
            # These shrink as the network grows, so they are scaled to be comparable between cutoffs.
            **{
                name: np.log1p(measures[name] * known_users) for name in ("pagerank", "hub", "authority", "betweenness")
            },
            "clustering": measures["clustering"],
            "reciprocity": measures["reciprocity"],
            "harmonic_closeness": measures["harmonic"] / max(measures["harmonic"].max(), 1e-12),
            "participation": compute_participation(self._adjacency, self.communities),
            "mean_closeness_of_ties": safe_divide(ties.sum_rows(compute_social_closeness(network)), ties.degrees()),
        }

    def _measure_community(self, recent_actions: Ints) -> dict[str, Floats]:
        communities = self.communities
        members = np.bincount(communities)[communities]
        actions = np.bincount(communities, weights=recent_actions)[communities]
        return {"community_size": np.log(members), "community_activity_per_member": np.log1p(actions / members)}


def diffuse_influence(
    adjacency: Adjacency, active: Ints, churned: Ints, engagement: Floats, steps: int = _DIFFUSION_STEPS
) -> tuple[Floats, Floats]:
    """Spread positive influence from active users, and negative influence from churned ones.

    In each step a user passes half of both kinds to their neighbours, in proportion to tie strength. Of all that
    arrives at a user, the share `engagement` becomes positive and the rest negative, so the total never changes.
    This is our reading of the diffusion model of Kawale et al. (2009), as the survey "Predicting engagement in online
    social networks: Challenges and opportunities" describes it.

    Args:
        adjacency: The undirected, weighted ties.
        active: Whether each user starts with one unit of positive influence.
        churned: Whether each user starts with one unit of negative influence.
        engagement: For each user, a number from 0 to 1.
        steps: The number of steps.

    Returns:
        Each user's positive influence, and each user's negative influence.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> pair = Graph(2, [0], [1], [1.0]).undirected
        >>> active = np.array([True, False])
        >>> positive, negative = diffuse_influence(pair, active, ~active, np.array([0.5, 0.0]), steps=1)
        >>> positive.tolist(), negative.tolist()
        ([0.75, 0.0], [0.25, 1.0])
    """
    strengths = adjacency.strengths()
    # A user without ties keeps all of their influence.
    share_passed = np.where(strengths > 0, _SPREAD_FACTOR, 0)
    positive = active.astype(np.float64)
    negative = churned.astype(np.float64)
    for _ in range(steps):
        passed_per_weight = (positive + negative) * share_passed / np.maximum(strengths, 1e-300)
        arriving = sum_over_neighbours(adjacency, passed_per_weight)
        positive = positive * (1 - share_passed) + arriving * engagement
        negative = negative * (1 - share_passed) + arriving * (1 - engagement)
    return positive, negative
