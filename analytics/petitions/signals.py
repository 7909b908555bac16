"""The features of each petition for each user, from strictly earlier shares, signatures and posts.

Actions update running counts in order of time. A backtest stops at each moment that it tests and a real
recommendation runs to the end, so both use the same code.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency
from groundswell.analytics.timeline import DAY, MIN_TIME, MINUTE, UNKNOWN_TIME

# The kinds of action. A user adopts a petition by sharing or signing it; those two kinds are also bit flags.
POST = 0
SHARE = 1
SIGNATURE = 2

# The features that are the same for every user.
COMMON_FEATURES = (
    "trend_slow",  # the log of a petition's shares and signatures, weighted by their age to the power -0.5
    "trend",  # the same, to the power -1
    "trend_fast",  # the same, to the power -2
    "last_hour",  # the same, with exponential decay over about an hour
    "last_day",  # the same, with exponential decay over about a day
    "ever",  # log(1 + its adopters)
    "never_shared",  # whether it has no adopter
    "age",  # log(1 + the days since it opened)
    "success",  # its probability of success
)
# The features of a pair of user and petition.
PERSONAL_FEATURES = (
    "preference",  # the user's preference for its issue
    "contacts_shared",  # how many close contacts shared it
    "contacts_signed",  # how many close contacts signed it
    "shared_together",  # how often it was adopted by the adopters of the user's recent petitions
    "came_next",  # how often it was adopted straight after the user's latest petition
    "came_next_just_now",  # the same, if the user adopted that one within the hour
    "similar_text",  # its highest text similarity to any of the user's recent petitions
    "similar_just_now",  # its text similarity to the user's latest petition, if adopted within the hour
)
# Kernels can't look up a name, so each personal feature's index is a constant.
_PREFERENCE = PERSONAL_FEATURES.index("preference")
_CONTACTS_SHARED = PERSONAL_FEATURES.index("contacts_shared")
_CONTACTS_SIGNED = PERSONAL_FEATURES.index("contacts_signed")
_SHARED_TOGETHER = PERSONAL_FEATURES.index("shared_together")
_CAME_NEXT = PERSONAL_FEATURES.index("came_next")
_CAME_NEXT_JUST_NOW = PERSONAL_FEATURES.index("came_next_just_now")
_SIMILAR_TEXT = PERSONAL_FEATURES.index("similar_text")
_SIMILAR_JUST_NOW = PERSONAL_FEATURES.index("similar_just_now")

_JUST_NOW = 60 * MINUTE
_RECENT_PETITIONS = 20

# A power-law decay can't be kept as a running sum, but it is close to a weighted sum of exponential decays, which can.
_DECAY_RATES = 2.0 / 3.0 ** np.arange(17)  # per minute
_POWERS = (0.5, 1.0, 2.0)
_POWER_LAW_WEIGHTS = np.array([_DECAY_RATES**power * np.exp(-_DECAY_RATES) for power in _POWERS]).T * np.log(3)
# The indexes of the rates whose time constants are nearest to an hour (40 minutes) and a day (18 hours).
_HOUR_RATE = 4
_DAY_RATE = 7
# A count that has decayed by more than exp(-50) is taken as zero.
_MAX_DECAY_EXPONENT = 50
# Added to each column of `Signals.decayed`, so that a petition without shares has a finite log.
_LOG_FLOORS = np.array([1e-3, 1e-6, 1e-10, 0.01, 0.01])


class Actions(NamedTuple):
    """Users' posts, shares and signatures, in order of time.

    Attributes:
        times: When each happened, in milliseconds; `UNKNOWN_TIME` if that is unknown.
        users: Who acted.
        petitions: The petition's index in the pool; -1 for a post, or for a petition outside the pool.
        issues: The issue of the petition or post; -1 if it has none.
        kinds: `POST`, `SHARE` or `SIGNATURE`.
    """

    times: Ints
    users: Ints
    petitions: Ints
    issues: Ints
    kinds: Ints


class State(NamedTuple):
    """Running counts over the actions so far.

    Attributes:
        decayed_counts: Petitions by decay rates: the shares and signatures, decayed up to `decayed_at`.
        decayed_at: The time of each petition's latest share or signature.
        adopters: Each petition's number of distinct adopters.
        co_adoptions: Petitions by petitions: how many users adopted both.
        transitions: Petitions by petitions: how many users adopted the column straight after the row.
        issue_counts: Users by issues: the number of actions on each.
        starts: Where each user's entries begin in `adopted`.
        ends: Where each user's entries so far end in `adopted`.
        adopted: Each user's petitions in order of adoption, as `adopted[starts[user]:ends[user]]`.
        adopted_kinds: For each entry of `adopted`, `SHARE` and `SIGNATURE` as bit flags.
        last_adopted_at: When each user last adopted a new petition.
    """

    decayed_counts: Floats
    decayed_at: Ints
    adopters: Floats
    co_adoptions: Floats
    transitions: Floats
    issue_counts: Floats
    starts: Ints
    ends: Ints
    adopted: Ints
    adopted_kinds: Ints
    last_adopted_at: Ints


@dataclass(frozen=True)
class Pool:
    """The petitions that can be recommended.

    Attributes:
        issues: Each petition's issue; -1 if it has none.
        opened: When each opened, in milliseconds; `UNKNOWN_TIME` if that is unknown.
        closes: When each closes, in milliseconds; `MAX_TIME` if it has no deadline.
        success: Each petition's probability of success.
        similarity: Petitions by petitions: the similarity of their texts.
    """

    issues: Ints
    opened: Ints
    closes: Ints
    success: Floats
    similarity: Floats


class Signals:
    """The recommender's features at a point in time, which `advance` moves forward.

    Args:
        events: All the actions. None is counted until `advance` passes it.
        pool: The petitions that can be recommended.
        profile_issues: Users by issues: 1 for the issue of the user's profile text, which counts as one post.
        own_weight: The weight of a user's own issues against their contacts', from 0 to 1.
    """

    def __init__(self, events: Actions, pool: Pool, profile_issues: Floats, own_weight: float) -> None:
        self.actions = events
        self.pool = pool
        self.own_weight = own_weight
        self._actions_applied = 0
        petition_count = len(pool.issues)
        user_count = len(profile_issues)
        max_adoptions = np.bincount(events.users[events.petitions >= 0], minlength=user_count)
        starts = np.r_[0, np.cumsum(max_adoptions)]
        self.state = State(
            decayed_counts=np.zeros((petition_count, len(_DECAY_RATES))),
            decayed_at=np.zeros(petition_count, np.int64),
            adopters=np.zeros(petition_count),
            co_adoptions=np.zeros((petition_count, petition_count), np.float32),
            transitions=np.zeros((petition_count, petition_count), np.float32),
            issue_counts=profile_issues.copy(),
            starts=starts,
            ends=starts[:-1].copy(),
            adopted=np.zeros(starts[-1], np.int64),
            adopted_kinds=np.zeros(starts[-1], np.int64),
            last_adopted_at=np.full(user_count, MIN_TIME),
        )

    def advance(self, time: int) -> None:
        """Count the actions that came strictly before a time and are not counted yet.

        Args:
            time: In milliseconds. A time that has been passed already changes nothing.
        """
        end = int(np.searchsorted(self.actions.times, time))
        _apply_actions(self.state, self.actions, _DECAY_RATES, self._actions_applied, end)
        self._actions_applied = max(end, self._actions_applied)

    def decayed(self, time: int) -> Floats:
        """Count each petition's shares and signatures, with less weight on older ones.

        Args:
            time: The time from which ages are measured, in milliseconds.

        Returns:
            Petitions by five counts. The first three are about proportional to the sum of (1 + age in minutes) ** -p,
            for p of 0.5, 1 and 2. The last two decay exponentially, over about an hour and about a day.
        """
        counts = _decay_counts(self.state.decayed_counts, self.state.decayed_at, _DECAY_RATES, time)
        return np.c_[counts @ _POWER_LAW_WEIGHTS, counts[:, _HOUR_RATE], counts[:, _DAY_RATE]]

    def common(self, time: int) -> Floats:
        """Compute the features that are the same for every user.

        Args:
            time: The time of the recommendation, in milliseconds.

        Returns:
            Petitions by `COMMON_FEATURES`.
        """
        adopters = self.state.adopters
        opened = self.pool.opened
        trends = np.log(self.decayed(time) + _LOG_FLOORS)
        age = np.where(opened == UNKNOWN_TIME, 0, np.log1p(np.maximum(time - opened, 0) / DAY))
        return np.c_[trends, np.log1p(adopters), adopters == 0, age, self.pool.success]

    def compute_personal(self, user: int, time: int, contacts: Adjacency) -> Floats:
        """Compute one user's features for every petition.

        Args:
            user: The user's number.
            time: The time of the recommendation, in milliseconds.
            contacts: Each user's closest contacts, weighted by closeness.

        Returns:
            `PERSONAL_FEATURES` by petitions.
        """
        features = np.zeros((len(PERSONAL_FEATURES), len(self.pool.issues)), np.float32)
        fill_personal_features(
            self.state, contacts, self.pool.issues, self.pool.similarity, self.own_weight, user, time, features
        )
        return features

    def list_adopted(self, user: int) -> Ints:
        """List the petitions that a user has shared or signed so far.

        Args:
            user: The user's number.
        """
        return self.state.adopted[self.state.starts[user] : self.state.ends[user]]


@kernel
def _decay_counts(counts: Floats, decayed_at: Ints, rates: Floats, time: int) -> Floats:
    """Return the counts as they stand at `time`, each petition's having been last decayed at `decayed_at`."""
    decayed = np.zeros_like(counts)
    for petition in range(len(counts)):
        minutes = max(time - decayed_at[petition], 0) / MINUTE
        for k in range(len(rates)):
            if rates[k] * minutes < _MAX_DECAY_EXPONENT and counts[petition, k]:
                decayed[petition, k] = counts[petition, k] * np.exp(-rates[k] * minutes)
    return decayed


