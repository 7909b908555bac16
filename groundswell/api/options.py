"""The options that decide no analysis's result."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from groundswell.analytics.settings import parse_duration, parse_time
from groundswell.graph.errors import UsageError
from groundswell.graph.options import Options, option, parse_path, parse_table

DEFAULT_OUT = "groundswell-out"
DEMO_OUT = "groundswell-demo"
_PSEUDONYMISED_SUFFIX = "-pseudonymised"


@dataclass(frozen=True)
class Output(Options):
    """Where and how results are written."""

    title = "Results"

    out: Path | None = option(
        None,
        f"The folder for results. Default: {DEFAULT_OUT}; {DEMO_OUT} for demo; none for analyze. "
        f"With --pseudonymise, the name ends in {_PSEUDONYMISED_SUFFIX}.",
        parse=parse_path,
    )
    format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] = option(
        "parquet", "The tables' format. gexf and graphml write the networks instead."
    )
    pseudonymise: bool = option(
        False, "Replace ids and handles by keyed hashes, and leave out names, post text and links."
    )

    @property
    def writes_networks(self) -> bool:
        """Whether the format holds networks rather than tables."""
        return self.format in ("gexf", "graphml")

    def choose_folder(self, default: str = DEFAULT_OUT) -> Path:
        """Return the folder that was given, or else the default one for this kind of results."""
        return self.out or Path(default + _PSEUDONYMISED_SUFFIX if self.pseudonymise else default)

    def require_tables(self) -> None:
        """Refuse a format that holds networks, for a command that has only tables."""
        if self.writes_networks:
            raise UsageError(f"--format {self.format} holds networks, so it goes with export or run.")


@dataclass(frozen=True)
class Panel(Options):
    """Whether an export has the table `panel`."""

    title = "Results"

    every: timedelta | None = option(
        None, "Also write users' features as of dates this far apart, such as 7d.", parse=parse_duration
    )


@dataclass(frozen=True)
class DryRun(Options):
    """Whether a load only shows what it would do."""

    title = "Reading files"

    dry_run: bool = option(False, "Show what the files hold on their own, apart from earlier loads, and write nothing.")


@dataclass(frozen=True)
class Predicting(Options):
    """Whether `run` goes beyond the network."""

    title = "Method"

    no_predict: bool = option(False, "Leave out churn, engagement, petitions and events.")


@dataclass(frozen=True)
class Cluster(Options):
    """Where the work is done."""

    title = "Method"

    scheduler: str | None = option(
        None, "A Dask scheduler's address. The work that can be divided runs on its workers."
    )


@dataclass(frozen=True)
class Demo(Options):
    """The synthetic campaign."""

    title = "The campaign"

    tweets: int = option(12_000, "The size of the synthetic campaign.", least=200, most=20_000_000)
    raw: Literal["v1", "v2"] | None = option(
        None, "Only write the campaign into --out, as files of this Twitter API version."
    )


@dataclass(frozen=True)
class RecommendationQuestion(Options):
    """A question about one petition or one user, whose answer is not stored."""

    title = "Recommendations"

    petition: str | None = option(None, "Give the people to ask for this petition, by id or address.")
    user: str | None = option(
        None, "Recommend to this user alone, by id or handle. A stranger gets what suits a newcomer."
    )


@dataclass(frozen=True)
class Drafts(Options):
    """What `engagement score` scores."""

    title = "What to score"

    posts: Any = option(
        None, "A file of posts to score, which is not loaded. Default: the posts in the graph.", parse=parse_table
    )
    text: str | None = option(None, "One draft to score and improve.")
    author: str | None = option(None, "The draft's author, by id or handle.")
    at: datetime | None = option(None, "When the draft will be posted.", parse=parse_time)
    media: int | None = option(None, "How many pictures or videos the draft has.", least=0, most=100)
    no_advice: bool = option(False, "Only score the draft, which is quicker.")

    def check(self) -> None:
        """Refuse options that describe two things to score, or none."""
        if self.posts is not None and self.text is not None:
            raise UsageError("Give --posts or --text, not both.")
        if self.text is not None and not self.text.strip():
            raise UsageError("--text is empty.")
        if self.text is None and (self.author or self.at or self.media):
            raise UsageError("--author, --at and --media describe a draft, so they need --text.")
