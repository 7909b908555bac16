"""What the data shows about how it was collected: in separate bursts, or by following certain hashtags."""

from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from groundswell.analytics.activity import Activity

WEEK = timedelta(weeks=1)
_DAY = timedelta(days=1)
# A step of time with less than this share of the mean step's actions is quiet.
QUIET_SHARE = 0.02
_FEWEST_ACTIONS_IN_BURST = 20
_MIN_SHARE_OF_ACTIONS_IN_BURSTS = 0.9
_MAX_SHARE_OF_TIME_IN_BURSTS = 0.5
_MIN_SHARE_OF_TAGGERS = 0.3
_FEWEST_TAGGERS = 100


class Burst(NamedTuple):
    """A period in which the collection was running."""

    start: datetime
    end: datetime


def find_bursts(activity: Activity, min_gap: timedelta = WEEK) -> list[Burst]:
    """Find the bursts of a collection that ran only now and then.

    Args:
        activity: The data.
        min_gap: The shortest quiet time that separates two bursts.

    Returns:
        The bursts in order, if they hold nine in ten actions and cover under half of the time. Otherwise none.
    """
    if activity.start is None or activity.end is None:
        return []
    step = min(_DAY, min_gap / 2)
    actions = activity.actions.filter(pl.col("at") >= activity.start)
    counts = actions.group_by(start=pl.col("at").dt.truncate(step)).len("actions").sort("start")
    mean_count = actions.height / max((activity.end - activity.start) / step, 1)
    busy = counts.filter(pl.col("actions") > QUIET_SHARE * mean_count)
    follows_gap = (pl.col("start").diff() - step >= min_gap).fill_null(False)
    bursts = (
        busy.group_by(burst=follows_gap.cum_sum(), maintain_order=True)
        .agg(pl.col("start").first(), pl.col("actions").sum(), end=pl.col("start").last() + step)
        .filter(pl.col("actions") >= _FEWEST_ACTIONS_IN_BURST)
    )
    if bursts.height < 2 or bursts["actions"].sum() < _MIN_SHARE_OF_ACTIONS_IN_BURSTS * actions.height:
        return []
    found = [Burst(*row) for row in bursts.select("start", "end").rows()]
    time_in_bursts = sum((burst.end - burst.start for burst in found), timedelta())
    return found if time_in_bursts < _MAX_SHARE_OF_TIME_IN_BURSTS * (found[-1].end - found[0].start) else []


def find_collection_hashtags(activity: Activity) -> pl.DataFrame:
    """Find the hashtags that the data was probably collected by. They would be in every community's or event's name.

    Returns:
        The `hashtag` number and `name` of each that three in ten users of hashtags used, if those are 100 or more.
    """
    tagger_count = activity.tag_uses["user"].n_unique()
    if tagger_count < _FEWEST_TAGGERS:
        return activity.hashtags.clear()
    users = activity.tag_uses.group_by("hashtag").len("users")
    common = users.filter(pl.col("users") >= _MIN_SHARE_OF_TAGGERS * tagger_count)
    return activity.hashtags.join(common, on="hashtag", how="semi")
