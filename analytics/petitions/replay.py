"""The recommender's backtest: the features just before users adopted a petition, and the weights learned from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import THREADS, Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.petitions.signals import COMMON_FEATURES, PERSONAL_FEATURES, Actions, Signals
from groundswell.analytics.timeline import UNKNOWN_TIME
from groundswell.graph.parallel import map_on_threads

FEATURES = COMMON_FEATURES + PERSONAL_FEATURES

# The weights to use when there is no data, and towards which learned weights are shrunk. The rest are zero.
_NONZERO_PRIOR_WEIGHTS = {
    "trend": 0.9,
    "success": 0.3,
    "preference": 0.5,
    "contacts_shared": 0.7,
    "contacts_signed": 0.7,
    "similar_text": 0.5,
}
_PRIOR_WEIGHTS = np.array([_NONZERO_PRIOR_WEIGHTS.get(name, 0.0) for name in FEATURES])
_PRIOR_STRENGTH = 1.0

_TIME_BLOCKS = 5
_MAX_TESTS = 4000
# The most pairs of choice and petition whose features are held in memory.
_MAX_PAIRS = 3_000_000

_MAX_NEWTON_STEPS = 12
_STEP_SIZES = (1, 0.5, 0.2, 0.05)
_MIN_LOSS_DECREASE = 0.05
# Petitions that are less likely than this are left out of the Hessian, for speed.
_MIN_PROBABILITY = 1e-4


@dataclass(frozen=True)
class Choices:
    """Moments at which a user adopted a new petition, in order of time.

    Attributes:
        times: When each choice was made, in milliseconds.
        chosen: The petition that was adopted.
        is_test: Whether each choice counts in the hit rates.
        features: Choices by petitions by `FEATURES`.
        available: Choices by petitions: whether the petition was open and new to the user.
    """

    times: Ints
    chosen: Ints
    is_test: Ints
    features: Floats
    available: Ints

    def split_into_blocks(self) -> list[Ints]:
        """Split the choices' indexes into consecutive blocks of about equal size, none of them empty."""
        return [block for block in np.array_split(np.arange(len(self.times)), _TIME_BLOCKS) if len(block)]


def replay_choices(signals: Signals, contacts_at: Callable[[int], Adjacency], lag: int, seed: int) -> Choices:
    """Replay the actions, and record every petition's features just before a sample of adoptions.

    Each user's last new petition can be a test, unless it is also their first. The others are for training only.

    Args:
        signals: Features that have not been advanced yet. The replay advances them.
        contacts_at: Gives each user's closest contacts as of a time. It is called once for each block of choices.
        lag: How many milliseconds before each choice the recommender's knowledge stops.
        seed: The seed of the sample.
    """
    pool = signals.pool
    petition_count = len(pool.issues)
    adoptions = _list_adoptions(signals.actions)
    sample = _sample_adoptions(adoptions, petition_count, seed)
    users = sample["user"].to_numpy()
    choices = Choices(
        times=sample["time"].to_numpy(),
        chosen=sample["petition"].to_numpy(),
        is_test=sample["is_test"].to_numpy(),
        features=np.zeros((sample.height, petition_count, len(FEATURES)), np.float32),
        available=np.zeros((sample.height, petition_count), bool),
    )
    histories = _group_by_user(adoptions, users)
    for block in choices.split_into_blocks():
        contacts = contacts_at(int(choices.times[block[0]]) - lag)
        for choice, time in zip(block, choices.times[block].tolist(), strict=True):
            user = int(users[choice])
            cutoff = time - lag
            signals.advance(cutoff)
            personal = signals.compute_personal(user, cutoff, contacts)
            choices.features[choice] = np.c_[signals.common(cutoff), personal.T]

            # A petition that the user adopted during the lag is unknown to `signals`, but is no longer new to them.
            petitions, adopted_at = histories[user]
            already_adopted = np.r_[signals.list_adopted(user), petitions[adopted_at < time]]
            choices.available[choice] = (pool.opened <= time) & (time < pool.closes)
            choices.available[choice, already_adopted] = False
    return choices


def _list_adoptions(actions: Actions) -> pl.DataFrame:
    """List each `user`'s first `time` with each `petition`, its `position` in their history, and if it `is_test`."""
    position = pl.col("position")
    return (
        pl.DataFrame({"time": actions.times, "user": actions.users, "petition": actions.petitions})
        .filter(pl.col("petition") >= 0)
        .unique(["user", "petition"], keep="first", maintain_order=True)
        .with_columns(position=pl.int_range(pl.len()).over("user"))
        .with_columns(is_test=(position > 0) & (position == position.max().over("user")))
        .filter(pl.col("time") != UNKNOWN_TIME)
    )


