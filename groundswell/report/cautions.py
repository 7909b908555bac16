"""Sentences on the rows of the data that the measures pass over."""

import polars as pl

from groundswell.analytics.activity import TICK, Activity
from groundswell.report.phrases import format_day, join_with_and

_STRAYS_NAMED = 3


def list_cautions(activity: Activity, *, name_posts: bool) -> list[str]:
    """Return a sentence on any stray dates, and on any weights that make no tie.

    Args:
        activity: The data.
        name_posts: Whether the sentences may give posts' ids.
    """
    sentences = []
    if activity.start and activity.early_strays.height:
        strays = _describe_strays(activity.early_strays, "before", name_posts)
        sentences.append(f"{strays}. The collection is taken to begin on {format_day(activity.start)}.")
    if activity.end and activity.late_strays.height:
        strays = _describe_strays(activity.late_strays.reverse(), "after", name_posts)
        sentences.append(f"{strays}. The collection is taken to end on {format_day(activity.end - TICK)}.")
    weights = activity.dataset.interactions["weight"]
    if count := (weights <= 0).sum():
        sentences.append(f"{count:,} of {len(weights):,} interactions have a weight of zero or less, and make no tie.")
    return sentences


def _describe_strays(strays: pl.DataFrame, side: str, name_posts: bool) -> str:
    named = [
        f"post {post} on {format_day(time)}" if post and name_posts else f"one on {format_day(time)}"
        for time, post in strays.head(_STRAYS_NAMED).iter_rows()
    ]
    if strays.height > _STRAYS_NAMED:
        named.append(f"{strays.height - _STRAYS_NAMED:,} more")
    subject = "1 action is" if strays.height == 1 else f"{strays.height:,} actions are"
    return f"{subject} dated long {side} the rest: {join_with_and(named)}"
