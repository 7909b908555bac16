"""What a report is made from, and the blocks that it is made of."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    import polars as pl

    from groundswell.analytics.activity import Activity


@dataclass(frozen=True)
class ReportData:
    """What every section may use.

    Attributes:
        activity: The data, for totals only. Names and text come from `tables`.
        tables: The results, pseudonymised if that was asked.
        sources: The names of the loaded files.
        synthetic: Whether the data is the invented campaign.
        pseudonymised: Whether the report must name and quote nobody.
        communities: The community of each of the activity's users, if the network was analysed.
    """

    activity: Activity
    tables: dict[str, pl.DataFrame]
    sources: list[str]
    synthetic: bool
    pseudonymised: bool
    communities: pl.Series | None = None

    @cached_property
    def engagement(self) -> tuple[pl.Series, str]:
        """Each post's engagement, null for a retweet, and the words for what that counts.

        It is the platform's count of retweets if most posts have one, and otherwise the responses in the data.
        """
        import polars as pl

        posts = self.tables["tweets"]
        is_written = pl.col("kind") != "retweet"
        written = posts.select("kind", "retweets", "retweets_received").filter(is_written)
        most_have_counts = written["retweets"].null_count() < written.height / 2
        if most_have_counts and written["retweets"].sum() >= written["retweets_received"].sum() / 2:
            # A stranger's post that is here only because someone quoted it earned its count elsewhere.
            is_only_quoted = (pl.col("quotes_received") > 0) & (pl.col("retweets_received") == 0)
            is_insider = (is_written & ~is_only_quoted).any().over("author")
            return posts.select(pl.when(is_written & is_insider).then("retweets")).to_series(), "retweets"
        responses = pl.col("retweets_received") + pl.col("replies_received")
        return posts.select(pl.when(is_written).then(responses)).to_series(), "retweets and replies"


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    kind: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Missing:
    """A highlighted note on what is missing or out of date."""

    kind: ClassVar[str] = "missing"
    text: str


@dataclass(frozen=True)
class Items:
    """A bulleted list."""

    kind: ClassVar[str] = "items"
    items: list[str]


@dataclass(frozen=True)
class TableBlock:
    """A table, whose headings are the frame's column names. One without rows is not shown."""

    kind: ClassVar[str] = "table"
    title: str
    frame: pl.DataFrame


@dataclass(frozen=True)
class Chart:
    """A plotly.js figure. A `searchable` one is a network, with a box for finding a node."""

    kind: ClassVar[str] = "chart"
    title: str
    traces: list[dict[str, Any]]
    layout: dict[str, Any] = field(default_factory=dict)
    searchable: bool = False


Block = Text | Missing | Items | TableBlock | Chart


class Finding(NamedTuple):
    """A sentence that may open the report. Those of the highest `priority`, from 0 to 100, do."""

    priority: int
    text: str


@dataclass(frozen=True)
class Section:
    """A titled part of the report."""

    title: str
    blocks: list[Block]
    findings: list[Finding] = field(default_factory=list)
