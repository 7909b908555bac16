"""Each user's best petitions, one user at a time, so that users by petitions is never in memory."""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.petitions.signals import COMMON, PERSONAL, Signals, State, describe

_NUMBERS = "one two three four five six seven eight nine".split()
_WORTH_SAYING = 0.3
_PHRASES = {
    "preference": "its issue is one that they or their contacts post about",
    "shared together": "people who took up the same petitions took up this one",
    "came next": "people often take it up after their latest one",
    "similar text": "it is like one that they shared or signed",
}


class Ranked(NamedTuple):
    petitions: Ints  # users by places; -1 where there are too few
    scores: Floats
    personal: Floats  # users by places by `PERSONAL`
    log_totals: Floats  # for each user, the log of the sum of exp(score) over all that are open and new to them


def rank(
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
        np.zeros((len(users), top, len(PERSONAL)), np.float32),
        np.zeros(len(users)),
    )
    pool, personal = signals.pool, weights[len(COMMON) :].astype(np.float32)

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
        describe(state, contacts, issues, similarity, own_weight, user, time, found)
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


def reasons(personal: Floats, weights: Floats, otherwise: pl.Series) -> pl.Series:
    """The personal signal that adds most to each score, in words."""
    spoken = [PERSONAL.index(name) for name in (*_PHRASES, "contacts shared", "contacts signed")]
    amounts = personal[:, spoken] * weights[len(COMMON) :][spoken]
    # Contacts are the most telling reason whenever there are any.
    amounts[:, -2:] = np.where(personal[:, spoken[-2:]] > 0, 1000 + personal[:, spoken[-2:]], 0) * (
        weights[len(COMMON) :][spoken[-2:]] > 0
    )
    main = amounts.argmax(axis=1)
    count = personal[np.arange(len(main)), np.array(spoken)[main]].astype(int).clip(1, len(_NUMBERS))
    phrases = [phrase for phrase in _PHRASES.values() for _ in _NUMBERS]
    phrases += [
        f"{number} close contact{'s' * (number != 'one')} {verb} it"
        for verb in ("shared", "signed")
        for number in _NUMBERS
    ]
    said = pl.Series(phrases).gather(main * len(_NUMBERS) + count - 1)
    return said.zip_with(pl.Series(amounts.max(axis=1) > _WORTH_SAYING * min(weights[len(COMMON)], 1)), otherwise)
