"""Which petitions will succeed."""

import polars as pl

from groundswell.analytics.petitions.scoring import FEWEST_OF_A_CLASS
from groundswell.analytics.petitions.success import FOLDS
from groundswell.analytics.petitions.summary import ModelName, PetitionSummary
from groundswell.report.frames import format_percent, shorten
from groundswell.report.parts import Block, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import format_estimate
from groundswell.report.scores import draw_calibration, tabulate_scores

_MODELS: dict[ModelName, str] = {
    "wording": "title, text and tags alone",
    "goal": "the goal alone",
    "first_day": "with the first day's shares",
    "first_week": "with the first week's shares",
    "full": "the full model",
}
_ROWS_SHOWN = 10


def describe_findings(summary: PetitionSummary) -> list[str]:
    """Say how well success was predicted, or what is needed to predict it."""
    if not summary["models"]:
        return [_describe_lack_of_outcomes(summary)]
    counts = summary["outcomes"]
    scores = "; ".join(f"{_MODELS[name]} {format_estimate(each['auc'])}" for name, each in summary["models"].items())
    sentences = [
        f"Of the petitions, {counts['successful']:,} succeeded, {counts['failed']:,} failed and "
        f"{counts['unknown']:,} are undecided. AUC out of fold: {scores}."
    ]
    if count := summary["without_wording"]:
        sentences.append(f"{count:,} have no title or text, so the words in their address stand in.")
    if summary["outcomes_may_be_later"]:
        sentences.append("The outcomes that the model learned from are as collected, which may be after --as-of.")
    return sentences


def describe_method(summary: PetitionSummary) -> str:
    """Say how success was predicted, if it was."""
    if not summary["models"]:
        return ""
    return (
        "Petitions' success was predicted from their wording, updates, comments and shares, "
        f"in {FOLDS} stratified folds."
    )


def build_sections(data: ReportData, summary: PetitionSummary) -> list[Section]:
    """Return the section on the most signed and most promising petitions, and on their issues."""
    issues = data.tables["issues"].select(issue="id", Issue=pl.col("terms").list.head(4))
    petitions = data.tables["petitions"].join(issues, on="issue", how="left", maintain_order="left")
    petitions = petitions.with_columns(Petition=shorten(pl.coalesce("title", "id"), 110))
    largest = (
        petitions.drop_nulls("signatures").sort("signatures", descending=True, maintain_order=True).head(_ROWS_SHOWN)
    )
    overview: list[Block] = [
        TableBlock(
            "Most signed", largest.select("Petition", Signatures="signatures", Goal="goal", Succeeded="outcome")
        ),
        _count_by_issue(petitions),
    ]
    findings = []
    if largest.height:
        text = f"The most signed petition is “{largest['Petition'][0]}”, with {largest['signatures'][0]:,}."
        findings.append(Finding(40, text))
    if summary["calibration"] is None:
        return [Section("Petitions", [Missing(_describe_lack_of_outcomes(summary)), *overview], findings)]

    undecided = petitions.filter(pl.col("outcome").is_null()).drop_nulls("success_probability")
    promising = undecided.sort("success_probability", descending=True, maintain_order=True).head(_ROWS_SHOWN)
    promising = promising.select(
        "Petition", Signatures="signatures", Chance=format_percent(pl.col("success_probability"))
    )
    if promising.height:
        text = (
            f"The undecided petition likeliest to succeed is “{promising['Petition'][0]}”, at {promising['Chance'][0]}."
        )
        findings.insert(0, Finding(70, text))
    blocks: list[Block] = [
        Text(" ".join(describe_findings(summary))),
        TableBlock("Undecided petitions that are likeliest to succeed", promising),
        *overview,
        tabulate_scores(
            "Predicting success, out of fold", summary["models"], _MODELS, ("auc", "average_precision", "brier")
        ),
        draw_calibration(summary["calibration"]),
        tabulate_scores(
            "Hsieh, Li and Tripathi's classifiers, on all their modules", summary["classifiers"], {}, ("auc", "f1")
        ),
        tabulate_scores("Their modules, with boosted trees", summary["modules"], {}, ("auc", "f1")),
    ]
    return [Section("Petitions", blocks, findings)]


def _describe_lack_of_outcomes(summary: PetitionSummary) -> str:
    counts = summary["outcomes"]
    text = (
        f"Success can't be learned from {counts['successful']:,} successful and {counts['failed']:,} failed "
        f"petitions; {FEWEST_OF_A_CLASS} of each are needed."
    )
    if summary["without_goal"]:
        return f"{text} Give --success-at N for the petitions without a goal."
    if summary["short_of_goal"]:
        count = summary["short_of_goal"]
        return f"{text} {count:,} are short of their goal but may be open: --final counts them as failed."
    return text


def _count_by_issue(petitions: pl.DataFrame) -> TableBlock:
    outcome = pl.col("outcome")
    counts = (
        petitions.drop_nulls("Issue")
        .group_by("issue")
        .agg(
            pl.col("Issue").first(),
            Petitions=pl.len(),
            Succeeded=outcome.sum(),
            Failed=(~outcome).sum(),
            Undecided=outcome.null_count(),
        )
    )
    return TableBlock("Issues", counts.sort("Petitions", "issue", descending=[True, False]).drop("issue"))
