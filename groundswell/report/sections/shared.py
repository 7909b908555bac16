"""What several sections need."""

from datetime import datetime, timedelta
from typing import Any

import polars as pl

from groundswell.report.charts import COLOURS, lines, share_axis
from groundswell.report.parts import Chart, ReportData, TableBlock, shortened

MEASURES = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "lift": "Lift in the top tenth",
}
_QUIET, _FEWEST_IN_A_BURST, _MOST_BURSTS = 0.005, 100, 8
_STEPS = {"minute": "1m", "hour": "1h", "day": "1d", "week": "1w", "month": "1mo"}
_LENGTHS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
}


def step_for(span: timedelta, most: int) -> tuple[str, str]:
    """The finest unit of time that cuts the span into at most so many steps: its name, and polars' name for it."""
    name = next((name for name, length in _LENGTHS.items() if span / length <= most), "month")
    return name, _STEPS[name]


def day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def written_posts(data: ReportData) -> tuple[pl.DataFrame, str]:
    """Posts other than retweets with their `engagement`, and what that counts: the platform's figure, if usual."""
    posts = data.tables["tweets"].filter(pl.col("kind") != "retweet")
    if (
        posts["retweets"].null_count() < posts.height / 2
        and posts["retweets"].sum() >= posts["retweets_received"].sum() / 2
    ):
        # A stranger's post that is here only because someone quoted it earned its count elsewhere.
        only_quoted = (pl.col("quotes_received") > 0) & (pl.col("retweets_received") == 0)
        outside = only_quoted.all().over("author")
        return posts.filter(~outside).with_columns(engagement="retweets").drop_nulls("engagement"), "retweets"
    responses = pl.col("retweets_received") + pl.col("replies_received")
    return posts.with_columns(engagement=responses), "retweets and replies"


def usual_engagement() -> pl.Expr:
    """The mean without the best twentieth, or the best one, since a single viral post would decide any ranking."""
    return pl.col("engagement").sort().head(pl.len() - (pl.len() + 19) // 20).mean()


def per_post(counted: str) -> str:
    return f"{counted} per post, leaving out the best twentieth"


def bursts(data: ReportData) -> list[tuple[datetime, datetime]]:
    """The starts and ends of the bursts, if the collection is a few of those with next to nothing between."""
    days = data.activity.actions.group_by(day=pl.col("at").dt.truncate("1d")).len().sort("day")
    busy = days.filter(pl.col("len") > _QUIET * pl.col("len").max())
    found = (
        busy.group_by(burst=(pl.col("day").diff() > _LENGTHS["week"]).fill_null(False).cum_sum(), maintain_order=True)
        .agg(start=pl.col("day").first(), end=pl.col("day").last() + _LENGTHS["day"], actions=pl.col("len").sum())
        .filter(pl.col("actions") >= _FEWEST_IN_A_BURST)
    )
    if not 1 < found.height <= _MOST_BURSTS or found["actions"].sum() < 0.9 * float(days["len"].sum()):
        return []
    is_sparse = (found["end"] - found["start"]).sum() < (found["end"][-1] - found["start"][0]) / 4
    return found.select("start", "end").rows() if is_sparse else []


def main_communities(data: ReportData) -> pl.DataFrame:
    """The largest communities, as many as there are colours, each with a `label` of its own."""
    largest = (
        data.tables["communities"]
        .filter(pl.col("size") > 1)
        .sort("size", "id", descending=[True, False])
        .head(len(COLOURS))
    )
    name = shortened(pl.col("name"), 44)
    return largest.with_columns(
        label=pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, "id")).otherwise(name)
    )


def interval(score: dict[str, Any] | None) -> str | None:
    return score and f"{score['value']:.3f} ({score['low']:.3f}–{score['high']:.3f})"  # type: ignore[return-value]


def score_table(title: str, rows: dict[str, dict[str, Any]], first: str, measures: dict[str, str]) -> TableBlock:
    """A row for each model, with each measure's 95% interval."""
    frame = pl.DataFrame(
        [
            {first: name} | {heading: interval(scores.get(key)) for key, heading in measures.items()}
            for name, scores in rows.items()
        ]
    )
    return TableBlock(title, frame)


def calibration_chart(points: dict[str, list[float]]) -> Chart:
    series = {"the model": (points["predicted"], points["observed"]), "perfect": ([0, 1], [0, 1])}
    return lines(
        "Calibration: did things happen as often as predicted?", series, share_axis("predicted"), share_axis("happened")
    )


def records_table(title: str, rows: list[dict[str, Any]]) -> TableBlock:
    """Rows from an analysis's details, in which a score comes with its interval."""
    shown = [
        {
            name[0].upper() + name[1:].replace("_", " "): interval(value) if isinstance(value, dict) else value
            for name, value in row.items()
        }
        for row in rows
    ]
    return TableBlock(title, pl.DataFrame(shown, strict=False, infer_schema_length=None))
