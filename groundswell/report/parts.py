"""What a report is made from, and what it is made of."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.settings import Window


@dataclass(frozen=True)
class ReportData:
    # For totals only: names and text come from `tables`, which are pseudonymised if that was asked.
    activity: Activity
    tables: dict[str, pl.DataFrame]
    # Each analysis's scores and methods, by the name of its layer.
    details: dict[str, dict[str, Any]]
    window: Window
    sources: list[str]
    # Why a prediction was not made.
    not_predicted: dict[str, str]
    pseudonymised: bool
    # Each of the activity's users' community, where the network was analysed.
    communities: pl.Series | None = None


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Missing:
    kind: ClassVar[str] = "missing"
    text: str


@dataclass(frozen=True)
class Items:
    kind: ClassVar[str] = "items"
    items: list[str]


@dataclass(frozen=True)
class TableBlock:
    """The frame's column names are the headings."""

    kind: ClassVar[str] = "table"
    title: str
    frame: pl.DataFrame


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    traces: list[dict[str, Any]]
    layout: dict[str, Any] = field(default_factory=dict)
    # A network, with a box for finding a node.
    searchable: bool = False


Block = Text | Missing | Items | TableBlock | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    # Sentences that may open the report, each with its claim to a place there.
    findings: list[tuple[int, str]] = field(default_factory=list)


def display_name(frame: pl.DataFrame) -> pl.Expr:
    """What to call each user in a table of users."""
    handle = ["@" + pl.col("screen_name")] if "screen_name" in frame.columns else []
    return pl.coalesce(
        *handle, *(pl.col(name).cast(pl.String) for name in ("name", "label", "id") if name in frame.columns)
    )


def percent(share: pl.Expr) -> pl.Expr:
    return (share * 100).round().cast(pl.Int64).cast(pl.String) + "%"


def shortened(text: pl.Expr, length: int) -> pl.Expr:
    return pl.when(text.str.len_chars() > length).then(text.str.head(length - 1) + "…").otherwise(text)


def join_with_and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
