"""How the crowd felt about an event."""

from groundswell.analytics.events.sentiment import FEWEST_LABELS_TO_TEST
from groundswell.analytics.events.summary import SentimentSummary
from groundswell.report import charts
from groundswell.report.parts import Block, ReportData, Section, Text
from groundswell.report.phrases import format_estimate
from groundswell.report.scores import tabulate_rows

_SEGMENTS_SHOWN = 60
_COLOURS = {"positive": charts.POSITIVE, "negative": charts.NEGATIVE}


def describe_findings(summary: SentimentSummary) -> list[str]:
    """Say how many tweets are positive, and how far to trust that."""
    sentences = [f"{summary['positive_share']:.0%} of {summary['judged']:,} tweets are positive."]
    if summary["unjudged"]:
        sentences.append(f"Another {summary['unjudged']:,} have no word that shows a sentiment.")
    accuracy = {row["method"]: format_estimate(row["tweets"]) for row in summary["methods"]}
    if accuracy:
        sentences.append(
            f"On {summary['held_out']} labels held out ({summary['held_out_positives']} positive): "
            f"accuracy {accuracy['default']}; always the commoner class {accuracy['majority']}."
        )
    else:
        sentences.append(
            f"This is unchecked, and may be well off. --labels with {FEWEST_LABELS_TO_TEST} or more tweets of both "
            "kinds gives a score and better results."
        )
    return sentences


def describe_method(summary: SentimentSummary) -> str:
    """Say where the sentiment came from."""
    return f"Sentiment came from a lexicon fitted to the crowd, SocSent and {summary['labels']} labels."


def build_sections(_data: ReportData, summary: SentimentSummary, /) -> list[Section]:
    """Return the section with each segment's sentiment, and the accuracy on held-out labels."""
    blocks: list[Block] = [Text(" ".join(describe_findings(summary)))]
    segments = [row for row in summary["segments"] if row["p_positive"] is not None][:_SEGMENTS_SHOWN]
    if segments:
        chart = charts.draw_bars(
            "How the crowd felt about each segment",
            [f"{', '.join(row['terms'][:4])}: {row['sentiment']}, in {row['tweets']:,} tweets" for row in segments],
            [row["p_positive"] or 0.0 for row in segments],
            "mean chance that a tweet nearest to it is positive",
            colours=[_COLOURS.get(row["sentiment"] or "", charts.GREY) for row in segments],
            style=".0%",
        )
        blocks.append(chart)
    blocks.append(tabulate_rows("Accuracy on labels held out", summary["methods"]))
    return [Section("How the crowd felt", blocks)]
