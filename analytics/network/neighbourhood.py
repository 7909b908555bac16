"""Neighbourhood churn: how many of the people around each user have gone silent."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.network.kernels.two_hops import count_two_hop_neighbours


class NeighbourShares(NamedTuple):
    """The result of `compute_neighbour_shares`, with one value for each node.

    Attributes:
        known_count: The number of neighbours that are known.
        share: The share of those that are flagged, or NaN if there are none.
        weighted_share: The same share, with each neighbour weighted by its edge.
    """

    known_count: Floats
    share: Floats
    weighted_share: Floats


def label_churned(last_active: pl.Series, silent_since: datetime) -> pl.Series:
    """Return whether each user has churned, or null for a user who never acted.

    Args:
        last_active: When each user last acted.
        silent_since: A user who has not acted at or after this time has churned.
    """
    return (last_active < silent_since).alias("churned")


def compute_neighbour_shares(adjacency: Adjacency, known: Ints, flagged: Ints) -> NeighbourShares:
    """Compute the share of each node's known neighbours that are flagged.

    Args:
        adjacency: A weighted graph.
        known: Whether each node is counted at all.
        flagged: Whether each node has the property of interest.
    """
    is_known = known[adjacency.neighbours]
    is_flagged = (known & flagged)[adjacency.neighbours]
    known_count = adjacency.sum_rows(is_known)
    known_weight = adjacency.sum_rows(is_known * adjacency.weights)
    return NeighbourShares(
        known_count=known_count,
        share=safe_divide(adjacency.sum_rows(is_flagged), known_count),
        weighted_share=safe_divide(adjacency.sum_rows(is_flagged * adjacency.weights), known_weight),
    )


def compute_neighbourhood_churn(adjacency: Adjacency, status: pl.Series, communities: Ints) -> dict[str, Floats]:
    """Compute the share who have churned among each user's neighbours, users at two hops, and community.

        share = those who have churned / those who have a status

    The user is not counted in their own community. The idea is from the survey "Predicting engagement in online social
    networks: Challenges and opportunities".

    Args:
        adjacency: The weighted undirected graph of users.
        status: The result of `label_churned`.
        communities: Each user's community.

    Returns:
        An array for each column name. A share is NaN if nobody in the group has a status.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> star = Graph(4, [0, 0, 0], [1, 2, 3]).undirected
        >>> status = pl.Series([False, True, False, None])
        >>> compute_neighbourhood_churn(star, status, np.zeros(4, int))["neighbour_churn_share"].tolist()
        [0.5, 0.0, 0.0, 0.0]
    """
    known = status.is_not_null().to_numpy()
    churned = status.fill_null(False).to_numpy()
    neighbours = compute_neighbour_shares(adjacency, known, churned)
    two_hop_known, two_hop_churned = count_two_hop_neighbours(adjacency, known, churned)
    community_known = _count_others_in_community(communities, known)
    community_churned = _count_others_in_community(communities, churned)
    return {
        "neighbours_known": neighbours.known_count,
        "neighbour_churn_share": neighbours.share,
        "weighted_churn_share": neighbours.weighted_share,
        "two_hop_churn_share": safe_divide(two_hop_churned, two_hop_known),
        "community_churn_share": safe_divide(community_churned, community_known),
    }


def _count_others_in_community(communities: Ints, flagged: Ints) -> Floats:
    return np.bincount(communities, flagged)[communities] - flagged
