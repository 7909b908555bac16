"""What speaks for each petition to each user, from strictly earlier shares, signatures and posts.

Events pass through in order of time. The same state, stopped at some moment, serves the backtest and the real thing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.timeline import DAY, MIN_TIME, MINUTE, UNKNOWN_TIME

POST, SHARE, SIGNATURE = 0, 1, 2
# Rates of forgetting, per minute. Sums of these give any power of a share's age.
_RATES = 2.0 / 3.0 ** np.arange(17)
_POWERS = (0.5, 1.0, 2.0)
COMMON_FEATURES = (
    "trend_slow",
    "trend",
    "trend_fast",
    "last_hour",
    "last_day",
    "ever",
    "never_shared",
    "age",
    "success",
)
PERSONAL_FEATURES = (
    "preference",
    "contacts_shared",
    "contacts_signed",
    "shared_together",
    "came_next",
    "came_next_just_now",
    "similar_text",
    "similar_just_now",
)
_JUST_NOW = 60 * MINUTE
_REMEMBERED = 20


class Actions(NamedTuple):
    """In order of time. A petition of -1 is a post, or a petition outside the pool."""

    times: Ints
    users: Ints
    petitions: Ints
    issues: Ints
    kinds: Ints


class State(NamedTuple):
    faded: Floats  # petitions by rates, as of `touched`
    touched: Ints
    adopters: Floats
    together: Floats  # petitions by petitions
    came_next: Floats
    issue_counts: Floats  # users by issues
    # Each user's petitions so far are `taken[starts[user]:ends[user]]`.
    # `taken_as` has their kinds as bits, and `latest` the time of the last.
    starts: Ints
    ends: Ints
    taken: Ints
    taken_as: Ints
    latest: Ints


@dataclass(frozen=True)
class Pool:
    """The petitions that can be recommended."""

    issues: Ints
    opened: Ints
    closes: Ints
    success: Floats
    similarity: Floats


class Signals:
    def __init__(self, events: Actions, pool: Pool, profile_issues: Floats, own_weight: float) -> None:
        """`profile_issues` is users by issues: a profile's text counts as one post."""
        self.events, self.pool, self.own_weight, self._absorbed = events, pool, own_weight, 0
        size, users = len(pool.issues), len(profile_issues)
        starts = np.r_[0, np.cumsum(np.bincount(events.users[events.petitions >= 0], minlength=users))]
        self.state = State(
            faded=np.zeros((size, len(_RATES))),
            touched=np.zeros(size, np.int64),
            adopters=np.zeros(size),
            together=np.zeros((size, size), np.float32),
            came_next=np.zeros((size, size), np.float32),
            issue_counts=profile_issues.copy(),
            starts=starts,
            ends=starts[:-1].copy(),
            taken=np.zeros(starts[-1], np.int64),
            taken_as=np.zeros(starts[-1], np.int64),
            latest=np.full(users, MIN_TIME),
        )

    def advance(self, time: int) -> None:
        """Take in the events before the time."""
        until = int(np.searchsorted(self.events.times, time))
        _absorb(self.state, self.events, _RATES, self._absorbed, until)
        self._absorbed = max(until, self._absorbed)

    def decayed(self, time: int) -> Floats:
        """For each petition and power p, about the sum over its shares of (1 + age in minutes) ** -p."""
        faded = _faded(self.state.faded, self.state.touched, _RATES, time)
        return np.c_[faded @ _MIXES, faded[:, 4], faded[:, 7]]

    def common(self, time: int) -> Floats:
        """Petitions by `COMMON`."""
        adopters, opened = self.state.adopters, self.pool.opened
        age = np.where(opened == UNKNOWN_TIME, 0, np.log1p(np.maximum(time - opened, 0) / DAY))
        return np.c_[np.log(self.decayed(time) + _FLOORS), np.log1p(adopters), adopters == 0, age, self.pool.success]

    def personal(self, user: int, time: int, contacts: Adjacency) -> tuple[Floats, Ints]:
        """`PERSONAL` by petitions, and which petitions the user has already."""
        found = np.zeros((len(PERSONAL_FEATURES), len(self.pool.issues)), np.float32)
        compute_personal_features(
            self.state, contacts, self.pool.issues, self.pool.similarity, self.own_weight, user, time, found
        )
        return found, self.state.taken[self.state.starts[user] : self.state.ends[user]]


