"""Ranking petitions for each user, one user at a time, so that users by petitions is never in memory."""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.petitions.signals import (
    COMMON_FEATURES,
    PERSONAL_FEATURES,
    Signals,
    State,
    fill_personal_features,
)

# A score this far below the highest adds next to nothing to the sum of exp(score), and is skipped.
_NEGLIGIBLE_SCORE_GAP = 12
_MIN_CONTRIBUTION = 0.3
_CONTACT_REASONS = ("contacts_shared", "contacts_signed")
_REASONS = ("preference", "shared_together", "came_next", "similar_text", *_CONTACT_REASONS)
_ABOVE_ALL_OTHERS = 1000


class Ranked(NamedTuple):
    """Each user's top petitions, best first.

    Attributes:
        petitions: Users by ranks: the petition's index in the pool; -1 where there are too few.
        scores: Users by ranks: the petition's score.
        personal: Users by ranks by `PERSONAL_FEATURES`.
        log_totals: For each user, the log of the sum of exp(score) over the petitions that are open and new to them.
    """

    petitions: Ints
    scores: Floats
    personal: Floats
    log_totals: Floats


def rank_petitions(
    signals: Signals,
    contacts: Adjacency,
    weights: Floats,
    common: Floats,
    listed: Ints,
    users: Ints,
    time: int,
    top: int,
) -> Ranked:
    """Find each user's highest-scoring petitions among those that they have not shared or signed.

    A petition's score is its common score plus the weighted sum of its personal features.

    Args:
        signals: The features, advanced to `time`.
        contacts: Each user's closest contacts, weighted by closeness.
        weights: The weights of the common features, then of the personal ones.
        common: Each petition's score from the common features; minus infinity if it isn't open.
        listed: Whether each petition may be ranked. The others count only in `log_totals`.
        users: The numbers of the users to rank for.
        time: The time of the recommendation, in milliseconds.
        top: How many petitions to keep for each user.
    """
    ranked = Ranked(
        petitions=np.full((len(users), top), -1),
        scores=np.full((len(users), top), -np.inf),
        personal=np.zeros((len(users), top, len(PERSONAL_FEATURES)), np.float32),
        log_totals=np.zeros(len(users)),
    )
    personal_weights = weights[len(COMMON_FEATURES) :].astype(np.float32)

    def rank_batch(span: tuple[int, int]) -> None:
        rows = slice(*span)
        batch = Ranked(*(array[rows] for array in ranked))
        _fill_rankings(
            signals.state,
            contacts,
            signals.pool.issues,
            signals.pool.similarity,
            signals.own_weight,
            personal_weights,
            common.astype(np.float32),
            listed,
            users[rows].astype(np.int64),
            time,
            batch,
        )

    run_on_threads(rank_batch, split_range(len(users)))
    return ranked


@kernel
def _fill_rankings(
    state: State,
    contacts: Adjacency,
    issues: Ints,
    similarity: Floats,
    own_weight: float,
    personal_weights: Floats,
    common_scores: Floats,
    listed: Ints,
    users: Ints,
    time: int,
    ranked: Ranked,
) -> None:
    """Write a row of `ranked` for each of the users."""
    features = np.empty((len(personal_weights), len(issues)), np.float32)
    top = ranked.petitions.shape[1]
    for row, user in enumerate(users):
        fill_personal_features(state, contacts, issues, similarity, own_weight, user, time, features)
        scores = common_scores.copy()
        for feature in range(len(personal_weights)):
            for petition in range(len(issues)):
                scores[petition] += personal_weights[feature] * features[feature, petition]
        scores[state.adopted[state.starts[user] : state.ends[user]]] = -np.inf

        top_petitions = ranked.petitions[row]
        top_scores = ranked.scores[row]
        highest = scores.max()
        total = 0.0
        for petition, score in enumerate(scores):
            if score > highest - _NEGLIGIBLE_SCORE_GAP:
                total += np.exp(score - highest)
            if score > top_scores[top - 1] and listed[petition]:
                # An insertion sort, in which the lowest of the top scores drops out.
                rank = top - 1
                while rank and top_scores[rank - 1] < score:
                    top_petitions[rank] = top_petitions[rank - 1]
                    top_scores[rank] = top_scores[rank - 1]
                    rank -= 1
                top_petitions[rank] = petition
                top_scores[rank] = score
        ranked.log_totals[row] = highest + np.log(total)
        for rank in range(top):
            ranked.personal[row, rank] = features[:, top_petitions[rank]]


def find_main_reasons(personal: Floats, weights: Floats) -> pl.DataFrame:
    """Find the personal feature that adds most to each recommendation's score.

    Args:
        personal: Recommendations by `PERSONAL_FEATURES`.
        weights: The weights of the common features, then of the personal ones.

    Returns:
        `reason`, the feature's name or null if none adds enough, and `contacts`, the count behind a reason of contacts.
    """
    columns = [PERSONAL_FEATURES.index(name) for name in _REASONS]
    personal_weights = weights[len(COMMON_FEATURES) :]
    values = personal[:, columns]
    contributions = values * personal_weights[columns]
    # Contacts are the most telling reason whenever there are any.
    for name in _CONTACT_REASONS:
        reason = _REASONS.index(name)
        has_contacts = (values[:, reason] > 0) & (personal_weights[columns[reason]] > 0)
        contributions[:, reason] = np.where(has_contacts, _ABOVE_ALL_OTHERS + values[:, reason], 0)
    main = contributions.argmax(axis=1)
    threshold = _MIN_CONTRIBUTION * min(personal_weights[PERSONAL_FEATURES.index("preference")], 1)
    adds_enough = pl.Series(contributions.max(axis=1) > threshold)
    return pl.select(
        reason=pl.when(adds_enough).then(pl.Series(_REASONS).gather(main)),
        contacts=pl.Series(values[np.arange(len(main)), main].astype(np.int64)),
    )
