"""Which petitions will succeed, and how well they can be recommended."""

import polars as pl

from groundswell.report.parts import Block, Missing, ReportData, Section, TableBlock, Text, percent, shortened
from groundswell.report.sections.shared import MEASURES, calibration_chart, records_table, score_table


def success(data: ReportData) -> Section:
    details, issues = (
        data.details["petitions"],
        data.tables["issues"].select(issue="id", Issue=pl.col("terms").list.head(4)),
    )
    petitions = data.tables["petitions"].join(issues, on="issue", how="left", maintain_order="left")
    petitions = petitions.with_columns(Petition=shortened(pl.coalesce("title", "id"), 110))
    won = pl.col("outcome")
    by_issue = (
        petitions.drop_nulls("Issue")
        .group_by("issue")
        .agg(
            pl.col("Issue").first(),
            Petitions=pl.len(),
            Succeeded=won.sum(),
            Failed=(~won).sum(),
            Undecided=won.null_count(),
        )
    )
    overview = TableBlock("Issues", by_issue.sort("Petitions", "issue", descending=[True, False]).drop("issue"))
    largest = petitions.drop_nulls("signatures").sort("signatures", descending=True, maintain_order=True).head(10)
    signed = TableBlock("Most signed", largest.select("Petition", Signatures="signatures", Goal="goal", Succeeded=won))
    leading = [
        (40, f"The most signed petition is “{name}”, with {count:,}.")
        for name, count in largest.select("Petition", "signatures").head(1).rows()
    ]
    if "models" not in details:
        return Section("Petitions", [Missing(details["says"][0]), signed, overview], leading)
    hopeful = (
        petitions.filter(pl.col("outcome").is_null())
        .sort("success_probability", descending=True, maintain_order=True)
        .head(10)
    )
    measures = {key: MEASURES[key] for key in ("auc", "average_precision", "brier")}
    blocks: list[Block] = [
        Text(" ".join(details["says"]).removeprefix("Petitions: ")),
        TableBlock(
            "Undecided petitions that are likeliest to succeed",
            hopeful.select("Petition", Signatures="signatures", Chance=percent(pl.col("success_probability"))),
        ),
        signed,
        overview,
        score_table("Predicting success, out of fold", details["models"], "From", measures),
        calibration_chart(details["calibration"]),
    ]
    for key, title in (
        ("classifiers", "Hsieh, Li and Tripathi's classifiers, on all their modules"),
        ("modules", "Their modules, with boosted trees"),
    ):
        blocks.append(
            records_table(
                title, [{key[:-1]: name, "AUC": each["auc"], "F1": each["f1"]} for name, each in details[key].items()]
            )
        )
    findings = (
        [
            (
                70,
                f"The undecided petition likeliest to succeed is “{hopeful['Petition'][0]}”, "
                f"at {hopeful['success_probability'][0]:.0%}.",
            )
        ]
        if hopeful.height
        else []
    )
    return Section("Petitions", blocks, findings + leading)


def recommendations(data: ReportData) -> Section:
    details = data.details["recommendations"]
    blocks: list[Block] = [Text(" ".join(details["says"]).removeprefix("Recommendations: "))]
    if "hit_rates" in details:
        blocks.append(records_table("How often a user's next petition was recommended", details["hit_rates"]))
    return Section(
        "Recommending petitions", [*blocks, records_table("The quality of lists of 10 to 40", details["lists"])]
    )
