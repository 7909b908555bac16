"""Who is at risk of leaving."""

import polars as pl

from groundswell.report import charts
from groundswell.report.parts import Block, ReportData, Section, TableBlock, Text, display_name, percent
from groundswell.report.sections.shared import MEASURES, calibration_chart, score_table

_AT_RISK = 0.5


def churn(data: ReportData) -> Section:
    details = data.details["churn"]
    blocks: list[Block] = [
        Text(" ".join(details["says"]).removeprefix("Churn: ").replace("about", "About", 1)),
        _valuable(data),
    ]
    drivers = dict(list(details["drivers"].items())[:8])
    blocks.append(
        charts.bars(
            "What drives the risk",
            map(str.capitalize, drivers),
            drivers.values(),
            "mean effect on the log odds",
            style=".2f",
        )
    )
    if rates := details["by_neighbours"]:
        groups = pl.DataFrame(rates).partition_by("activity", as_dict=True)
        series = {str(level): (group["share"], group["churned"]) for (level,), group in groups.items()}
        title = "Leaving, against the share of neighbours who had left, also at equal activity"
        blocks.append(
            charts.lines(
                title, series, charts.share_axis("neighbours who had left"), charts.share_axis("who then left")
            )
        )
    if details["loyal_share"] is not None:
        blocks.append(
            Text(
                f"Loyalty: {details['loyal_share']:.0%} of those who dealt mostly with one community did so "
                "again in the latest horizon."
            )
        )
    if backtest := details["backtest"]:
        blocks += [
            score_table("Backtest, with 95% intervals", backtest["models"], "Features", MEASURES),
            calibration_chart(backtest["calibration"]),
        ]
    finding = (
        f"About {details['expected_to_leave']:,.0f} of the {details['eligible']:,} people now active are expected to "
        f"leave in the next {details['horizon'].replace('d', ' days')}."
    )
    return Section("Who may leave", blocks, [(78, finding)])


def _valuable(data: ReportData) -> TableBlock:
    users = data.tables.get("churn", data.tables.get("users"))
    assert users is not None
    users = users.with_columns(Account=display_name(users))
    at_risk = (
        users.filter(pl.col("churn_risk") >= _AT_RISK)
        .sort(pl.col("influence") * pl.col("churn_risk"), descending=True, maintain_order=True)
        .head(10)
    )
    contact = pl.col("contact").replace(users["id"], users["Account"]).alias("Closest active contact")
    return TableBlock(
        "Influential people at risk",
        at_risk.select("Account", percent(pl.col("churn_risk")).alias("Risk"), pl.col("reasons").alias("Why"), contact),
    )
