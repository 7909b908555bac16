"""The recommender's backtest: the features just before users adopted a petition, and the weights learned from them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import logsumexp, softmax

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.petitions.signals import COMMON_FEATURES, PERSONAL_FEATURES, Actions, Signals
from groundswell.analytics.timeline import UNKNOWN_TIME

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
    objective = _LogitObjective(choices, train_rows)
    loss = objective.compute_loss(weights)
    for _ in range(_MAX_NEWTON_STEPS):
        step = objective.compute_newton_step(weights)
        for step_size in _STEP_SIZES:
            trial_weights = weights + step * step_size
            trial_loss = objective.compute_loss(trial_weights)
            if trial_loss < loss - _MIN_LOSS_DECREASE:
                break
        else:
            # No size of step helps, so the fit has converged.
            return weights
        weights = trial_weights
        loss = trial_loss
    return weights


class _LogitObjective:
    """The conditional logit's penalised negative log likelihood on some of the choices."""

    def __init__(self, choices: Choices, rows: Ints) -> None:
        self._features = choices.features[rows]
        self._flat_features = self._features.reshape(-1, len(FEATURES))
        self._chosen = (np.arange(len(rows)), choices.chosen[rows])
        # Added to the logits, this gives an unavailable petition a probability of zero.
        self._mask = np.where(choices.available[rows], 0, -np.inf).astype(np.float32)

    def compute_loss(self, weights: Floats) -> float:
        """Compute the objective's value at the weights."""
        logits = self._compute_logits(weights)
        log_loss = (logsumexp(logits, axis=1) - logits[self._chosen]).sum(dtype=np.float64)
        penalty = _PRIOR_STRENGTH * np.square(weights - _PRIOR_WEIGHTS).sum() / 2
        return log_loss + penalty

    def compute_newton_step(self, weights: Floats) -> Floats:
        """Compute the change of weights that would reach the minimum if the objective were quadratic."""
        probabilities = softmax(self._compute_logits(weights), axis=1)
        expected = np.matmul(probabilities[:, None, :], self._features)[:, 0]
        residuals = (self._features[self._chosen] - expected).sum(axis=0, dtype=np.float64)
        negative_gradient = residuals - _PRIOR_STRENGTH * (weights - _PRIOR_WEIGHTS)

        # The Hessian of the log loss is the sum of each choice's covariance of the features.
        rows, petitions = np.nonzero(probabilities > _MIN_PROBABILITY)
        deviations = self._features[rows, petitions] - expected[rows]
        scaled = (deviations * np.sqrt(probabilities[rows, petitions])[:, None]).astype(np.float64)
        hessian = scaled.T @ scaled + _PRIOR_STRENGTH * np.eye(len(FEATURES))
        return np.linalg.solve(hessian, negative_gradient)

    def _compute_logits(self, weights: Floats) -> Floats:
        return (self._flat_features @ weights.astype(np.float32)).reshape(self._mask.shape) + self._mask


def score_with_earlier_weights(choices: Choices) -> Floats:
    """Score each block of choices with weights that are learned from strictly earlier choices.

    Args:
        choices: The replayed choices.

    Returns:
        Choices by petitions: the scores.
    """
    scores = []
    for block in choices.split_into_blocks():
        train_rows = np.flatnonzero(choices.times < choices.times[block[0]])
        scores.append(choices.features[block] @ learn_weights(choices, train_rows))
    return np.concatenate(scores)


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
