"""What would have been recommended just before each user's next petition, and the weights that do best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import logsumexp, softmax

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.petitions.signals import COMMON_FEATURES, PERSONAL_FEATURES, Signals
from groundswell.analytics.timeline import UNKNOWN_TIME

FEATURES = COMMON_FEATURES + PERSONAL_FEATURES
# What is assumed until the data says otherwise.
PRIOR = np.array(
    [
        {
            "trend": 0.9,
            "success": 0.3,
            "preference": 0.5,
            "contacts_shared": 0.7,
            "contacts_signed": 0.7,
            "similar_text": 0.5,
        }.get(name, 0.0)
        for name in FEATURES
    ]
)
BLOCKS = 5
_MOST_CELLS = 3_000_000
_MOST_TESTS = 4000
_PRIOR_STRENGTH = 1.0


@dataclass(frozen=True)
class Choices:
    """Moments at which a user took up a new petition, in order of time."""

    times: Ints
    chosen: Ints
    is_test: Ints
    features: Floats  # choices by petitions by `NAMES`
    available: Ints  # choices by petitions

    def blocks(self) -> list[Ints]:
        return [block for block in np.array_split(np.arange(len(self.times)), BLOCKS) if len(block)]


def replay_choices(signals: Signals, contacts_at: Callable[[int], Adjacency], lag: int, seed: int) -> Choices:
    """Each user's last new petition is a test, unless it is their first; a sample of the others is for learning."""
    events, pool = signals.events, signals.pool
    firsts = pl.DataFrame({"time": events.times, "user": events.users, "petition": events.petitions}).filter(
        pl.col("petition") >= 0
    )
    firsts = firsts.unique(["user", "petition"], keep="first", maintain_order=True).with_columns(
        place=pl.int_range(pl.len()).over("user")
    )
    firsts = firsts.with_columns(
        is_test=(pl.col("place") > 0) & (pl.col("place") == pl.col("place").max().over("user"))
    ).filter(pl.col("time") != UNKNOWN_TIME)
    room = min(_MOST_TESTS, _MOST_CELLS // len(pool.issues) // 2)
    kinds = (
        (pl.col("is_test"), room),
        (~pl.col("is_test") & (pl.col("place") > 0), room // 2),
        (pl.col("place") == 0, room // 4),
    )
    parts = [(part := firsts.filter(kind)).sample(min(most, part.height), seed=seed) for kind, most in kinds]
    moments = pl.concat(parts).sort("time", "user", "petition")
    times, users, chosen = (moments[name].to_numpy() for name in ("time", "user", "petition"))
    choices = Choices(
        times,
        chosen,
        moments["is_test"].to_numpy(),
        np.zeros((len(times), len(pool.issues), len(FEATURES)), np.float32),
        np.zeros((len(times), len(pool.issues)), bool),
    )
    own = firsts.group_by("user").agg("petition", "time")
    earlier = {
        user: (np.array(petitions), np.array(at))
        for user, petitions, at in own.filter(pl.col("user").is_in(users)).iter_rows()
    }
    for block in choices.blocks():
        contacts = contacts_at(int(times[block[0]]) - lag)
        for choice, time in zip(block, times[block].tolist(), strict=True):
            signals.advance(time - lag)
            personal, taken = signals.personal(int(users[choice]), time - lag, contacts)
            choices.features[choice] = np.c_[signals.common(time - lag), personal.T]
            choices.available[choice] = (pool.opened <= time) & (time < pool.closes)
            petitions, at = earlier[int(users[choice])]
            choices.available[choice, np.r_[taken, petitions[at < time]]] = False
    return choices


def learn_weights(choices: Choices, rows: Ints) -> Floats:
    """The conditional logit that makes the chosen petitions likeliest, by Newton's method."""
    rows = rows[choices.available[rows, choices.chosen[rows]]]
    features, chosen, weights = choices.features[rows], (np.arange(len(rows)), choices.chosen[rows]), PRIOR.copy()
    closed, flat = np.where(choices.available[rows], 0, -np.inf).astype(np.float32), features.reshape(-1, len(FEATURES))

    def logits(candidate: Floats) -> Floats:
        return (flat @ candidate.astype(np.float32)).reshape(closed.shape) + closed

    def loss(candidate: Floats) -> float:
        each = logits(candidate)
        return (logsumexp(each, axis=1) - each[chosen]).sum(dtype=np.float64) + _PRIOR_STRENGTH * np.square(
            candidate - PRIOR
        ).sum() / 2

    best = loss(weights) if len(rows) else 0.0
    for _ in range(12 if len(rows) else 0):
        chance = softmax(logits(weights), axis=1)
        expected = np.matmul(chance[:, None, :], features)[:, 0]
        likely = np.nonzero(chance > 1e-4)
        spread = ((features[likely] - expected[likely[0]]) * np.sqrt(chance[likely])[:, None]).astype(np.float64)
        gradient = (features[chosen] - expected).sum(axis=0, dtype=np.float64) - _PRIOR_STRENGTH * (weights - PRIOR)
        step = np.linalg.solve(spread.T @ spread + _PRIOR_STRENGTH * np.eye(len(FEATURES)), gradient)
        tried = next(
            (
                (value, weights + step * size)
                for size in (1, 0.5, 0.2, 0.05)
                if (value := loss(weights + step * size)) < best - 0.05
            ),
            None,
        )
        if tried is None:
            break
        best, weights = tried
    return weights


def score_with_earlier_weights(choices: Choices) -> Floats:
    """Each block of time is scored with weights learned from the blocks before it."""
    return np.concatenate(
        [
            choices.features[block] @ learn_weights(choices, np.flatnonzero(choices.times < choices.times[block[0]]))
            for block in choices.blocks()
        ]
    )


def compute_hits(choices: Choices, scores: Floats, top: int) -> Floats:
    """For each test, the chance that the chosen petition is in the top, with ties broken at random."""
    tests = np.flatnonzero(choices.is_test)
    own, available = scores[tests, choices.chosen[tests]][:, None], choices.available[tests]
    above, level = ((scores[tests] > own) & available).sum(axis=1), ((scores[tests] == own) & available).sum(axis=1)
    return np.clip((top - above) / np.maximum(level, 1), 0, 1) * available[np.arange(len(tests)), choices.chosen[tests]]
