"""How long a silence counts as leaving, and whether silence means anything in this collection."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.settings import format_duration
from groundswell.graph.errors import NotEnoughDataError

DAY = timedelta(days=1)
_HORIZON_DAYS = (2, 3, 5, 7, 14, 21, 28, 42, 60, 90, 180)
_RETURNS_COVERED = 0.9
_HORIZONS_IN_SPAN = 4
_FEWEST_RETURNS = 10
# Fewer actions than this can't show whether a collection has holes.
_FEWEST_TO_JUDGE = 200
_ACTIONS_PER_BIN = 20
_QUIET = 0.02


def horizon_for(activity: Activity, given: timedelta | None) -> timedelta:
    """The given horizon, else one within which nine in ten returns happen. Raises if silence would mean nothing."""
    if activity.start is None or activity.end is None or activity.actions.is_empty():
        raise NotEnoughDataError(
            "Churn needs posts, interactions or signatures with a user and a time, and there are none."
        )
    span = activity.end - activity.start
    if given and activity.end - activity.actions["at"][0] <= given:
        raise NotEnoughDataError(
            f"The collection is too short for churn: it spans less than the horizon of {format_duration(given)}."
        )
    horizon = given or _from_gaps(activity, span)
    _require_continuity(activity, activity.start, activity.end, horizon)
    return horizon


def is_covered(times: pl.Series, start: datetime, end: datetime) -> bool:
    """Whether the collection was running in `[start, end)`: no half of it has next to nothing beside the usual rate."""
    half = (end - start) / 2
    edges = times.search_sorted(pl.Series([start, start + half, end]).cast(times.dtype)).to_numpy().astype(np.int64)
    usual = edges[2] * (half / max(end - times[int(edges[2] * 0.005)], half)) if edges[2] else 0
    return usual < _ACTIONS_PER_BIN or edges[2] < _FEWEST_TO_JUDGE or bool(np.diff(edges).min() > _QUIET * usual)


def _from_gaps(activity: Activity, span: timedelta) -> timedelta:
    affordable = [days for days in _HORIZON_DAYS if days * DAY * _HORIZONS_IN_SPAN <= span]
    if not affordable:
        raise NotEnoughDataError(
            f"The collection is too short for churn: it spans {span / DAY:.1f} days, and needs 8 or a --horizon."
        )
    days = activity.actions.select("user", day=pl.col("at").dt.epoch("d")).unique().sort("user", "day")
    gaps = days.select("user", gap=pl.col("day").diff()).filter(pl.col("user") == pl.col("user").shift())
    if gaps.height < _FEWEST_RETURNS:
        raise NotEnoughDataError(
            "Too few users came back on another day to tell how long a silence means leaving. Give a --horizon."
        )
    # Each user counts once, or a few daily bots would set the pace for everyone.
    usual = gaps.group_by("user").agg(pl.col("gap").median())["gap"].quantile(_RETURNS_COVERED) or 0
    return next((days for days in affordable if days >= usual), affordable[-1]) * DAY


def _require_continuity(activity: Activity, start: datetime, end: datetime, horizon: timedelta) -> None:
    times = activity.actions["at"]
    recent = times.filter(times >= start).dt.epoch("ms").to_numpy()
    if len(recent) >= _FEWEST_TO_JUDGE:
        bins = int(min((end - start) / min(horizon / 2, 7 * DAY), len(recent) / _ACTIONS_PER_BIN))
        counts = np.histogram(recent[int(len(recent) * 0.005) :], max(bins, 1))[0]
        if (counts <= _QUIET * counts.mean()).mean() > 0.5:
            raise NotEnoughDataError(
                "The collection is separate bursts, so a user's silence between them says nothing about leaving. "
                "The report tells how many came back from one to the next."
            )
    if not is_covered(times, end - horizon, end):
        raise NotEnoughDataError(
            f"The collection all but stops in the last {format_duration(horizon)}, so silence there says nothing. "
            "Try an earlier --as-of."
        )
