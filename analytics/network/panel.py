"""Users' features as they stood at each of a series of dates."""

from datetime import UTC, datetime, timedelta
from functools import partial

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.analysis import analyze_network
from groundswell.analytics.network.communities import match_community_ids
from groundswell.analytics.settings import NetworkSettings, format_duration
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TIME
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.parallel import map_on_workers

MOST_DATES = 1000


def build_panel(
    activity: Activity, every: timedelta, settings: NetworkSettings, horizon: timedelta | None, seed: int
) -> pl.DataFrame:
    """Analyse the network as of each date. Dates count on from the first midnight, so later data moves none.

    Args:
        activity: The data.
        every: The time between dates.
        settings: The settings of each analysis.
        horizon: The silence that counts as leaving, or None to choose one at each date.
        seed: The seed of every random choice.

    Returns:
        A row for each date `as_of` and each user known by then.
    """
    if activity.start is None or activity.end is None:
        raise NotEnoughDataError("--every needs data with times, and this has none.")
    origin = activity.dataset.since or datetime.combine(activity.start.date(), datetime.min.time(), UTC)
    count = (activity.end - origin) // every
    if not 1 <= count <= MOST_DATES:
        raise UsageError(
            f"--every {format_duration(every)} gives {count:,} dates in this data; "
            f"it must give from 1 to {MOST_DATES:,}."
        )
    dates = [origin + every * step for step in range(1, count + 1)]
    frames: list[pl.DataFrame] = []
    for users in map_on_workers(partial(_analyze_as_of, activity.dataset, settings, horizon, seed), dates):
        if frames:
            earlier = users.select("id").with_row_index("user").join(frames[-1].select("id", "community"), on="id")
            labels = users["community"].to_numpy()
            users = users.with_columns(community=match_community_ids(labels, earlier)[labels])
        frames.append(users)
    return pl.concat(frames, how="diagonal_relaxed")


def _analyze_as_of(
    dataset: Dataset, settings: NetworkSettings, horizon: timedelta | None, seed: int, date: datetime
) -> pl.DataFrame:
    users = analyze_network(Activity(dataset.window(as_of=date)), settings, horizon, seed).tables["users"]
    loaded_columns = [name for name in dataset.users.columns if name != "id"]
    return users.drop(loaded_columns).with_columns(as_of=pl.lit(date, TIME))
