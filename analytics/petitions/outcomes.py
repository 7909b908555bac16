"""Whether a petition has succeeded, and whether it can still be signed."""

from datetime import UTC, datetime

import polars as pl

from groundswell.analytics.settings import PetitionSettings

_WON = r"(?i)^\s*(victory|success(ful)?|won)\s*$"
_CLOSED = (
    r"(?i)(\b|_)(clos|reviewed|responded|expired|ended|archiv|reject|finish|complet|fail|victor|(un)?success|won\b"
    r"|withdrawn)"
)
_OPEN = r"(?i)^\s*(open|public|published|active|live)\s*$"


def _status(pattern: str) -> pl.Expr:
    return pl.col("status").str.contains(pattern).fill_null(False)


def _stated() -> pl.Expr:
    """A petition that is still open and "no victory" has not failed."""
    return pl.when(_status(_WON)).then(True).when(pl.col("successful") | ~_status(_OPEN)).then("successful")


def decide_outcome(settings: PetitionSettings) -> pl.Expr:
    """As stated; else true at its goal, false short of it once the count is final, and null until then."""
    reached = pl.col("signatures") >= pl.coalesce("goal", pl.lit(settings.success_at, pl.Int64))
    # A count that was read while the petition was open isn't its last.
    counted_after = (pl.col("deadline") <= pl.coalesce("observed_at", datetime.now(UTC))) & ~_status(_OPEN)
    is_final = _status(_CLOSED) | counted_after.fill_null(False) | settings.final
    return pl.coalesce(_stated(), pl.when(reached | is_final).then(reached), pl.when(is_final).then("successful"))


def is_open(now: datetime, *, in_the_past: bool) -> pl.Expr:
    """Say whether each petition can still be signed.

    Args:
        now: The time of asking.
        in_the_past: Whether `now` is before the collection ended. A status may be from later, so it is then ignored.
    """
    before_deadline = (pl.col("deadline") > now).fill_null(True)
    if in_the_past:
        return before_deadline
    has_ended = _status(_CLOSED) | _stated().is_not_null()
    return before_deadline & ~has_ended
