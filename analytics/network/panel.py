"""Users' features as they stood at each of a series of dates."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.network import communities
from groundswell.analytics.network.analysis import analyze
from groundswell.analytics.parallel import map_on_workers
from groundswell.analytics.settings import NetworkSettings, Window, format_duration
from groundswell.graph import features
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TIME
from groundswell.graph.errors import NotEnoughDataError, UsageError

MOST_DATES = 1000


def panel(activity: Activity, window: Window, settings: NetworkSettings, every: timedelta) -> pl.DataFrame:
    """A row for each date and each user known by then.

    Dates count on from the first midnight, so later data moves none.
    """
    if activity.start is None or activity.end is None:
        raise NotEnoughDataError("--every needs data with times, and this has none.")
    origin = window.since or datetime.combine(activity.start.date(), datetime.min.time(), UTC)
    count = (activity.end - origin) // every
    if not 1 <= count <= MOST_DATES:
        raise UsageError(
            f"--every {format_duration(every)} gives {count:,} dates in this data; "
            f"it must give from 1 to {MOST_DATES:,}."
        )
    dates = [origin + every * step for step in range(1, count + 1)]
    frames: list[pl.DataFrame] = []
    for users in map_on_workers(partial(_as_of, activity.dataset, window, settings), dates):
        if frames:
            earlier = users.select("id").with_row_index("user").join(frames[-1].select("id", "community"), on="id")
            labels = users["community"].to_numpy()
            users = users.with_columns(community=communities.match_community_ids(labels, earlier)[labels])
        frames.append(users)
    return pl.concat(frames)


def _as_of(dataset: Dataset, window: Window, settings: NetworkSettings, date: datetime) -> pl.DataFrame:
    users = analyze(Activity(dataset.window(as_of=date)), replace(window, as_of=date), settings).tables["users"]
    return users.select("id", *(column.name for column in features.USER_FEATURES), as_of=pl.lit(date, TIME))
