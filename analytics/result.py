"""What every analysis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Result:
    """The tables and the summary of one analysis.

    Attributes:
        tables: Its tables, by name.
        summary: Its scores and how they were reached, as JSON values. It names no user and quotes no post.
        model: What it fitted, for the analyses that build on it. A result read from the store has none.
        learned: False if the data could teach it nothing. Such a result never replaces one that learned something.
        attachments: Tables to keep with the stored result, for its next computation.
    """

    tables: dict[str, pl.DataFrame]
    summary: Mapping[str, Any] = field(default_factory=dict)
    model: Any = None
    learned: bool = True
    attachments: dict[str, pl.DataFrame] = field(default_factory=dict)
