"""Records of a load and of an analysis."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Load:
    """One file, under one set of options. `digest` covers both."""

    digest: str
    file: str
    format: str
    records: int
    skipped: int
    loaded_at: datetime
    finished: bool = False


@dataclass(frozen=True)
class Analysis:
    """What a stored layer was computed from and how. It is current while the data's fingerprint is the same."""

    fingerprint: str
    settings: dict[str, Any]
    details: dict[str, Any]
    finished: bool = False
