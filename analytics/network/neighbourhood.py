"""Neighbourhood churn: how many of the people around each user have gone silent."""

from datetime import datetime

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.network.kernels.two_hops import count_two_hop_neighbours


def label_churned(last_active: pl.Series, silent_since: datetime) -> pl.Series:
    """True for one who acted only before the time; null for one who never acted."""
    return (last_active < silent_since).alias("churned")


def compute_neighbour_shares(rows: Adjacency, known: Ints, flagged: Ints) -> tuple[Floats, Floats, Floats]:
    """How many neighbours are known; the share of those that are flagged; and that share by weight."""
    counted, marked = known[rows.neighbours], (known & flagged)[rows.neighbours]
    count = rows.sum_rows(counted)
    return (
        count,
        safe_divide(rows.sum_rows(marked), count),
        safe_divide(rows.sum_rows(marked * rows.weights), rows.sum_rows(counted * rows.weights)),
    )


def compute_neighbourhood_churn(rows: Adjacency, status: pl.Series, communities: Ints) -> dict[str, Floats]:
    known, churned = status.is_not_null().to_numpy(), status.fill_null(False).to_numpy()
    count, share, weighted = compute_neighbour_shares(rows, known, churned)
    far_known, far_churned = count_two_hop_neighbours(rows, known, churned)
    fellows_known, fellows_churned = (
        np.bincount(communities, flags)[communities] - flags for flags in (known, churned)
    )
    return {
        "neighbours_known": count,
        "neighbour_churn_share": share,
        "weighted_churn_share": weighted,
        "two_hop_churn_share": safe_divide(far_churned, far_known),
        "community_churn_share": safe_divide(fellows_churned, fellows_known),
    }