_MIXES = np.array([_RATES**power * np.exp(-_RATES) for power in _POWERS]).T * np.log(3)
_FLOORS = np.array([1e-3, 1e-6, 1e-10, 0.01, 0.01])


@kernel
def _faded(faded: Floats, touched: Ints, rates: Floats, time: int) -> Floats:
    now = np.zeros_like(faded)
    for petition in range(len(faded)):
        minutes = max(time - touched[petition], 0) / MINUTE
        for k in range(len(rates)):
            if rates[k] * minutes < 50 and faded[petition, k]:
                now[petition, k] = faded[petition, k] * np.exp(-rates[k] * minutes)
    return now


@kernel
def _absorb(state: State, events: Actions, rates: Floats, start: int, end: int) -> None:
    for event in range(start, end):
        user, petition, time = events.users[event], events.petitions[event], events.times[event]
        if events.issues[event] >= 0:
            state.issue_counts[user, events.issues[event]] += 1
        if petition < 0:
            continue
        if time != UNKNOWN_TIME:
            state.faded[petition] = (
                state.faded[petition] * np.exp(-rates * (time - state.touched[petition]) / MINUTE) + 1
            )
            state.touched[petition] = time
        first, last = state.starts[user], state.ends[user]
        earlier = np.flatnonzero(state.taken[first:last] == petition)
        if len(earlier):
            state.taken_as[first + earlier[0]] |= events.kinds[event]
            continue
        for other in state.taken[max(first, last - _REMEMBERED) : last]:
            state.together[other, petition] += 1
            state.together[petition, other] += 1
        if last > first:
            state.came_next[state.taken[last - 1], petition] += 1
        state.taken[last], state.taken_as[last], state.ends[user], state.latest[user] = (
            petition,
            events.kinds[event],
            last + 1,
            time,
        )
        state.adopters[petition] += 1


@kernel
def preference(issue_counts: Floats, contacts: Adjacency, own_weight: float, user: int) -> Floats:
    """a x the user's own shares of issues + (1 - a) x those of their closest contacts, weighted by closeness."""
    potential, closeness = np.zeros(issue_counts.shape[1]), 0.0
    for place in range(contacts.offsets[user], contacts.offsets[user + 1]):
        theirs = issue_counts[contacts.neighbours[place]]
        if theirs.sum():
            potential += contacts.weights[place] * theirs / theirs.sum()
            closeness += contacts.weights[place]
    return own_weight * issue_counts[user] / max(issue_counts[user].sum(), 1) + (1 - own_weight) * potential / max(
        closeness, 1e-300
    )


@kernel
def compute_personal_features(
    state: State,
    contacts: Adjacency,
    issues: Ints,
    similarity: Floats,
    own_weight: float,
    user: int,
    time: int,
    found: Floats,
) -> None:
    found[:] = 0
    liking = preference(state.issue_counts, contacts, own_weight, user)
    for petition in range(len(issues)):
        found[0, petition] = liking[issues[petition]] if issues[petition] >= 0 else 0
    for contact in contacts.neighbours[contacts.offsets[user] : contacts.offsets[user + 1]]:
        for place in range(state.starts[contact], state.ends[contact]):
            found[1, state.taken[place]] += state.taken_as[place] & SHARE > 0
            found[2, state.taken[place]] += state.taken_as[place] & SIGNATURE > 0
    own = state.taken[max(state.starts[user], state.ends[user] - _REMEMBERED) : state.ends[user]]
    if len(own) == 0:
        return
    for other in own:
        share = np.float32(1 / state.adopters[other] / len(own))
        for petition in range(len(issues)):
            found[3, petition] += state.together[other, petition] * share
            found[6, petition] = max(found[6, petition], similarity[other, petition])
    just_now = time - state.latest[user] < _JUST_NOW
    for petition in range(len(issues)):
        if found[3, petition]:
            found[3, petition] = np.log1p(100 * found[3, petition])
        if state.came_next[own[-1], petition]:
            found[4, petition] = np.log1p(state.came_next[own[-1], petition])
            found[5, petition] = found[4, petition] * just_now
        found[7, petition] = similarity[own[-1], petition] * just_now