@kernel
def _apply_actions(state: State, actions: Actions, rates: Floats, start: int, end: int) -> None:
    """Add the actions from `start` up to `end` to the running counts."""
    for action in range(start, end):
        user = actions.users[action]
        petition = actions.petitions[action]
        time = actions.times[action]
        if actions.issues[action] >= 0:
            state.issue_counts[user, actions.issues[action]] += 1
        if petition < 0:
            continue
        if time != UNKNOWN_TIME:
            elapsed = time - state.decayed_at[petition]
            state.decayed_counts[petition] = state.decayed_counts[petition] * np.exp(-rates * elapsed / MINUTE) + 1
            state.decayed_at[petition] = time

        user_start = state.starts[user]
        user_end = state.ends[user]
        repeats = np.flatnonzero(state.adopted[user_start:user_end] == petition)
        if len(repeats):
            state.adopted_kinds[user_start + repeats[0]] |= actions.kinds[action]
            continue

        for other in state.adopted[max(user_start, user_end - _RECENT_PETITIONS) : user_end]:
            state.co_adoptions[other, petition] += 1
            state.co_adoptions[petition, other] += 1
        if user_end > user_start:
            state.transitions[state.adopted[user_end - 1], petition] += 1
        state.adopted[user_end] = petition
        state.adopted_kinds[user_end] = actions.kinds[action]
        state.ends[user] = user_end + 1
        state.last_adopted_at[user] = time
        state.adopters[petition] += 1


