"""The report's sections on retention, by cohort and by community, and on neighbourhood churn."""

from datetime import datetime, timedelta
from itertools import pairwise

import polars as pl

from groundswell.analytics.collection import find_bursts
from groundswell.analytics.network.summary import ChurnStatus
from groundswell.report import charts
from groundswell.report.frames import (
    format_percent,
    select_main_communities,
)
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import format_day, format_horizon

_TITLE = "Who stays"
# The steps in which retention can be measured, shortest first.
_STEPS = {
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "fortnight": timedelta(weeks=2),
    "month": timedelta(days=30),
}
_MAX_STEPS = 20
_CURVES_PER_CHART = 6
_MIN_PEOPLE = 15
_SAMPLE_CAUTION = (
    "Silence here means silence in this collection: someone who leaves a keyword sample has not left the platform."
)
# The highest share of silent neighbours in each band.
_BANDS = {"none": 0.0, "up to a third": 0.34, "up to two thirds": 0.67, "more": 1.0}
# Neighbourhood churn is a leading finding if the top band's churn rate is over this many times the bottom band's.
_NOTABLE_RATIO = 1.3


def build_retention_section(data: ReportData, churn: ChurnStatus) -> Section:
    """Return the section on how many people come back, by cohort and by community."""
    activity = data.activity
    if churn["horizon"] is None or activity.start is None or activity.end is None:
        return _build_burst_section(data) or Section(_TITLE, [Missing(churn["reason"])])
    span = activity.end - activity.start
    unit = _choose_unit(span)
    step = _STEPS[unit]
    cohort_length = step * max(1, round(span / step / _CURVES_PER_CHART))
    active_ages = _list_active_ages(activity.actions, activity.start, step)
    people = active_ages.select("user", "first").unique()
    people = people.with_columns(
        # Someone counts at an age only if the data covers that whole step for them.
        covered=_count_steps(activity.end - pl.col("first"), step),
        cohort=_count_steps(pl.col("first") - activity.start, cohort_length),
    )
    overall = _measure_retention(people, active_ages)
    if overall.is_empty():
        return Section(_TITLE, [Missing("Too few people were followed for long enough to draw how many come back.")])
    summary = (
        f"{overall['share'][0]:.0%} of people came back in the {unit} after their first, "
        f"and {_format_share(churn['rate'])} of all who took part have been silent "
        f"for the last {format_horizon(churn['horizon'])}."
    )
    by_cohort = {
        f"From {activity.start + cohort_length * cohort:%d %b %Y}": _measure_retention(members, active_ages)
        for (cohort,), members in sorted(people.partition_by("cohort", as_dict=True).items())
    }
    by_community = _measure_community_retention(data, people, active_ages)
    blocks: list[Block] = [
        Text(f"{summary} {_SAMPLE_CAUTION}"),
        *_draw_curves("Retention by when people first took part", by_cohort, unit),
        *_draw_curves("Retention by community", by_community, unit),
    ]
    return Section(_TITLE, blocks, [Finding(75, summary)])


def _choose_unit(span: timedelta) -> str:
    """Return the name of the shortest step that covers a span in few enough steps, or else of the longest."""
    for unit, step in _STEPS.items():
        if span / step <= _MAX_STEPS:
            return unit
    return "month"


def _count_steps(duration: pl.Expr, step: timedelta) -> pl.Expr:
    """Return the number of whole steps in a duration."""
    return (duration / step).floor().cast(pl.Int64)


def _list_active_ages(actions: pl.DataFrame, start: datetime, step: timedelta) -> pl.DataFrame:
    """Return each `user`, the time of their `first` action, and each `age` in steps since then at which they acted."""
    actions = actions.filter(pl.col("at") >= start).with_columns(first=pl.col("at").min().over("user"))
    return actions.select("user", "first", age=_count_steps(pl.col("at") - pl.col("first"), step)).unique()


def _build_burst_section(data: ReportData) -> Section | None:
    """Return the section on who came back from one burst of collection to the next, or None without two bursts.

    Silence between bursts says nothing, since nothing was collected then.
    """
    bursts = []
    for start, end in find_bursts(data.activity):
        actions = data.activity.actions.filter(pl.col("at").is_between(start, end, "left"))
        bursts.append((format_day(start), set(actions["user"])))
    rows = [
        {"Burst from": day, "People": len(users), "Back for the next": len(users & next_users), "Next from": next_day}
        for (day, users), (next_day, next_users) in pairwise(bursts)
    ]
    if not rows:
        return None
    table = pl.DataFrame(rows).with_columns(Share=format_percent(pl.col("Back for the next") / pl.col("People")))
    last = table.row(-1, named=True)
    summary = (
        f"Of the {last['People']:,} people in the burst from {last['Burst from']}, "
        f"{last['Back for the next']:,} ({last['Share']}) came back for that from {last['Next from']}."
    )
    blocks: list[Block] = [Text(f"{summary} {_SAMPLE_CAUTION}"), TableBlock("From one burst to the next", table)]
    return Section(_TITLE, blocks, [Finding(75, summary)])