def _sample_adoptions(adoptions: pl.DataFrame, petition_count: int, seed: int) -> pl.DataFrame:
    """Sample users' last, middle and first adoptions, each up to a limit of its own, in order of time."""
    max_tests = min(_MAX_TESTS, _MAX_PAIRS // petition_count // 2)
    is_last = pl.col("is_test")
    is_middle = ~is_last & (pl.col("position") > 0)
    is_first = pl.col("position") == 0
    samples = []
    for condition, limit in ((is_last, max_tests), (is_middle, max_tests // 2), (is_first, max_tests // 4)):
        stratum = adoptions.filter(condition)
        samples.append(stratum.sample(min(limit, stratum.height), seed=seed))
    return pl.concat(samples).sort("time", "user", "petition")


def _group_by_user(adoptions: pl.DataFrame, users: Ints) -> dict[int, tuple[Ints, Ints]]:
    """Return the petitions that each of the users adopted, and when."""
    histories = adoptions.group_by("user").agg("petition", "time").filter(pl.col("user").is_in(users))
    return {user: (np.array(petitions), np.array(times)) for user, petitions, times in histories.iter_rows()}


def learn_weights(choices: Choices, rows: Ints) -> Floats:
    """Fit a conditional logit to the choices by Newton's method, with an L2 penalty towards the prior weights.

    The probability of choosing petition i is exp(w . x_i) over the sum of exp(w . x_j) for all available petitions j.

    Args:
        choices: The replayed choices.
        rows: The indexes of those to train on. A choice of a petition that was not available is left out.

    Returns:
        A weight for each of `FEATURES`; the prior weights if there is nothing to train on.
    """
    train_rows = rows[choices.available[rows, choices.chosen[rows]]]
    weights = _PRIOR_WEIGHTS.copy()
    if len(train_rows) == 0:
        return weights
    fit = _evaluate(choices, train_rows, weights)
    for _ in range(_MAX_NEWTON_STEPS):
        if fit.expected_decrease < _MIN_LOSS_DECREASE:
            break
        for step_size in _STEP_SIZES:
            trial_weights = weights + fit.step * step_size
            trial = _evaluate(choices, train_rows, trial_weights)
            if trial.loss < fit.loss - _MIN_LOSS_DECREASE:
                break
        else:
            # No size of step helps, so the fit has converged.
            return weights
        weights = trial_weights
        fit = trial
    return weights


class _Fit(NamedTuple):
    """The loss at some weights, the Newton step from there, and how far that would lower a quadratic loss."""

    loss: float
    step: Floats
    expected_decrease: float


def _evaluate(choices: Choices, rows: Ints, weights: Floats) -> _Fit:
    """Measure the conditional logit's penalised negative log likelihood on some of the choices."""
    loss, gradient, hessian = _sum_log_loss(choices.features, choices.available, choices.chosen, rows, weights)
    from_prior = weights - _PRIOR_WEIGHTS
    gradient += _PRIOR_STRENGTH * from_prior
    step = np.linalg.solve(hessian + _PRIOR_STRENGTH * np.eye(len(FEATURES)), -gradient)
    return _Fit(loss + _PRIOR_STRENGTH * np.square(from_prior).sum() / 2, step, float(-gradient @ step) / 2)


@kernel
def _sum_log_loss(
    features: Floats, available: Ints, chosen: Ints, rows: Ints, weights: Floats
) -> tuple[float, Floats, Floats]:
    """Return the log loss of some choices, with its gradient and its Hessian."""
    petition_count, width = features.shape[1:]
    loss = 0.0
    gradient = np.zeros(width)
    hessian = np.zeros((width, width))
    odds = np.empty(petition_count)
    expected = np.empty(width)
    deviations = np.empty(width)
    for row in rows:
        values = features[row]
        highest = -np.inf
        for petition in range(petition_count):
            logit = -np.inf
            if available[row, petition]:
                logit = 0.0
                for feature in range(width):
                    logit += weights[feature] * values[petition, feature]
            odds[petition] = logit
            highest = max(highest, logit)
        chosen_logit = odds[chosen[row]]

        total = 0.0
        expected[:] = 0
        for petition in range(petition_count):
            if available[row, petition]:
                odds[petition] = np.exp(odds[petition] - highest)
                total += odds[petition]
                for feature in range(width):
                    expected[feature] += odds[petition] * values[petition, feature]
        loss += highest + np.log(total) - chosen_logit
        for feature in range(width):
            expected[feature] /= total
            gradient[feature] += expected[feature] - values[chosen[row], feature]

        # The Hessian is the sum of each choice's covariance of the features.
        for petition in range(petition_count):
            probability = odds[petition] / total
            if probability > _MIN_PROBABILITY:
                for feature in range(width):
                    deviations[feature] = values[petition, feature] - expected[feature]
                for first in range(width):
                    scaled = probability * deviations[first]
                    for second in range(width):
                        hessian[first, second] += scaled * deviations[second]
    return loss, gradient, hessian


def score_with_earlier_weights(choices: Choices) -> Floats:
    """Score each block of choices with weights that are learned from strictly earlier choices.

    Args:
        choices: The replayed choices.

    Returns:
        Choices by petitions: the scores.
    """

    def score_block(block: Ints) -> Floats:
        train_rows = np.flatnonzero(choices.times < choices.times[block[0]])
        weights = learn_weights(choices, train_rows)
        return np.array([choices.features[row] @ weights for row in block])

    return np.concatenate(list(map_on_threads(score_block, choices.split_into_blocks(), THREADS)))


def compute_hits(choices: Choices, scores: Floats, top: int) -> Floats:
    """Compute, for each test, the probability that the chosen petition is in the top k if ties are broken at random.

    That is (k - higher) / tied, clipped to [0, 1], where `higher` and `tied` count the available petitions that score
    above and equal to the chosen one. It is 0 if the chosen one was not available. The mean is Hit@k.

    Args:
        choices: The replayed choices.
        scores: Choices by petitions.
        top: The formula's k.
    """
    tests = np.flatnonzero(choices.is_test)
    chosen = choices.chosen[tests]
    available = choices.available[tests]
    chosen_scores = scores[tests, chosen][:, None]
    higher = ((scores[tests] > chosen_scores) & available).sum(axis=1)
    tied = ((scores[tests] == chosen_scores) & available).sum(axis=1)
    was_available = available[np.arange(len(tests)), chosen]
    return np.clip((top - higher) / np.maximum(tied, 1), 0, 1) * was_available