@kernel
def preference(issue_counts: Floats, contacts: Adjacency, own_weight: float, user: int) -> Floats:
    """Compute a user's preference for each issue.

    Preference = a * own + (1 - a) * potential, after Hsieh, Li and Tripathi. Own preference is the share of the user's
    actions on each issue. Potential preference is the mean own preference of their contacts, weighted by closeness.

    Args:
        issue_counts: Users by issues: the number of actions on each.
        contacts: Each user's closest contacts, weighted by closeness.
        own_weight: The formula's a, from 0 to 1.
        user: The user's number.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> contacts = Graph(2, [0], [1]).outgoing
        >>> preference(np.array([[3.0, 1.0], [0.0, 2.0]]), contacts, 0.5, 0).tolist()
        [0.375, 0.625]
    """
    potential = np.zeros(issue_counts.shape[1])
    total_closeness = 0.0
    for edge in range(contacts.offsets[user], contacts.offsets[user + 1]):
        contact_counts = issue_counts[contacts.neighbours[edge]]
        if contact_counts.sum():
            potential += contacts.weights[edge] * contact_counts / contact_counts.sum()
            total_closeness += contacts.weights[edge]
    own = issue_counts[user]
    own_total = max(own.sum(), 1)
    return own_weight * own / own_total + (1 - own_weight) * potential / max(total_closeness, 1e-300)


