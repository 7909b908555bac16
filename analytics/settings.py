"""What a user can choose about an analysis. This module imports nothing heavy, so that `--help` is quick."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args

from groundswell.graph.errors import UsageError
from groundswell.graph.options import Options, option, parse_path, parse_table

EdgeKind = Literal["retweet", "reply", "quote", "mention", "interaction", "follow"]
_UNITS = {
    "w": timedelta(weeks=1),
    "d": timedelta(days=1),
    "h": timedelta(hours=1),
    "m": timedelta(minutes=1),
    "s": timedelta(seconds=1),
}
_DURATION = r"(\d{1,6}(?:\.\d+)?)\s*(w|weeks?|d|days?|h|hours?|m|mins?|minutes?|s|secs?|seconds?)"
_LONGEST = timedelta(days=36_500)


def parse_time(value: Any) -> datetime:
    """Read a date or time. A date alone is its midnight, and a time without a zone is in UTC."""
    try:
        time = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value).strip())
    except ValueError:
        raise UsageError("takes a date or time such as 2024-06-01 or 2024-06-01T12:00+02:00") from None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def parse_duration(value: Any) -> timedelta:
    """Read a length of time such as `28d` or `2 weeks`, from a second to a century."""
    if match := re.fullmatch(_DURATION, str(value).strip().lower()):
        value = float(match[1]) * _UNITS[match[2][0]]
    if not isinstance(value, timedelta) or not _UNITS["s"] <= value <= _LONGEST:
        raise UsageError("takes a length of time such as 28d, 2w, 12h or 5m")
    return value


def format_duration(span: timedelta) -> str:
    """Write a length of time as the options take it, such as `28d`."""
    unit = next((unit for unit in "dhm" if not span % _UNITS[unit]), "s")
    return f"{span / _UNITS[unit]:.10g}{unit}"


def _parse_edge_kinds(value: str | Sequence[str]) -> tuple[str, ...]:
    words = re.findall(r"\w+", (value if isinstance(value, str) else ",".join(value)).lower())
    kinds = {word.replace("replies", "reply").removesuffix("s") for word in words}
    if not kinds or not kinds <= set(get_args(EdgeKind)):
        raise UsageError(f"takes some of {','.join(get_args(EdgeKind))}")
    return tuple(sorted(kinds))


@dataclass(frozen=True)
class Window(Options):
    """The period that is analysed."""

    title = "Time"

    since: datetime | None = option(None, "Leave out what happened before this date or time.", parse=parse_time)
    as_of: datetime | None = option(None, "Leave out what happened at or after this date or time.", parse=parse_time)

    def check(self) -> None:
        """Refuse an empty window."""
        if self.since and self.as_of and self.since >= self.as_of:
            raise UsageError("--since must be earlier than --as-of.")


@dataclass(frozen=True)
class Horizon(Options):
    """When a user counts as gone."""

    title = "Time"

    horizon: timedelta | None = option(
        None,
        "The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users' posts.",
        parse=parse_duration,
    )


@dataclass(frozen=True)
class Seed(Options):
    """The setting that every analysis has."""

    title = "Method"

    seed: int = option(0, "The seed of every random choice.", least=0, most=2**31 - 1)


@dataclass(frozen=True)
class Compare(Options):
    """Whether the papers' models are run beside ours. It changes the summary, and no table."""

    title = "Method"

    compare: bool = option(False, "Also score the source paper's models and baselines, which takes longer.")


@dataclass(frozen=True)
class NetworkSettings(Options):
    """The settings of `analyze`."""

    title = "Network"

    edges: tuple[str, ...] | None = option(
        None,
        "The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, "
        "or follow if there is no other.",
        parse=_parse_edge_kinds,
    )
    communities: Literal["leiden", "louvain"] = option("leiden", "How communities are found.")
    resolution: float = option(1.0, "Above 1 gives smaller communities, below 1 larger ones.", least=0.001, most=1000)
    closest: int = option(5, "How many closest ties and people to connect with each user keeps.", least=0, most=1000)
    pivots: int | None = option(
        None,
        "Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.",
        least=16,
    )


@dataclass(frozen=True)
class TextSettings(Options):
    """The word lists of the text features."""

    title = "Method"

    dic: Path | None = option(
        None,
        "A word list in LIWC's .dic format, whose categories join the built-in ones.",
        parse=parse_path,
        private=True,
    )


