"""Each user's best petitions, one user at a time, so that users by petitions is never in memory."""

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
    compute_personal_features,
)

_LEAST_CONTRIBUTION = 0.3
_CONTACT_REASONS = ("contacts_shared", "contacts_signed")
_REASONS = ("preference", "shared_together", "came_next", "similar_text", *_CONTACT_REASONS)
_ABOVE_ALL_OTHERS = 1000


class Ranked(NamedTuple):
    petitions: Ints  # users by places; -1 where there are too few
    scores: Floats
    personal: Floats  # users by places by `PERSONAL`
    log_totals: Floats  # for each user, the log of the sum of exp(score) over all that are open and new to them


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
    """`common` is each petition's score before anything personal, and minus infinity if it isn't open.

    Only those `listed` get a place.
    """
    ranked = Ranked(
        np.full((len(users), top), -1),
        np.full((len(users), top), -np.inf),
        np.zeros((len(users), top, len(PERSONAL_FEATURES)), np.float32),
        np.zeros(len(users)),
    )
    pool, personal = signals.pool, weights[len(COMMON_FEATURES) :].astype(np.float32)

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        own = Ranked(*(array[part] for array in ranked))
        _rank(
            signals.state,
            contacts,
            pool.issues,
            pool.similarity,
            signals.own_weight,
            personal,
            common.astype(np.float32),
            listed,
            users[part].astype(np.int64),
            time,
            own,
        )

    run_on_threads(fill, split_range(len(users)))
    return ranked


@kernel
def _rank(
    state: State,
    contacts: Adjacency,
    issues: Ints,
    similarity: Floats,
    own_weight: float,
    weights: Floats,
    common: Floats,
    listed: Ints,
    users: Ints,
    time: int,
    ranked: Ranked,
) -> None:
    found, top = np.empty((len(weights), len(issues)), np.float32), ranked.petitions.shape[1]
    for row, user in enumerate(users):
        compute_personal_features(state, contacts, issues, similarity, own_weight, user, time, found)
        scores = common.copy()
        for feature in range(len(weights)):
            for petition in range(len(issues)):
                scores[petition] += weights[feature] * found[feature, petition]
        scores[state.taken[state.starts[user] : state.ends[user]]] = -np.inf
        best, best_scores, highest, total = ranked.petitions[row], ranked.scores[row], scores.max(), 0.0
        for petition, score in enumerate(scores):
            if score > highest - 12:
                total += np.exp(score - highest)
            if score > best_scores[top - 1] and listed[petition]:
                place = top - 1
                while place and best_scores[place - 1] < score:
                    best[place], best_scores[place] = best[place - 1], best_scores[place - 1]
                    place -= 1
                best[place], best_scores[place] = petition, score
        ranked.log_totals[row] = highest + np.log(total)
        for place in range(top):
            ranked.personal[row, place] = found[:, best[place]]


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
        place = _REASONS.index(name)
        counts_for_it = (values[:, place] > 0) & (personal_weights[columns[place]] > 0)
        contributions[:, place] = np.where(counts_for_it, _ABOVE_ALL_OTHERS + values[:, place], 0)
    main = contributions.argmax(axis=1)
    threshold = _LEAST_CONTRIBUTION * min(personal_weights[PERSONAL_FEATURES.index("preference")], 1)
    adds_enough = pl.Series(contributions.max(axis=1) > threshold)
    return pl.select(
        reason=pl.when(adds_enough).then(pl.Series(_REASONS).gather(main)),
        contacts=pl.Series(values[np.arange(len(main)), main].astype(np.int64)),
    )
