"""Retention by cohort and community, and neighbourhood churn."""

from datetime import timedelta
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

_STEPS = {
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "fortnight": timedelta(weeks=2),
    "month": timedelta(days=30),
}
_MOST_STEPS = 20
_COHORTS = 6
_FEWEST_PEOPLE = 15
_SAMPLE_CAUTION = (
    "Silence here means silence in this collection: someone who leaves a keyword sample has not left the platform."
)
_BANDS = {"none": 0.0, "up to a third": 0.34, "up to two thirds": 0.67, "more": 1.0}


def build_retention_section(data: ReportData, churn: ChurnStatus) -> Section:
    """Return the section on how many people come back, by cohort and by community."""
    activity = data.activity
    if churn["horizon"] is None or activity.start is None or activity.end is None:
        return _build_burst_section(data) or Section("Who stays", [Missing(churn["reason"])])
    span = activity.end - activity.start
    unit, step = next(
        ((unit, step) for unit, step in _STEPS.items() if span / step <= _MOST_STEPS), ("month", _STEPS["month"])
    )
    acts = activity.actions.filter(pl.col("at") >= activity.start).with_columns(first=pl.col("at").min().over("user"))
    acts = acts.select("user", "first", age=((pl.col("at") - pl.col("first")) / step).floor().cast(pl.Int64)).unique()
    # Someone counts at an age only if the data covers that whole step for them.
    people = (
        acts.select("user", "first")
        .unique()
        .with_columns(covered=((activity.end - pl.col("first")) / step).floor().cast(pl.Int64))
    )
    period = step * max(1, round(span / step / _COHORTS))
    people = people.with_columns(cohort=((pl.col("first") - activity.start) / period).floor().cast(pl.Int64))
    overall = _measure_retention(people, acts)
    if overall.height < 1:
        return Section(
            "Who stays", [Missing("Too few people were followed for long enough to draw how many come back.")]
        )
    cohorts = {
        f"From {activity.start + period * number:%d %b %Y}": _measure_retention(group, acts)
        for (number,), group in sorted(people.partition_by("cohort", as_dict=True).items())
    }
    summary = (
        f"{overall['share'][0]:.0%} of people came back in the {unit} after their first, "
        f"and {_format_share(churn['rate'])} of all who took part have been silent "
        f"for the last {format_horizon(churn['horizon'])}."
    )
    blocks: list[Block] = [
        Text(f"{summary} {_SAMPLE_CAUTION}"),
        *_draw_curves("Retention by when people first took part", cohorts, unit),
    ]
    if (by_user := data.communities) is not None:
        people = people.with_columns(community=by_user.gather(people["user"]))
        groups = {
            label: _measure_retention(people.filter(community=number), acts)
            for number, label in select_main_communities(data).head(_COHORTS).select("id", "label").iter_rows()
        }
        blocks += _draw_curves("Retention by community", groups, unit)
    return Section("Who stays", blocks, [Finding(75, summary)])


def _build_burst_section(data: ReportData) -> Section | None:
    """Where silence says nothing, coming back for the next burst still does."""
    crowds = [
        (format_day(start), set(data.activity.actions.filter(pl.col("at").is_between(start, end, "left"))["user"]))
        for start, end in find_bursts(data.activity)
    ]
    rows = [
        {"Burst from": began, "People": len(people), "Back for the next": len(people & later), "Next from": then}
        for (began, people), (then, later) in pairwise(crowds)
    ]
    if not rows:
        return None
    table = pl.DataFrame(rows).with_columns(Share=format_percent(pl.col("Back for the next") / pl.col("People")))
    began, people, back, then, share = table.row(-1)
    summary = f"Of the {people:,} people in the burst from {began}, {back:,} ({share}) came back for that from {then}."
    return Section(
        "Who stays",
        [Text(f"{summary} {_SAMPLE_CAUTION}"), TableBlock("From one burst to the next", table)],
        [Finding(75, summary)],
    )


def _measure_retention(people: pl.DataFrame, acts: pl.DataFrame) -> pl.DataFrame:
    """Return the `share` of people who were active at each `age`, of those whom the data follows that long."""
    watched = (
        people.select("user", age=pl.int_ranges(1, pl.min_horizontal("covered", _MOST_STEPS + 1)))
        .explode("age")
        .drop_nulls()
    )
    seen = watched.join(acts.select("user", "age", back=True), on=["user", "age"], how="left")
    return (
        seen.group_by("age")
        .agg(pl.len(), share=pl.col("back").fill_null(False).mean())
        .filter(pl.col("len") >= _FEWEST_PEOPLE)
        .sort("age")
    )


def _draw_curves(title: str, curves: dict[str, pl.DataFrame], unit: str) -> list[Block]:
    series = {name: (curve["age"], curve["share"]) for name, curve in curves.items() if curve.height}
    return (
        [
            charts.draw_lines(
                title,
                series,
                charts.make_axis(f"{unit}s since their first activity", dtick=1),
                charts.make_share_axis("still active"),
                height=400,
            )
        ]
        if series
        else []
    )


def _format_share(share: float) -> str:
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def build_neighbourhood_section(data: ReportData, churn: ChurnStatus) -> Section:
    """Return the section on whether people go silent when their neighbours have."""
    title = "Neighbourhood churn"
    users = data.tables["users"]
    if churn["horizon"] is None:
        return Section(title, [Missing("This needs to know who has left, which the data can't tell.")])
    known = users.filter(pl.col("churned").is_not_null(), pl.col("neighbour_churn_share").is_not_null())
    band = pl.coalesce(
        pl.when(pl.col("neighbour_churn_share") <= top).then(pl.lit(name)) for name, top in _BANDS.items()
    )
    rates = (
        known.group_by(band=band)
        .agg(pl.len(), pl.col("churned").mean(), order=pl.col("neighbour_churn_share").max())
        .filter(pl.col("len") >= _FEWEST_PEOPLE)
        .sort("order")
    )
    if rates.height < 2:
        return Section(
            title,
            [Missing("Too few people have neighbours who themselves posted, so their leaving can't be compared.")],
        )
    exposed = known.filter(
        ~pl.col("churned"), pl.col("neighbour_churn_share") >= 0.5, pl.col("neighbours_known") > 1
    ).height
    low = rates["churned"][0]
    high = rates["churned"][-1]
    summary = (
        f"Of people with the most silent neighbours, {high:.0%} have gone silent too, "
        f"against {low:.0%} of those with the fewest."
    )
    labels = [
        f"Neighbours gone silent: {name} ({count:,} people)" for name, count in rates.select("band", "len").iter_rows()
    ]
    chart = charts.draw_bars(
        "Going silent, by how many of one's neighbours have",
        labels,
        rates["churned"],
        "share who have gone silent",
        style=".0%",
    )
    caution = "People who joined together may also leave together, so this is an association."
    return Section(
        title,
        [
            Text(
                f"{summary} {caution} {exposed:,} people who are still active have lost half or more of their "
                "neighbours."
            ),
            chart,
        ],
        [Finding(55 if high > 1.3 * low else 10, summary)],
    )