def _measure_retention(people: pl.DataFrame, active_ages: pl.DataFrame) -> pl.DataFrame:
    """Return the `share` of people who were active at each `age`, of those whom the data follows that long.

    Ages go from 1 to `_MAX_STEPS`. One with fewer than `_MIN_PEOPLE` is left out.
    """
    ages = pl.DataFrame({"age": range(1, _MAX_STEPS + 1)})
    followed = ages.with_columns(followed=pl.Series([(people["covered"] > age).sum() for age in ages["age"]]))
    active = active_ages.select("user", "age").join(people.select("user", "covered"), on="user")
    active = active.filter(pl.col("age") < pl.col("covered")).group_by("age").len("active")
    return (
        followed.filter(pl.col("followed") >= _MIN_PEOPLE)
        .join(active, on="age", how="left", maintain_order="left")
        .select("age", share=pl.col("active").fill_null(0) / pl.col("followed"))
    )


def _measure_community_retention(
    data: ReportData, people: pl.DataFrame, active_ages: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """Return the retention curve of each of the largest communities, by its label."""
    if data.communities is None:
        return {}
    people = people.with_columns(community=data.communities.gather(people["user"]))
    largest = select_main_communities(data).head(_CURVES_PER_CHART)
    return {
        label: _measure_retention(people.filter(community=community), active_ages)
        for community, label in largest.select("id", "label").iter_rows()
    }


def _draw_curves(title: str, curves: dict[str, pl.DataFrame], unit: str) -> list[Block]:
    """Return a chart of the retention curves, or nothing if all are empty."""
    series = {name: (curve["age"], curve["share"]) for name, curve in curves.items() if curve.height}
    if not series:
        return []
    age_axis = charts.make_axis(f"{unit}s since their first activity", dtick=1)
    share_axis = charts.make_share_axis(f"active in that {unit}")
    return [charts.draw_lines(title, series, age_axis, share_axis, height=400)]


def _format_share(share: float) -> str:
    """Return a whole percentage, without rounding up to 100%."""
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def build_neighbourhood_section(data: ReportData, churn: ChurnStatus) -> Section:
    """Return the section on whether people go silent when their neighbours have."""
    title = "Neighbourhood churn"
    users = data.tables["users"]
    if churn["horizon"] is None:
        return Section(title, [Missing("This needs to know who has left, which the data can't tell.")])
    known = users.filter(pl.col("churned").is_not_null(), pl.col("neighbour_churn_share").is_not_null())
    rates = _measure_churn_by_band(known)
    if rates.height < 2:
        reason = "Too few people have neighbours who themselves posted, so their leaving can't be compared."
        return Section(title, [Missing(reason)])
    exposed = known.filter(~pl.col("churned"), pl.col("neighbour_churn_share") >= 0.5, pl.col("neighbours_known") > 1)
    low = rates["churned"][0]
    high = rates["churned"][-1]
    summary = (
        f"Of people with the highest share of silent neighbours, {high:.0%} have gone silent too, "
        f"against {low:.0%} of those with the lowest."
    )
    labels = [
        f"Neighbours gone silent: {name} ({count:,} people)" for name, count in rates.select("band", "len").iter_rows()
    ]
    chart = charts.draw_bars(
        "Going silent, by the share of one's neighbours who have",
        labels,
        rates["churned"],
        "share who have gone silent",
        style=".0%",
    )
    caution = "People who joined together may also leave together, so this is an association."
    exposure = f"{exposed.height:,} people who are still active have lost half or more of their neighbours."
    priority = 55 if high > _NOTABLE_RATIO * low else 10
    return Section(title, [Text(f"{summary} {caution} {exposure}"), chart], [Finding(priority, summary)])


def _measure_churn_by_band(users: pl.DataFrame) -> pl.DataFrame:
    """Return the share of users who `churned` in each `band` of silent neighbours that has enough, lowest first."""
    silent_share = pl.col("neighbour_churn_share")
    band = pl.coalesce(pl.when(silent_share <= highest).then(pl.lit(name)) for name, highest in _BANDS.items())
    return (
        users.group_by(band=band)
        .agg(pl.len(), pl.col("churned").mean(), order=silent_share.max())
        .filter(pl.col("len") >= _MIN_PEOPLE)
        .sort("order")
    )
