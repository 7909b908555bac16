"""What a report is made from, and the blocks that it is made of."""

from dataclasses import dataclass, field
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

    activity: "Activity"
    tables: "dict[str, pl.DataFrame]"
    sources: list[str]
    synthetic: bool
    pseudonymised: bool
    communities: "pl.Series | None" = None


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
    frame: "pl.DataFrame"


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
