"""Features of a user's own activity, and of the attention that it got."""

import numpy as np

from groundswell.analytics.churn.history import FeaturesByTheme, History
from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.timeline import MIN_TIME, UNKNOWN_TIME, to_epoch_ms

# Lengths of the windows before the cutoff, in horizons.
_SCALES = {
    0.125: "eighth_of_horizon",
    0.25: "quarter_horizon",
    0.5: "half_horizon",
    1: "horizon",
    2: "2_horizons",
    4: "4_horizons",
}
_PAST_HORIZONS = 6


def compute_activity_features(history: History, users: Ints, at: Ints) -> FeaturesByTheme:
    acts, days, visits, horizon = history.acts, history.days, history.visits, history.horizon

    def since(scale: float) -> Ints:
        return at - int(scale * horizon)

    def ago(times: Floats) -> Floats:
        return np.maximum(at - times, 0) / history.day

    first = acts.find_earliest(users, at)
    recency, tenure, gaps = ago(acts.find_latest(users, at)), ago(first), days.average(users, MIN_TIME, at)
    counts = {scale: acts.count(users, since(scale), at) for scale in _SCALES}
    present = {scale: days.count(users, since(scale), at) for scale in _SCALES}
    all_days = days.count(users, MIN_TIME, at)
    periods = np.array(
        [acts.count(users, since(back / 2 + 0.5), since(back / 2)) > 0 for back in range(2 * _PAST_HORIZONS)]
    )
    # A return after a horizon's silence starts a new spell.
    spell = np.cumprod(periods[:-1] | periods[1:], axis=0).sum(axis=0)
    noticed = np.fmin(history.received.find_earliest(users, at), _account_times(history)[users])
    return {
        "recency": {
            "days_since_last_activity": np.log1p(recency),
            "share_of_the_horizon_since_last_activity": recency * history.day / horizon,
            **{
                f"days_since_active_day_{back}_back": np.log1p(
                    np.fmin(ago(days.find_latest(users, at, back)), 8 * horizon / history.day)
                )
                for back in (2, 3, 5)
            },
            "silence_against_the_usual_gap": np.log1p(recency) - gaps["log_gap"],
        },
        "volume": {
            **{f"activities_in_last_{_SCALES[scale]}": np.log1p(count) for scale, count in counts.items()},
            "activities_ever": np.log1p(acts.count(users, MIN_TIME, at)),
            "visits_in_the_horizon": np.log1p(visits.count(users, since(1), at)),
            "new_contacts": np.log1p(history.sent.sum("first", users, since(1), at)),
            "contacts_ever": np.log1p(history.sent.sum("first", users, MIN_TIME, at)),
        },
        "regularity": {
            **{f"active_days_in_last_{_SCALES[scale]}": np.log1p(count) for scale, count in present.items()},
            "active_days_ever": np.log1p(all_days),
            "one_day_only": all_days <= 1,
            "decayed_active_periods": 0.8 ** np.arange(len(periods)) @ periods,
            "length_of_the_present_spell": np.log1p(spell),
            "active_days_per_day_of_tenure": np.log((all_days + 0.5) / (tenure + horizon / history.day / 2)),
            "mean_idle_gap": np.log1p(gaps["gap"]),
            "share_of_gaps_over_a_horizon": gaps["long_gap"],
        },
        "trend": {
            "trend_within_the_horizon": (2 * counts[0.5] - counts[1]) / (counts[1] + 1),
            "trend_over_two_horizons": (2 * counts[1] - counts[2]) / (counts[2] + 1),
        },
        "tenure": {
            "tenure": np.log1p(tenure),
            "share_of_the_collection_since_joining": np.minimum(
                tenure * history.day / np.maximum(at - history.start, 1), 1
            ),
            "lurking_time": np.log1p(np.maximum(first - noticed, 0) / history.day),
        },
    } | _attention(history, users, at, counts[1])


def _account_times(history: History) -> Floats:
    created = to_epoch_ms(history.activity.users["created_at"])
    return np.where(created == UNKNOWN_TIME, np.nan, created)


def _attention(history: History, users: Ints, at: Ints, activities: Ints) -> FeaturesByTheme:
    received, answered, start = history.received, history.answered, at - history.horizon
    answers, kinds = answered.average(users, start, at), history.posts.average(users, start, at)
    first_act = history.acts.find_earliest(users, at)
    return {
        "attention": {
            **{
                f"received_in_last_{_SCALES[scale]}": np.log1p(
                    received.count(users, at - int(scale * history.horizon), at)
                )
                for scale in (0.25, 1, 4)
            },
            "people_who_ever_got_in_touch": np.log1p(received.sum("first", users, MIN_TIME, at)),
            "days_since_last_contacted": np.log1p(
                np.fmin((at - received.find_latest(users, at)) / history.day, 8 * history.horizon / history.day)
            ),
            "times_retweeted": np.log1p(received.sum("retweet", users, start, at)),
            "followers": np.log1p(history.activity.users["followers"].to_numpy().astype(np.float64).clip(0)[users]),
        },
        "answers": {
            "replies_received": np.log1p(answered.count(users, start, at)),
            "share_answered": np.minimum(safe_divide(answered.sum("first", users, start, at), activities), 1),
            "mean_wait_for_an_answer": np.log1p(answers["wait"]),
            "share_of_answers_from_newcomers": answers["newcomer"],
            "answered_within_a_day_of_joining": answered.find_earliest(users, at) - first_act < history.day,
            "share_of_contacts_returned": history.sent.average(users, start, at)["returned"],
        },
        "kind": {"share_of_retweets": kinds["retweet"], "share_of_replies": kinds["reply"]},
    }
