"""The network analysis in words, and the sections that describe the data."""

from collections.abc import Callable
from functools import partial
from typing import Any

from groundswell.analytics.network.summary import NetworkSummary
from groundswell.graph.mapped import release_pages
from groundswell.report.parts import ReportData, Section
from groundswell.report.phrases import join_with_and
from groundswell.report.sections import activity, communities, hashtags, influence, retention

_TIES = {
    "retweet": "retweets",
    "reply": "replies",
    "quote": "quotes",
    "mention": "mentions",
    "interaction": "listed interactions",
    "follow": "follows",
}


def describe_findings(summary: NetworkSummary) -> list[str]:
    """Say how many communities there are, and how many users have gone silent."""
    found = "There are no ties between users."
    if summary["ties"]:
        found = f"Found {summary['communities']:,} communities (modularity {summary['modularity']:.2f})."
    churn = summary["churn"]
    if churn["horizon"] is None:
        return [f"{found} {churn['reason']}"]
    return [f"{found} {churn['rate']:.1%} of those who acted have been silent for {churn['horizon']}."]


def describe_method(summary: NetworkSummary) -> str:
    """Say how ties, communities, centrality and churn were measured."""
    methods = summary["methods"]
    detection = methods["communities"]
    sentences = []
    if summary["ties"]:
        sentences = [
            f"Accounts were tied by {join_with_and([_TIES[kind] for kind in summary['edges']])}, "
            "directed from the actor and weighted by count, without self-loops.",
            f"Communities were found on the undirected weighted network with the {detection['method'].capitalize()} "
            f"algorithm (resolution {detection['resolution']:g}, seed {detection['seed']}, "
            f"modularity {summary['modularity']:.3f}).",
            "Influence is weighted PageRank with damping 0.85.",
            f"On the undirected, unweighted network, betweenness was {_describe_sampling(methods['betweenness'])} "
            f"and closeness {_describe_sampling(methods['closeness'])}.",
            "Social closeness is a pair's share of one partner's interactions plus the Jaccard index of their "
            "neighbourhoods.",
        ]
    churn = summary["churn"]
    if churn["horizon"]:
        chosen = ", a horizon chosen from the gaps between users' own posts" if churn["chosen"] else ""
        sentences.append(f"A user counted as churned who acted earlier but not in the last {churn['horizon']}{chosen}.")
    return " ".join(sentences)


def build_sections(data: ReportData, summary: NetworkSummary) -> list[Section]:
    """Return the sections on activity, communities, influence, hashtags and retention."""
    seed = summary["methods"]["communities"]["seed"]
    builders: list[Callable[[ReportData], Section]] = [
        activity.build_activity_section,
        communities.build_community_section,
        partial(communities.build_network_section, seed=seed),
        influence.build_influence_section,
        partial(hashtags.build_hashtag_section, seed=seed),
        partial(retention.build_retention_section, churn=summary["churn"]),
        partial(retention.build_neighbourhood_section, churn=summary["churn"]),
    ]
    sections = []
    for build in builders:
        release_pages()
        sections.append(build(data))
    return sections


def _describe_sampling(sampling: dict[str, Any]) -> str:
    return "exact" if sampling["exact"] else f"estimated from {sampling['pivots']:,} sampled sources"
