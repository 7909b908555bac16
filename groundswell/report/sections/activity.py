"""Activity over time."""

import polars as pl

from groundswell.report import charts
from groundswell.report.parts import Material, Missing, Section, Text
from groundswell.report.sections.shared import day, step_for

_TITLE = "Activity over time"
_KINDS = {
    "original": "Original posts",
    "retweet": "Retweets",
    "reply": "Replies",
    "quote": "Quotes",
    "interaction": "Interactions",
    "signature": "Signatures",
}


def over_time(material: Material) -> Section:
    activity = material.activity
    if activity.start is None or activity.end is None:
        return Section(_TITLE, [Missing("Nothing in the data has a time, so activity can't be shown over time.")])
    timed = [
        activity.posts.select("at", "kind"),
        activity.dataset.interactions.select("at", kind=pl.lit("interaction")),
        activity.signatures.select("at", kind=pl.lit("signature")),
    ]
    rows = pl.concat(timed).filter(pl.col("at") >= activity.start)
    unit, step = step_for(activity.end - activity.start, 240)
    counts = (
        rows.group_by(pl.col("at").dt.truncate(step), "kind").len().pivot("kind", index="at").fill_null(0).sort("at")
    )
    totals = counts.select(pl.sum_horizontal(pl.exclude("at"))).to_series()
    peak, busiest = int(totals.to_numpy().max()), counts["at"][int(totals.to_numpy().argmax())]
    when = {"day": day(busiest), "week": f"the week of {day(busiest)}", "month": f"{busiest:%B %Y}"}.get(
        unit, f"{busiest:%H:%M} UTC on {day(busiest)}"
    )
    things = "posts" if activity.posts.height >= rows.height / 2 else "actions"
    peaked = (
        f"The busiest {unit} was {when}, with {peak:,} {things}, against {totals.median():,.0f} in a typical active "
        f"{unit}."
    )
    chart = charts.stacked(
        f"{things.capitalize()} per {unit}",
        counts["at"],
        {name: counts[kind] for kind, name in _KINDS.items() if kind in counts.columns},
        things,
    )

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
    return Section(_TITLE, [Text(" ".join(text for _, text in findings)), chart], findings)
