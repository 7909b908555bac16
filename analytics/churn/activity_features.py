"""Churn features of a user's own activity, and of the attention that it got."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.churn.history import FeaturesByTheme, History
from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.timeline import MIN_TIME, UNKNOWN_TIME, to_epoch_ms

# The lengths of the windows before the cutoff, in horizons, and what features call them.
_WINDOW_NAMES = {
    0.125: "eighth_of_horizon",
    0.25: "quarter_horizon",
    0.5: "half_horizon",
    1: "horizon",
    2: "2_horizons",
    4: "4_horizons",
}
# Regularity is measured over this many periods, each half a horizon long.
_PERIODS = 12
# The weight of a period, relative to the one after it.
_PERIOD_DECAY = 0.8
# What happened more horizons ago than this, or never, counts as this long ago.
_MAX_HORIZONS_AGO = 8


def compute_activity_features(history: History, users: Ints, at: Ints) -> FeaturesByTheme:
    """Compute the features that need neither text nor a network.

    Counts and durations x are given as log(1 + x). Durations are in days of length `history.day`.

    Args:
        history: What every user did and received.
        users: The numbers of the users to describe.
        at: For each of them, a time in milliseconds. Only what happened before it is used.

    Returns:
        For each feature, a value for each of `users`, with NaN where it is unknown.
    """
    past = _Past(history, users, at)
    actions = {horizons: history.acts.count(users, past.start_of_last(horizons), at) for horizons in _WINDOW_NAMES}
    gaps = history.days.average(users, MIN_TIME, at)
    first_active = history.acts.find_earliest(users, at)
    return {
        "recency": _measure_recency(past, gaps),
        "volume": _measure_volume(past, actions),
        "regularity": _measure_regularity(past, gaps, first_active),
        "trend": {
            "trend_within_the_horizon": _measure_trend(actions[0.5], actions[1]),
            "trend_over_two_horizons": _measure_trend(actions[1], actions[2]),
        },
        "tenure": _measure_tenure(past, first_active),
        "attention": _measure_attention(past),
        "answers": _measure_answers(past, actions[1], first_active),
        "kind": _measure_kinds_of_post(past),
    }


@dataclass(frozen=True)
class _Past:
    """The history of some `users`, each up to their own time `at`."""

    history: History
    users: Ints
    at: Ints

    def start_of_last(self, horizons: float) -> Ints:
        """Return the start of the window that ends at `at` and is so many horizons long."""
        return self.at - int(horizons * self.history.horizon)

    def count_days_since(self, times: Floats) -> Floats:
        """Return the days from each user's time until `at`, or NaN where the time is NaN."""
        return np.maximum(self.at - times, 0) / self.history.day

    def count_capped_days_since(self, times: Floats) -> Floats:
        """Return the days from each user's time until `at`, up to a limit that also stands in for NaN."""
        return np.fmin(self.count_days_since(times), _MAX_HORIZONS_AGO * self.history.horizon / self.history.day)


def _measure_recency(past: _Past, gaps: dict[str, Floats]) -> dict[str, Floats]:
    history = past.history
    days_silent = past.count_days_since(history.acts.find_latest(past.users, past.at))
    features = {
        "days_since_last_activity": np.log1p(days_silent),
        "share_of_the_horizon_since_last_activity": days_silent * history.day / history.horizon,
    }
    for back in (2, 3, 5):
        active_day = history.days.find_latest(past.users, past.at, back)
        features[f"days_since_active_day_{back}_back"] = np.log1p(past.count_capped_days_since(active_day))
    features["silence_against_the_usual_gap"] = np.log1p(days_silent) - gaps["log_gap"]
    return features


def _measure_volume(past: _Past, actions: dict[float, Ints]) -> dict[str, Floats]:
    history = past.history
    start = past.start_of_last(1)
    counts = {
        **{f"activities_in_last_{name}": actions[horizons] for horizons, name in _WINDOW_NAMES.items()},
        "activities_ever": history.acts.count(past.users, MIN_TIME, past.at),
        "visits_in_the_horizon": history.visits.count(past.users, start, past.at),
        "new_contacts": history.sent.sum("first", past.users, start, past.at),
        "contacts_ever": history.sent.sum("first", past.users, MIN_TIME, past.at),
    }
    return {name: np.log1p(count) for name, count in counts.items()}


