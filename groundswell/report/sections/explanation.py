"""Why posts get shared."""

from groundswell.analytics.engagement.summary import ExplanationSummary, FeatureWeight
from groundswell.report import charts
from groundswell.report.parts import Block, ReportData, Section, Text
from groundswell.report.phrases import spell_key
from groundswell.report.scores import draw_weights, tabulate_rows

_SCHEMES = {"User": "the author alone", "Content-All": "the content alone", "All": "both"}
_SUBJECTS = {"topic": "the topic", "soft_cluster": "the mix of", "hard_cluster": "hashtags such as"}
_FEATURES_NAMED = 4


def describe_findings(summary: ExplanationSummary) -> list[str]:
    """Name the features that go with more and with less sharing, and compare the author with the content."""
    helping = [row for row in summary["weights"] if row["weight"] > 0]
    hurting = [row for row in reversed(summary["weights"]) if row["weight"] < 0]
    sentences = [
        f"With all else equal, these go with {side} sharing: {'; '.join(map(_name_feature, rows[:_FEATURES_NAMED]))}."
        for side, rows in (("more", helping), ("less", hurting))
        if rows
    ]
    accuracy = {row["scheme"]: row["accuracy"] for row in summary["schemes"] if row["accounts"] == "all"}
    if figures := [f"{accuracy[name]:.0%} from {words}" for name, words in _SCHEMES.items() if name in accuracy]:
        sentences.append(f"Accuracy in telling shared posts from as many others: {', '.join(figures)}.")
    return sentences


def describe_method(summary: ExplanationSummary) -> str:
    """Say how the features were compared."""
    return (
        f"{len(summary['groups'])} sets of features were compared on the latest fifth of posts, and single features "
        "were weighed by logistic regression."
    )


def build_sections(_data: ReportData, summary: ExplanationSummary, /) -> list[Section]:
    """Return the section with the weights, the schemes and the groups of features."""
    blocks: list[Block] = [Text(" ".join([*describe_findings(summary), "These are associations, not causes."]))]
    if weights := summary["weights"]:
        labels = [f"{'helps' if row['weight'] > 0 else 'hurts'}: {_name_feature(row)}" for row in weights]
        blocks.append(draw_weights("What helps and hurts, at p < 0.05", labels, [row["weight"] for row in weights]))
    blocks.append(tabulate_rows("The eight schemes, on balanced classes", summary["schemes"]))
    blocks.append(tabulate_rows("Groups of features, added and left out", summary["groups"]))
    curves = {
        f"+ {spell_key(group)}": (curve["recall"], curve["precision"]) for group, curve in summary["curves"].items()
    }
    if curves:
        title = "Precision and recall as groups are added"
        precision_axis = charts.make_axis("precision", tickformat=".0%")
        blocks.append(charts.draw_lines(title, curves, charts.make_share_axis("recall"), precision_axis, height=420))
    return [Section("Why posts get shared", blocks)]


def _name_feature(row: FeatureWeight) -> str:
    return f"{_SUBJECTS[row['group']]} {row['name']}" if row["group"] in _SUBJECTS else spell_key(row["name"])
