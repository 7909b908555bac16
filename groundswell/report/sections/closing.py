"""What the report covers, what the data lacks, and the methods."""

from importlib.metadata import version
from typing import Any

from groundswell.analytics.activity import TICK
from groundswell.report.parts import Items, ReportData, Section, Text, join_with_and
from groundswell.report.sections.shared import day

_SOURCES_NAMED = 12
_TIES = {
    "retweet": "retweets",
    "reply": "replies",
    "quote": "quotes",
    "mention": "mentions",
    "interaction": "listed interactions",
    "follow": "follows",
}


def scope(data: ReportData) -> str:
    activity, dataset = data.activity, data.activity.dataset
    counts = {
        "posts": activity.posts.height,
        "interactions": dataset.interactions.height,
        "accounts": activity.user_count,
        "petitions": dataset.petitions.height,
    }
    what = join_with_and([f"{count:,} {name}" for name, count in counts.items() if count]) or "No activity"
    if activity.start is None or activity.end is None:
        return what
    first, last = day(activity.start), day(activity.end - TICK)
    return f"{what}, on {first}" if first == last else f"{what}, from {first} to {last}"


def gaps(data: ReportData) -> Section:
    activity, dataset = data.activity, data.activity.dataset
    posts = activity.posts
    unknown = {
        "posts have no author": posts["user"].null_count(),
        "posts have no time, so they count in every period": posts["at"].null_count(),
        "interactions have no time, so they count in every period": dataset.interactions["at"].null_count(),
        "tweets are known only because another retweets, answers or quotes them": activity.tweets.height - posts.height,
        "accounts are known only by handle, so a change of name would split them in two": int(
            activity.users["id"].str.starts_with("@").sum()
        ),
        "accounts have no follower count": 0
        if dataset.as_of or posts.is_empty()
        else activity.users["followers"].null_count(),
    }
    items = [f"{count:,} {what}." for what, count in unknown.items() if count]
    if posts.height and dataset.retweets.is_empty():
        items.append("There are no retweets as such, so the network doesn't show who passes on whose posts.")
    if dataset.follows.is_empty():
        items.append("There are no follow edges, so closeness rests on interactions alone.")
    if dataset.as_of:
        items.append(
            "Follower, retweet and signature totals were read at collection time, "
            "so this view as of an earlier date leaves them out."
        )
    items += [f"No {name}: {reason}" for name, reason in data.not_predicted.items()]
    items.append("The data is what the collector caught. People who read without acting are not in it.")
    return Section("What the data lacks", [Items(items)])


def methods(data: ReportData) -> Section:
    details = data.details["network"]
    ways, churn = details["methods"], details["churn"]
    sentences = [
        f"We analysed {scope(data)} with Groundswell {version('groundswell')}.",
        f"Accounts were tied by {join_with_and([_TIES[kind] for kind in details['edges']])}, "
        "directed from the actor and weighted by count, without self-loops.",
        "Communities were found on the undirected weighted network with the "
        f"{ways['communities']['method'].capitalize()} algorithm "
        f"(resolution {ways['communities']['resolution']:g}, seed {ways['communities']['seed']}, "
        f"modularity {details['modularity']:.3f}).",
        "Influence is weighted PageRank with damping 0.85.",
        f"On the undirected, unweighted network, betweenness was {_how(ways['betweenness'])} and closeness "
        f"{_how(ways['closeness'])}.",
        "Social closeness is a pair's share of one partner's interactions plus the Jaccard index of their "
        "neighbourhoods.",
    ]
    if data.tables["ties"].is_empty():
        del sentences[1:]
    if churn["horizon"]:
        chosen = ", a horizon chosen from the gaps between users' own posts" if churn["chosen"] else ""
        sentences.append(f"A user counted as churned who acted earlier but not in the last {churn['horizon']}{chosen}.")
    sentences += [each["method"] for each in data.details.values() if "method" in each]
    sources = data.sources[:_SOURCES_NAMED] + [f"{len(data.sources) - _SOURCES_NAMED} more"] * (
        len(data.sources) > _SOURCES_NAMED
    )
    return Section(
        "Methods",
        [Text(" ".join(sentences)), Text(f"The graph holds these loads: {join_with_and(sources)}.")],
        [(5, f"The data holds {scope(data)}.")],
    )


def _how(sampling: dict[str, Any]) -> str:
    return "exact" if sampling["exact"] else f"estimated from {sampling['pivots']:,} sampled sources"
