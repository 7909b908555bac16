"""What most raises each user's risk, and the figures that show it. `report/reasons.py` puts them in words."""

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.samples import CutoffSample
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.timeline import DAY

_REASONS_PER_USER = 3
_MIN_EFFECT = 0.05


def sum_by_theme(sample: CutoffSample, contributions: Floats) -> dict[str, Floats]:
    """Sum the features' contributions by theme, because related features share their credit at random."""
    themes = np.array([feature.theme for feature in sample.features])
    return {theme: contributions[:, themes == theme].sum(axis=1) for theme in dict.fromkeys(themes.tolist())}


def find_reasons(history: History, sample: CutoffSample, effects: dict[str, Floats]) -> pl.DataFrame:
    """Find the themes that most raise each case's risk.

    Args:
        history: What the users did.
        sample: The cases.
        effects: Each theme's effect on each case's logit.

    Returns:
        A row for each case, with up to three `themes`, strongest first, and the figures that describe the user.
    """
    users = sample.cases.users
    now = sample.cases.at
    last_active = history.acts.find_latest(users, now)
    columns = {feature.name: column for feature, column in zip(sample.features, sample.columns.T, strict=True)}
    figures = {
        "themes": _rank_themes(effects),
        "days_silent": (now - last_active) / DAY,
        "days_before_last_visit": (last_active - history.visits.find_latest(users, now, 2)) / DAY,
        "days_known": (now - history.acts.find_earliest(users, now)) / DAY,
        "actions": history.acts.count(users, now - history.horizon, now),
        "active_days": _count_active_days(history, users, now),
        "silent_neighbour_share": columns.get("neighbour_churn_share", np.zeros(len(users))),
    }
    return pl.DataFrame(figures, nan_to_null=True)


def _rank_themes(effects: dict[str, Floats]) -> pl.Series:
    by_case = np.array(list(effects.values())).T
    strongest = np.argsort(-by_case, axis=1, kind="stable")[:, :_REASONS_PER_USER]
    is_notable = np.take_along_axis(by_case, strongest, axis=1) > _MIN_EFFECT
    names = pl.Series(list(effects))
    places = [
        pl.when(pl.Series(notable)).then(names.gather(themes))
        for themes, notable in zip(strongest.T, is_notable.T, strict=True)
    ]
    return pl.select(pl.concat_list(places).list.drop_nulls()).to_series()


def _count_active_days(history: History, users: Ints, now: Ints) -> Ints:
    """Count the days of the horizon, going back from its end, on which each user acted."""
    start = now - history.horizon
    active_days = np.zeros(len(users), np.int64)
    for days_back in range(int(np.ceil(history.horizon / DAY))):
        day_end = now - days_back * DAY
        active_days += history.acts.count(users, np.maximum(day_end - DAY, start), day_end) > 0
    return active_days
