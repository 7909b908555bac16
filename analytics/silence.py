"""How long a silence counts as leaving, and whether silence means anything in this collection."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.collection import QUIET_SHARE, WEEK, find_bursts
from groundswell.analytics.settings import format_duration
from groundswell.graph.errors import NotEnoughDataError

DAY = timedelta(days=1)
_HORIZON_DAYS = (2, 3, 5, 7, 14, 21, 28, 42, 60, 90, 180)
_SHARE_OF_RETURNS_COVERED = 0.9
_FEWEST_HORIZONS_IN_SPAN = 4
_FEWEST_RETURNS = 10
# Fewer actions than these can't show whether a collection has holes.
_FEWEST_ACTIONS_IN_ALL = 200
_FEWEST_ACTIONS_EXPECTED = 20
# The earliest actions may be old tweets that came along with a response.
_SHARE_OF_STRAYS = 0.005


def choose_horizon(activity: Activity, given: timedelta | None) -> timedelta:
    """Choose the length of silence that counts as leaving.

    Args:
        activity: The data.
        given: The user's choice. Without one, the horizon covers nine in ten users' usual gap between active days.

    Raises:
        NotEnoughDataError: If silence would say nothing in this data.
    """
    if activity.start is None or activity.end is None or activity.actions.is_empty():
        raise NotEnoughDataError(
            "Churn needs posts, interactions or signatures with a user and a time, and there are none."
        )
    if given and activity.end - activity.actions["at"][0] <= given:
        raise NotEnoughDataError(
            f"The collection is too short for churn: it spans less than the horizon of {format_duration(given)}."
        )
    horizon = given or _choose_from_gaps(activity, activity.end - activity.start)
    if activity.actions.height >= _FEWEST_ACTIONS_IN_ALL and find_bursts(activity, min(horizon, WEEK)):
        raise NotEnoughDataError(
            "The collection is separate bursts, so a user's silence between them says nothing about leaving. "
            "The report tells how many came back from one to the next."
        )
    if not is_covered(activity.actions["at"], activity.end - horizon, activity.end):
        raise NotEnoughDataError(
            f"The collection all but stops in the last {format_duration(horizon)}, so silence there says nothing. "
            "Try an earlier --as-of."
        )
    return horizon


def is_covered(times: pl.Series, start: datetime, end: datetime) -> bool:
    """Say whether the collection was running in `[start, end)`: neither half is quiet beside the usual rate.

    Args:
        times: The times of all actions, in order.
        start: The start of the period.
        end: Its end.
    """
    half = (end - start) / 2
    boundaries = pl.Series([start, start + half, end]).cast(times.dtype)
    actions_before = times.search_sorted(boundaries).to_numpy().astype(np.int64)
    total = actions_before[-1]
    if total < _FEWEST_ACTIONS_IN_ALL:
        return True
    collection_start = times[int(total * _SHARE_OF_STRAYS)]
    expected_per_half = total * (half / max(end - collection_start, half))
    if expected_per_half < _FEWEST_ACTIONS_EXPECTED:
        return True
    return bool(np.diff(actions_before).min() > QUIET_SHARE * expected_per_half)


def _choose_from_gaps(activity: Activity, span: timedelta) -> timedelta:
    possible = [days for days in _HORIZON_DAYS if days * DAY * _FEWEST_HORIZONS_IN_SPAN <= span]
    if not possible:
        raise NotEnoughDataError(
            f"The collection is too short for churn: it spans {span / DAY:.1f} days, and needs 8 or a --horizon."
        )
    active_days = activity.actions.select("user", day=pl.col("at").dt.epoch("d")).unique().sort("user", "day")
    gaps = active_days.select("user", gap=pl.col("day").diff()).filter(pl.col("user") == pl.col("user").shift())
    if gaps.height < _FEWEST_RETURNS:
        raise NotEnoughDataError(
            "Too few users came back on another day to tell how long a silence means leaving. Give a --horizon."
        )
    # Each user counts once, or a few daily bots would set the pace for everyone.
    usual_gaps = gaps.group_by("user").agg(pl.col("gap").median())["gap"]
    long_gap = usual_gaps.quantile(_SHARE_OF_RETURNS_COVERED) or 0
    return next((days for days in possible if days >= long_gap), possible[-1]) * DAY