def _measure_regularity(past: _Past, gaps: dict[str, Floats], first_active: Floats) -> dict[str, Floats]:
    history = past.history
    features = {}
    for horizons, name in _WINDOW_NAMES.items():
        active_days = history.days.count(past.users, past.start_of_last(horizons), past.at)
        features[f"active_days_in_last_{name}"] = np.log1p(active_days)

    was_active = _find_active_periods(past)
    # Two silent periods in a row make a horizon of silence, after which a new spell starts.
    spell_continues = was_active[:-1] | was_active[1:]
    spell_length = np.cumprod(spell_continues, axis=0).sum(axis=0)

    active_days_ever = history.days.count(past.users, MIN_TIME, past.at)
    # Half an active day in half a horizon is added, so that a newcomer's rate is not extreme.
    smoothed_tenure = past.count_days_since(first_active) + history.horizon / history.day / 2
    return features | {
        "active_days_ever": np.log1p(active_days_ever),
        "one_day_only": active_days_ever <= 1,
        "decayed_active_periods": _PERIOD_DECAY ** np.arange(_PERIODS) @ was_active,
        "length_of_the_present_spell": np.log1p(spell_length),
        "active_days_per_day_of_tenure": np.log((active_days_ever + 0.5) / smoothed_tenure),
        "mean_idle_gap": np.log1p(gaps["gap"]),
        "share_of_gaps_over_a_horizon": gaps["long_gap"],
    }


def _find_active_periods(past: _Past) -> Ints:
    """Return whether each user acted in each period. Rows are periods, latest first, and columns are users."""
    rows = []
    for periods_back in range(_PERIODS):
        start = past.start_of_last((periods_back + 1) / 2)
        end = past.start_of_last(periods_back / 2)
        rows.append(past.history.acts.count(past.users, start, end) > 0)
    return np.array(rows)


def _measure_trend(in_later_half: Ints, in_window: Ints) -> Floats:
    """Return (later - earlier) / (later + earlier + 1), for the counts of actions in the two halves of a window."""
    return (2 * in_later_half - in_window) / (in_window + 1)


def _measure_tenure(past: _Past, first_active: Floats) -> dict[str, Floats]:
    history = past.history
    tenure = past.count_days_since(first_active)
    collection_length = np.maximum(past.at - history.start, 1)
    # A user is known to exist once their account is made or someone contacts them.
    first_known = np.fmin(
        history.received.find_earliest(past.users, past.at), _read_creation_times(history)[past.users]
    )
    return {
        "tenure": np.log1p(tenure),
        "share_of_the_collection_since_joining": np.minimum(tenure * history.day / collection_length, 1),
        "lurking_time": np.log1p(np.maximum(first_active - first_known, 0) / history.day),
    }


def _read_creation_times(history: History) -> Floats:
    """Return when each user's account was made, or NaN where that is unknown."""
    created = to_epoch_ms(history.activity.users["created_at"])
    return np.where(created == UNKNOWN_TIME, np.nan, created)


def _measure_attention(past: _Past) -> dict[str, Floats]:
    received = past.history.received
    followers = past.history.activity.users["followers"].to_numpy().astype(np.float64).clip(0)
    amounts = {
        **{
            f"received_in_last_{_WINDOW_NAMES[horizons]}": received.count(
                past.users, past.start_of_last(horizons), past.at
            )
            for horizons in (0.25, 1, 4)
        },
        "people_who_ever_got_in_touch": received.sum("first", past.users, MIN_TIME, past.at),
        "days_since_last_contacted": past.count_capped_days_since(received.find_latest(past.users, past.at)),
        "times_retweeted": received.sum("retweet", past.users, past.start_of_last(1), past.at),
        "followers": followers[past.users],
    }
    return {name: np.log1p(amount) for name, amount in amounts.items()}


def _measure_answers(past: _Past, actions_in_horizon: Ints, first_active: Floats) -> dict[str, Floats]:
    history = past.history
    answers = history.answers_received
    start = past.start_of_last(1)
    means = answers.average(past.users, start, past.at)
    actions_answered = answers.sum("first", past.users, start, past.at)
    return {
        "replies_received": np.log1p(answers.count(past.users, start, past.at)),
        "share_answered": np.minimum(safe_divide(actions_answered, actions_in_horizon), 1),
        "mean_wait_for_an_answer": np.log1p(means["wait"]),
        "share_of_answers_from_newcomers": means["newcomer"],
        "answered_within_a_day_of_joining": answers.find_earliest(past.users, past.at) - first_active < history.day,
        "share_of_contacts_returned": history.sent.average(past.users, start, past.at)["returned"],
    }


def _measure_kinds_of_post(past: _Past) -> dict[str, Floats]:
    shares = past.history.posts.average(past.users, past.start_of_last(1), past.at)
    return {"share_of_retweets": shares["retweet"], "share_of_replies": shares["reply"]}