@kernel
def fill_personal_features(
    state: State,
    contacts: Adjacency,
    issues: Ints,
    similarity: Floats,
    own_weight: float,
    user: int,
    time: int,
    features: Floats,
) -> None:
    """Write one user's features for every petition into an array, which can be reused from user to user.

    Args:
        state: The running counts.
        contacts: Each user's closest contacts, weighted by closeness.
        issues: Each petition's issue; -1 if it has none.
        similarity: Petitions by petitions: the similarity of their texts.
        own_weight: The weight of the user's own issues against their contacts'.
        user: The user's number.
        time: The time of the recommendation, in milliseconds.
        features: `PERSONAL_FEATURES` by petitions, which is overwritten.
    """
    features[:] = 0
    issue_preference = preference(state.issue_counts, contacts, own_weight, user)
    for petition in range(len(issues)):
        features[_PREFERENCE, petition] = issue_preference[issues[petition]] if issues[petition] >= 0 else 0

    for contact in contacts.neighbours[contacts.offsets[user] : contacts.offsets[user + 1]]:
        for entry in range(state.starts[contact], state.ends[contact]):
            features[_CONTACTS_SHARED, state.adopted[entry]] += (state.adopted_kinds[entry] & SHARE) > 0
            features[_CONTACTS_SIGNED, state.adopted[entry]] += (state.adopted_kinds[entry] & SIGNATURE) > 0

    recent = state.adopted[max(state.starts[user], state.ends[user] - _RECENT_PETITIONS) : state.ends[user]]
    if len(recent) == 0:
        return
    for other in recent:
        # This gives the mean, over the recent petitions, of the share of their adopters who also adopted `petition`.
        weight = np.float32(1 / state.adopters[other] / len(recent))
        for petition in range(len(issues)):
            features[_SHARED_TOGETHER, petition] += state.co_adoptions[other, petition] * weight
            features[_SIMILAR_TEXT, petition] = max(features[_SIMILAR_TEXT, petition], similarity[other, petition])

    latest = recent[-1]
    is_just_now = time - state.last_adopted_at[user] < _JUST_NOW
    for petition in range(len(issues)):
        if features[_SHARED_TOGETHER, petition]:
            features[_SHARED_TOGETHER, petition] = np.log1p(100 * features[_SHARED_TOGETHER, petition])
        if state.transitions[latest, petition]:
            features[_CAME_NEXT, petition] = np.log1p(state.transitions[latest, petition])
            features[_CAME_NEXT_JUST_NOW, petition] = features[_CAME_NEXT, petition] * is_just_now
        features[_SIMILAR_JUST_NOW, petition] = similarity[latest, petition] * is_just_now
