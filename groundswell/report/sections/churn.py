"""Who is at risk of leaving."""

import polars as pl

from groundswell.analytics.churn.summary import ChurnSummary, ModelName
from groundswell.report import charts
from groundswell.report.frames import display_name, format_percent
from groundswell.report.parts import Block, Chart, Finding, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import format_estimate, format_horizon, spell_key
from groundswell.report.scores import draw_calibration, tabulate_scores

_MIN_RISK_LISTED = 0.5
_DRIVERS_SHOWN = 8
_MODELS: dict[ModelName, str] = {
    "recency": "recency alone",
    "with_network": "all, with the network",
    "blend": "their blend",
}
_ACTIVITY_LEVELS = {
    "everyone": "everyone",
    "one_day": "active on 1 day",
    "two_or_three_days": "on 2 or 3 days",
    "four_days_or_more": "on 4 days or more",
}


def describe_findings(summary: ChurnSummary) -> list[str]:
    """Say how many users are expected to leave, and how well the backtest went."""
    sentences = [
        f"About {summary['expected_to_leave']:,.0f} of {summary['eligible']:,} active users are expected to leave "
        f"within {format_horizon(summary['horizon'])}."
    ]
    backtest = summary["backtest"]
    if backtest is None:
        return [*sentences, "There is too little history for a backtest, so these risks are unchecked."]
    chosen = backtest["models"][summary["model"]]
    sentences.append(
        f"Backtest on {chosen['cases']:,} cases ({chosen['positives']:,} left): AUC {format_estimate(chosen['auc'])}; "
        f"recency alone {format_estimate(backtest['models']['recency']['auc'])}."
    )
    if gain := backtest["network_gain"]:
        verdict = "helps" if gain["low"] > 0 else "adds nothing clear"
        sentences.append(f"The network {verdict}: it changes the AUC by {format_estimate(gain)}.")
    if summary["uses_collected_counts"]:
        sentences.append("Follower counts are as collected, so the backtest saw them early; --as-of leaves them out.")
    return sentences


def describe_method(summary: ChurnSummary) -> str:
    """Say how the risks were predicted."""
    backtest = summary["backtest"]
    tested = f" and backtested on the latest {len(backtest['cutoffs'])}" if backtest else ""
    return (
        f"Churn risk blends logistic regression and boosted trees, trained on {summary['trained_on']['cutoffs']} "
        f"earlier cutoffs with a horizon of {summary['horizon']}{tested}."
    )


def build_sections(data: ReportData, summary: ChurnSummary) -> list[Section]:
    """Return the section on who may leave, why, and how far to trust that."""
    findings = describe_findings(summary)
    drivers = dict(list(summary["drivers"].items())[:_DRIVERS_SHOWN])
    themes = [spell_key(theme).capitalize() for theme in drivers]
    blocks: list[Block] = [
        Text(" ".join(findings)),
        _list_influential_at_risk(data.tables.get("users", data.tables["churn"])),
        charts.draw_bars("What drives the risk", themes, drivers.values(), "mean effect on the log odds", style=".2f"),
    ]
    if summary["by_neighbours"]:
        blocks.append(_draw_neighbour_effect(summary))
    if summary["loyal_share"] is not None:
        loyalty = (
            f"Loyalty: {summary['loyal_share']:.0%} of those who dealt mostly with one community did so again in the "
            "latest horizon."
        )
        blocks.append(Text(loyalty))
    if backtest := summary["backtest"]:
        blocks.append(tabulate_scores("Backtest, with 95% intervals", backtest["models"], _MODELS))
        blocks.append(draw_calibration(backtest["calibration"]))
    return [Section("Who may leave", blocks, [Finding(78, findings[0])])]


def _list_influential_at_risk(users: pl.DataFrame) -> TableBlock:
    users = users.with_columns(Account=display_name(users))
    expected_loss = pl.col("influence") * pl.col("churn_risk")
    at_risk = users.filter(pl.col("churn_risk") >= _MIN_RISK_LISTED)
    at_risk = at_risk.sort(expected_loss, descending=True, maintain_order=True).head(10)
    table = at_risk.select(
        "Account",
        format_percent(pl.col("churn_risk")).alias("Risk"),
        pl.col("reasons").alias("Why"),
        pl.col("contact").replace(users["id"], users["Account"]).alias("Closest active contact"),
    )
    return TableBlock("Influential people at risk", table)


def _draw_neighbour_effect(summary: ChurnSummary) -> Chart:
    series = {}
    for level, name in _ACTIVITY_LEVELS.items():
        if rows := [row for row in summary["by_neighbours"] if row["activity"] == level]:
            series[name] = ([row["share"] for row in rows], [row["churned"] for row in rows])
    return charts.draw_lines(
        "Leaving, against the share of neighbours who had left, also at equal activity",
        series,
        charts.make_share_axis("neighbours who had left"),
        charts.make_share_axis("who then left"),
    )
