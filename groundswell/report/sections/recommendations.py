"""How well petitions can be recommended."""

import polars as pl

from groundswell.analytics.petitions.evaluation import FEWEST_TESTS
from groundswell.analytics.petitions.summary import RecommendationSummary
from groundswell.report.parts import Block, ReportData, Section, Text
from groundswell.report.scores import tabulate_rows


def describe_findings(summary: RecommendationSummary) -> list[str]:
    """Say how often a user's next petition was recommended, beside offering what is popular."""
    rates = {row["blend"]: row for row in summary["hit_rates"] if row["withheld"] == "none"}
    if not rates:
        return [
            f"The recommendations are unchecked: only {summary['tests']} users took up a second petition, "
            f"and a check needs {FEWEST_TESTS}."
        ]
    ours = rates[summary["blend"]]
    popular = rates["decayed_popularity"]
    is_better = ours["hit_at_10"]["low"] > popular["hit_at_10"]["value"]
    return [
        f"In a replay of {summary['tests']:,} users, their next petition was recommended first for "
        f"{ours['hit_at_1']['value']:.0%}, and in the top ten for {ours['hit_at_10']['value']:.0%}.",
        f"That is {'clearly' if is_better else 'no'} better than offering what is popular lately, which gets "
        f"{popular['hit_at_1']['value']:.0%} and {popular['hit_at_10']['value']:.0%}.",
    ]


def describe_method(summary: RecommendationSummary) -> str:
    """Say how petitions were ranked."""
    if summary["blend"] == "paper":
        return "Petitions were recommended by issue preference and the probability of success."
    return (
        "Petitions were recommended by a conditional logit on recency, co-sharing, close contacts, issue preference "
        "and text similarity."
    )


def build_sections(_data: ReportData, summary: RecommendationSummary, /) -> list[Section]:
    """Return the section with the hit rates and the quality of the lists."""
    blocks: list[Block] = [
        Text(" ".join(describe_findings(summary))),
        tabulate_rows("How often a user's next petition was recommended", summary["hit_rates"]),
        tabulate_rows("The quality of lists of 10 to 40", summary["lists"]),
    ]
    return [Section("Recommending petitions", blocks)]


def describe_people_to_ask(people: pl.DataFrame) -> list[str]:
    """Say how many of the people have a reason of their own. Their `reason` is still a code."""
    with_reason = (people["reason"] != "active_lately").sum()
    return [f"These lean to whoever was active last; {with_reason} of {people.height} have a further reason."]
