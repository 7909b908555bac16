"""Who joins events."""

from groundswell.analytics.events.summary import EventEngagementSummary
from groundswell.report.parts import Block, ReportData, Section, Text
from groundswell.report.phrases import format_estimate, spell_key
from groundswell.report.scores import draw_weights, tabulate_scores

_MODELS = {"earlier_activity": "earlier activity alone", "paper_svm": "SVM, as in the paper"}
_WEIGHTS_SHOWN = 8


def describe_findings(summary: EventEngagementSummary) -> list[str]:
    """Say how well joining was predicted on later events."""
    if not summary["models"]:
        return [
            "No later event is over yet, or nobody known joined one, so the predictions of who joins are unchecked."
        ]
    model = summary["models"]["all_features"]
    return [
        f"Predicting who joins later events ({model['cases']:,} cases, {model['positives']:,} joined): "
        f"AUC {format_estimate(model['auc'])}; "
        f"earlier activity alone {format_estimate(summary['models']['earlier_activity']['auc'])}."
    ]


def describe_method(summary: EventEngagementSummary) -> str:
    """Say how joining was predicted."""
    return (
        "Who joins an event was predicted from involvement, interaction, interest, intimacy and influence (Alice), "
        f"learned from {summary['events']['earlier']} events and tested on later ones."
    )


def build_sections(_data: ReportData, summary: EventEngagementSummary, /) -> list[Section]:
    """Return the section with what goes with joining, and the scores."""
    weights = summary["weights"][:_WEIGHTS_SHOWN]
    labels = [f"{'more' if row['weight'] > 0 else 'less'} likely: {spell_key(row['feature'])}" for row in weights]
    blocks: list[Block] = [
        Text(" ".join(describe_findings(summary))),
        draw_weights("What goes with joining", labels, [row["weight"] for row in weights]),
        tabulate_scores(
            "Predicting who joins later events", summary["models"], _MODELS, ("auc", "average_precision", "lift")
        ),
        tabulate_scores("Predicting none, few or many posts", summary["volume"], {}, ("accuracy", "macro_f1")),
    ]
    return [Section("Who joins events", blocks)]
