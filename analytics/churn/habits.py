"""Features of a user's own activity, and of the attention that it got."""

import numpy as np

from groundswell.analytics.churn.history import History, Themes
from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.timeline import NEVER, epoch_ms

# Lengths of the windows before the cutoff, in horizons.
_SCALES = (0.125, 0.25, 0.5, 1, 2, 4)
_PAST_HORIZONS = 6


def habits(history: History, users: Ints, at: Ints) -> Themes:
    acts, days, visits, horizon = history.acts, history.days, history.visits, history.horizon

    def since(scale: float) -> Ints:
        return at - int(scale * horizon)

    def ago(times: Floats) -> Floats:
        return np.maximum(at - times, 0) / history.day

    first = acts.earliest(users, at)
    recency, tenure, gaps = ago(acts.latest(users, at)), ago(first), days.means(users, NEVER, at)
    counts = {scale: acts.count(users, since(scale), at) for scale in _SCALES}
    present = {scale: days.count(users, since(scale), at) for scale in _SCALES}
    all_days = days.count(users, NEVER, at)
    periods = np.array(
        [acts.count(users, since(back / 2 + 0.5), since(back / 2)) > 0 for back in range(2 * _PAST_HORIZONS)]
    )
    # A return after a horizon's silence starts a new spell.
    spell = np.cumprod(periods[:-1] | periods[1:], axis=0).sum(axis=0)
    noticed = np.fmin(history.received.earliest(users, at), _account_times(history)[users])
    return {
        "recency": {
            "days since last activity": np.log1p(recency),
            "share of the horizon since last activity": recency * history.day / horizon,
            **{
                f"days since active day {back} back": np.log1p(
                    np.fmin(ago(days.latest(users, at, back)), 8 * horizon / history.day)
                )
                for back in (2, 3, 5)
            },
            "silence against the usual gap": np.log1p(recency) - gaps["log_gap"],
        },
        "volume": {
            **{f"activities in {scale:g} horizons": np.log1p(count) for scale, count in counts.items()},
            "activities ever": np.log1p(acts.count(users, NEVER, at)),
            "visits in the horizon": np.log1p(visits.count(users, since(1), at)),
            "new contacts": np.log1p(history.sent.total("first", users, since(1), at)),
            "contacts ever": np.log1p(history.sent.total("first", users, NEVER, at)),
        },
        "regularity": {
            **{f"active days in {scale:g} horizons": np.log1p(count) for scale, count in present.items()},
            "active days ever": np.log1p(all_days),
            "one day only": all_days <= 1,
            "active periods, the recent counting most": 0.8 ** np.arange(len(periods)) @ periods,
            "length of the present spell": np.log1p(spell),
            "active days per day of tenure": np.log((all_days + 0.5) / (tenure + horizon / history.day / 2)),
            "mean idle gap": np.log1p(gaps["gap"]),
            "share of gaps over a horizon": gaps["long_gap"],
        },
        "trend": {
            "trend within the horizon": (2 * counts[0.5] - counts[1]) / (counts[1] + 1),
            "trend over two horizons": (2 * counts[1] - counts[2]) / (counts[2] + 1),
        },
        "tenure": {
            "tenure": np.log1p(tenure),
            "share of the collection since joining": np.minimum(
                tenure * history.day / np.maximum(at - history.start, 1), 1
            ),
            "lurking time": np.log1p(np.maximum(first - noticed, 0) / history.day),
        },
    } | _attention(history, users, at, counts[1])


def _account_times(history: History) -> Floats:
    created = epoch_ms(history.activity.users["created_at"])
    return np.where(created == NEVER, np.nan, created)


def _attention(history: History, users: Ints, at: Ints, activities: Ints) -> Themes:
    received, answered, start = history.received, history.answered, at - history.horizon
    answers, kinds = answered.means(users, start, at), history.posts.means(users, start, at)
    first_act = history.acts.earliest(users, at)
    return {
        "attention": {
            **{
                f"received in {scale:g} horizons": np.log1p(
                    received.count(users, at - int(scale * history.horizon), at)
                )
                for scale in (0.25, 1, 4)
            },
            "people who ever got in touch": np.log1p(received.total("first", users, NEVER, at)),
            "days since last contacted": np.log1p(
                np.fmin((at - received.latest(users, at)) / history.day, 8 * history.horizon / history.day)
            ),
            "times retweeted": np.log1p(received.total("retweet", users, start, at)),
            "followers": np.log1p(history.activity.users["followers"].to_numpy().astype(np.float64).clip(0)[users]),
        },
        "answers": {
            "replies received": np.log1p(answered.count(users, start, at)),
            "share answered": np.minimum(safe_divide(answered.total("first", users, start, at), activities), 1),
            "mean wait for an answer": np.log1p(answers["wait"]),
            "share of answers from newcomers": answers["newcomer"],
            "answered within a day of joining": answered.earliest(users, at) - first_act < history.day,
            "share of contacts that return another's": history.sent.means(users, start, at)["returned"],
        },
        "kind": {"share of retweets": kinds["retweet"], "share of replies": kinds["reply"]},
    }
