"""Activity over time."""

from datetime import datetime, timedelta

import polars as pl

from groundswell.analytics.collection import Burst, find_bursts
from groundswell.report import charts
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, Text
from groundswell.report.phrases import format_day

_TITLE = "Activity over time"
_KINDS = {
    "original": "Original posts",
    "retweet": "Retweets",
    "reply": "Replies",
    "quote": "Quotes",
    "interaction": "Interactions",
    "signature": "Signatures",
}
_MOST_PANELS = 8
_MOST_BARS = 240
_FEWEST_PARTICIPANTS = 20
_UNIT_LENGTHS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
}
_POLARS_UNITS = {"minute": "1m", "hour": "1h", "day": "1d", "week": "1w", "month": "1mo"}


def find_periods_to_draw(data: ReportData) -> list[Burst]:
    """Return the bursts of the collection, if it is a few of them. Each then gets a chart of its own."""
    bursts = find_bursts(data.activity)
    return bursts if len(bursts) <= _MOST_PANELS else []


def build_activity_section(data: ReportData) -> Section:
    """Return the section with the charts of activity, its peak, and how concentrated it is."""
    activity = data.activity
    if activity.start is None or activity.end is None:
        return Section(_TITLE, [Missing("Nothing in the data has a time, so activity can't be shown over time.")])
    by_kind = [
        activity.posts.select("at", "kind"),
        activity.dataset.interactions.select("at", kind=pl.lit("interaction")),
        activity.signatures.select("at", kind=pl.lit("signature")),
    ]
    actions = pl.concat(by_kind).filter(pl.col("at").is_between(activity.start, activity.end, "left"))
    noun = "posts" if activity.posts.height >= actions.height / 2 else "actions"
    periods = find_periods_to_draw(data)
    longest = max((end - start for start, end in periods), default=activity.end - activity.start)
    unit = next((name for name, length in _UNIT_LENGTHS.items() if longest / length <= _MOST_BARS), "month")
    steps = actions.group_by(pl.col("at").dt.truncate(_POLARS_UNITS[unit]), "kind").len()
    counts = steps.pivot("kind", index="at").fill_null(0).sort("at")

    title = f"{noun.capitalize()} per {unit}"
    panels = {
        f"{title}, from {format_day(start)}": counts.filter(pl.col("at").is_between(start, end, "left"))
        for start, end in periods
    }
    panels = {name: panel for name, panel in panels.items() if panel.height} or {title: counts}
    findings = [_describe_peak(pl.concat(panels.values()), unit, noun), *_describe_concentration(data, noun)]
    blocks: list[Block] = [Text(" ".join(finding.text for finding in findings))]
    for name, panel in panels.items():
        series = {label: panel[kind] for kind, label in _KINDS.items() if kind in panel}
        blocks.append(charts.draw_stacked_bars(name, panel["at"], series, noun))
    return Section(_TITLE, blocks, findings)


def _describe_peak(counts: pl.DataFrame, unit: str, noun: str) -> Finding:
    totals = counts.select("at", total=pl.sum_horizontal(pl.exclude("at")))
    busiest, peak = totals.row(int(totals["total"].to_numpy().argmax()))
    text = (
        f"The busiest {unit} was {_name_step(busiest, unit)}, with {peak:,} {noun}, "
        f"against {totals['total'].median():,.0f} in a typical active {unit}."
    )
    return Finding(90, text)


def _name_step(start: datetime, unit: str) -> str:
    day = format_day(start)
    names = {"day": day, "week": f"the week of {day}", "month": f"{start:%B %Y}"}
    return names.get(unit, f"{start:%H:%M} UTC on {day}")


def _describe_concentration(data: ReportData, noun: str) -> list[Finding]:
    counts = data.activity.actions["user"].value_counts()["count"].sort(descending=True).to_numpy()
    if len(counts) < _FEWEST_PARTICIPANTS:
        return []
    top_share = counts[: len(counts) // 10].sum() / counts.sum()
    text = (
        f"The most active tenth of the {len(counts):,} participants made {top_share:.0%} of all {noun}; "
        f"{(counts == 1).mean():.0%} took part only once."
    )
    return [Finding(60, text)]
