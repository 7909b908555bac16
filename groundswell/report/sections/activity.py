"""Activity over time."""

import polars as pl

from groundswell.report import charts
from groundswell.report.parts import Missing, ReportData, Section, Text
from groundswell.report.sections.shared import bursts, day, step_for

_TITLE = "Activity over time"
_KINDS = {
    "original": "Original posts",
    "retweet": "Retweets",
    "reply": "Replies",
    "quote": "Quotes",
    "interaction": "Interactions",
    "signature": "Signatures",
}


def over_time(data: ReportData) -> Section:
    activity = data.activity
    if activity.start is None or activity.end is None:
        return Section(_TITLE, [Missing("Nothing in the data has a time, so activity can't be shown over time.")])
    timed = [
        activity.posts.select("at", "kind"),
        activity.dataset.interactions.select("at", kind=pl.lit("interaction")),
        activity.signatures.select("at", kind=pl.lit("signature")),
    ]
    rows = pl.concat(timed).filter(pl.col("at") >= activity.start)
    things, stretches = "posts" if activity.posts.height >= rows.height / 2 else "actions", bursts(data)
    unit, step = step_for(max(end - start for start, end in stretches or [(activity.start, activity.end)]), 240)
    counts = (
        rows.group_by(pl.col("at").dt.truncate(step), "kind").len().pivot("kind", index="at").fill_null(0).sort("at")
    )
    title = f"{things.capitalize()} per {unit}"
    panels = {
        f"{title}, from {day(start)}": counts.filter(pl.col("at").is_between(start, end, "left"))
        for start, end in stretches
    } or {title: counts}
    totals = pl.concat(panels.values()).select("at", total=pl.sum_horizontal(pl.exclude("at")))
    busiest, peak = totals.row(int(totals["total"].to_numpy().argmax()))
    when = {"day": day(busiest), "week": f"the week of {day(busiest)}", "month": f"{busiest:%B %Y}"}.get(
        unit, f"{busiest:%H:%M} UTC on {day(busiest)}"
    )
    peaked = (
        f"The busiest {unit} was {when}, with {peak:,} {things}, "
        f"against {totals['total'].median():,.0f} in a typical active {unit}."
    )
    drawn = [
        charts.stacked(
            name, panel["at"], {label: panel[kind] for kind, label in _KINDS.items() if kind in panel}, things
        )
        for name, panel in panels.items()
    ]

    by_user = activity.actions["user"].value_counts()["count"].sort(descending=True).to_numpy()
    findings = [(90, peaked)]
    if len(by_user) >= 20:
        core = max(1, len(by_user) // 10)
        findings.append(
            (
                60,
                f"The most active tenth of the {len(by_user):,} participants made "
                f"{by_user[:core].sum() / by_user.sum():.0%} of all {things}; "
                f"{(by_user == 1).mean():.0%} took part only once.",
            )
        )
    return Section(_TITLE, [Text(" ".join(text for _, text in findings)), *drawn], findings)
