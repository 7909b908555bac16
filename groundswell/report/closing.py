"""What the report covers, what the data lacks, and the methods."""

from groundswell.analytics.activity import TICK
from groundswell.report.cautions import list_cautions
from groundswell.report.parts import Finding, Items, ReportData, Section, Text
from groundswell.report.phrases import format_day, join_with_and
from groundswell.version import __version__

_SOURCES_NAMED = 12


def describe_scope(data: ReportData) -> str:
    """Say how much data there is, and of what period."""
    activity = data.activity
    counts = {
        "posts": activity.posts.height,
        "interactions": activity.dataset.interactions.height,
        "accounts": activity.user_count,
        "petitions": activity.dataset.petitions.height,
    }
    what = join_with_and([f"{count:,} {name}" for name, count in counts.items() if count]) or "No activity"
    if activity.start is None or activity.end is None:
        return what
    first = format_day(activity.start)
    last = format_day(activity.end - TICK)
    return f"{what}, on {first}" if first == last else f"{what}, from {first} to {last}"


def build_gaps_section(data: ReportData, missing_results: list[str]) -> Section:
    """List what the data lacks, and then the sentences on the results that are missing."""
    activity = data.activity
    dataset = activity.dataset
    posts = activity.posts
    only_referred = activity.tweets.height - posts.height
    only_by_handle = int(activity.users["id"].str.starts_with("@").sum())
    counts = {
        "posts have no author": posts["user"].null_count(),
        "posts have no time, so they count in every period": posts["at"].null_count(),
        "interactions have no time, so they count in every period": dataset.interactions["at"].null_count(),
        "tweets are known only because another retweets, answers or quotes them": only_referred,
        "accounts are known only by handle, so a change of name would split them in two": only_by_handle,
    }
    if posts.height and not dataset.as_of:
        counts["accounts have no follower count"] = activity.users["followers"].null_count()
    items = list_cautions(activity, name_posts=not data.pseudonymised)
    items += [f"{count:,} {what}." for what, count in counts.items() if count]
    if posts.height and dataset.retweets.is_empty():
        items.append("There are no retweets as such, so the network doesn't show who passes on whose posts.")
    if dataset.follows.is_empty():
        items.append("There are no follow edges, so closeness rests on interactions alone.")
    if dataset.as_of:
        items.append(
            "Profiles, and the totals of followers, retweets and signatures, were read at collection time, "
            "so this view as of an earlier date leaves them out."
        )
    items += missing_results
    items.append("The data is what the collector caught. People who read without acting are not in it.")
    return Section("What the data lacks", [Items(items)])


def build_methods_section(data: ReportData, methods: list[str]) -> Section:
    """Join each analysis's account of its method into one paragraph, and name the loaded files."""
    scope = describe_scope(data)
    paragraph = " ".join([f"We analysed {scope} with Groundswell {__version__}.", *filter(None, methods)])
    sources = data.sources[:_SOURCES_NAMED]
    if len(data.sources) > _SOURCES_NAMED:
        sources.append(f"{len(data.sources) - _SOURCES_NAMED} more")
    blocks = [Text(paragraph), Text(f"The graph holds these loads: {join_with_and(sources)}.")]
    return Section("Methods", list(blocks), [Finding(5, f"The data holds {scope}.")])
