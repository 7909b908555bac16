"""Whether a petition has succeeded, and whether it can still be signed."""

from datetime import UTC, datetime

import polars as pl

from groundswell.analytics.settings import PetitionSettings

_CLOSED = r"(?i)clos|reviewed|responded|expired|ended|archiv|reject|finish|complet|fail|victor|success|won|withdrawn"
_OPEN = r"(?i)^\s*(open|public|published|active|live)\s*$"


def _says_closed() -> pl.Expr:
    return pl.col("status").str.contains(_CLOSED).fill_null(False)


def outcome(settings: PetitionSettings) -> pl.Expr:
    """As stated; else true at its goal, false short of it once the count is final, and null while it could still get
    there.
    """
    reached = pl.col("signatures") >= pl.coalesce("goal", pl.lit(settings.success_at, pl.Int64))
    # A count that was read while the petition was open isn't its last.
    counted_after = (pl.col("deadline") <= pl.coalesce("observed_at", datetime.now(UTC))) & ~pl.col(
        "status"
    ).str.contains(_OPEN).fill_null(False)
    is_final = _says_closed() | counted_after.fill_null(False) | settings.final
    return pl.coalesce("successful", pl.when(reached | is_final).then(reached))


def is_open(now: datetime, *, in_the_past: bool) -> pl.Expr:
    """A status is as collected, so for a time in the past a deadline says more."""
    ended = _says_closed() | pl.col("successful").is_not_null()
    in_time = pl.col("deadline") > now
    return pl.coalesce(in_time, ~ended) if in_the_past else in_time.fill_null(True) & ~ended