@dataclass(frozen=True)
class ChurnSettings(Options):
    """The settings of `churn`."""

    title = "What counts as leaving"

    label: Literal["window", "drop", "rate", "hashtag", "account", "loyalty", "departure"] = option(
        "window", "What counts as leaving. With the other defaults, window means silence for a whole horizon."
    )
    threshold: int = option(
        0, "For window, hashtag and account: a user with more activities than this has stayed.", least=0
    )
    clock: Literal["calendar", "first", "posts"] = option(
        "calendar",
        "For window: watch the last horizon, each user's own first horizon, or their first --observe posts.",
        goes_with="label",
    )
    observe: int = option(5, "For --clock posts: how many posts are watched.", least=1)
    unbounded: bool = option(
        False, "For window: count activity at any later time, not only in the next horizon.", goes_with="label"
    )
    fraction: float = option(
        0.5, "For drop: activity under this share of the last horizon's is leaving.", least=0, most=1
    )
    rate: Literal["retweets", "answers"] = option("retweets", "For rate: retweets per tweet, or answers per question.")
    campaign: str | None = option(
        None,
        "For hashtag: the hashtag. For account: the id or handle that is retweeted.",
        private=True,
        goes_with="label",
    )
    departures: Any = option(
        None,
        "For departure: a table of users and the dates on which they left.",
        parse=parse_table,
        private=True,
        goes_with="label",
    )

    def check(self) -> None:
        """Refuse options that don't go with the label."""
        if (self.label in ("hashtag", "account")) != (self.campaign is not None):
            raise UsageError("--campaign NAME and --label hashtag or --label account go together.")
        if (self.label == "departure") != (self.departures is not None):
            raise UsageError("--departures FILE and --label departure go together.")
        if self.label != "window" and (self.clock != "calendar" or self.unbounded):
            raise UsageError("--clock and --unbounded go with --label window.")


@dataclass(frozen=True)
class EngagementSettings(Options):
    """The settings of the `engagement` commands."""

    title = "Engagement"

    within: timedelta | None = option(
        None,
        "Where responses have times, how long a post has to get one. Default: 14d, or a tenth of a shorter collection.",
        parse=parse_duration,
    )


@dataclass(frozen=True)
class PetitionSettings(Options):
    """The settings of `petitions score`."""

    title = "Petitions"

    success_at: int | None = option(
        None, "The signatures that count as success, where the data has no goal or outcome.", least=1
    )
    final: bool = option(False, "Take the signature counts as final, so a petition short of its goal has failed.")
    issues: int = option(12, "How many issues the petitions' texts are sorted into.", least=2, most=200)


@dataclass(frozen=True)
class RecommendSettings(Options):
    """The settings of `petitions recommend`."""

    title = "Recommendations"

    top: int = option(10, "How many petitions each user gets.", least=1, most=1000)
    blend: Literal["learned", "paper"] = option(
        "learned", "Weights learned from earlier shares, or Hsieh, Li and Tripathi's preference and success."
    )
    own_weight: float = option(0.5, "The weight of a user's own preference against their contacts'.", least=0, most=1)
    preference_weight: float = option(
        0.5, "With --blend paper, the weight of preference against success.", least=0, most=1
    )


@dataclass(frozen=True)
class DetectSettings(Options):
    """The settings of `events detect`."""

    title = "Events"

    bin: timedelta | None = option(
        None, "The step of time, such as 1m, 1h or 1d. Default: chosen from the rate of posts.", parse=parse_duration
    )


@dataclass(frozen=True)
class AlignmentSettings(Options):
    """The settings of `events align`."""

    title = "Transcript"

    transcript: Any = option(
        None,
        "The event's transcript: text, CSV, SRT or WebVTT. Default: segment the tweets themselves.",
        parse=parse_table,
        private=True,
    )
    starts_at: datetime | None = option(
        None,
        "When the event began. A transcript's times count from this; if it has none, its words do.",
        parse=parse_time,
        goes_with="transcript",
    )
    topics: int | None = option(None, "The number of topics. Default: chosen by likelihood.", least=2, most=200)


@dataclass(frozen=True)
class SentimentSettings(Options):
    """The settings of `events sentiment`."""

    title = "Sentiment"

    labels: Any = option(
        None, "A table of some tweets' id and sentiment, positive or negative.", parse=parse_table, private=True
    )


@dataclass(frozen=True)
class EventListSettings(Options):
    """The settings of `events engagement`."""

    title = "Events"

    events: Any = option(
        None, "A table of hashtag, start and end, in place of detected events.", parse=parse_table, private=True
    )
