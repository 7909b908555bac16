"""What every analysis returns."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl


@dataclass(frozen=True)
class Result:
    tables: dict[str, pl.DataFrame]
    # Scores and how they were reached, as plain JSON values. They name no user and quote no post.
    details: dict[str, Any] = field(default_factory=dict)
