"""Stage timings, messages and progress bars. Nothing here writes to standard output."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

log = logging.getLogger("groundswell")
_stage_seconds: ContextVar[dict[str, float] | None] = ContextVar("stage_seconds", default=None)


@contextmanager
def collect_timings() -> Iterator[dict[str, float]]:
    """Give a dictionary that collects, by name, the seconds that each `stage` in the block takes."""
    seconds: dict[str, float] = {}
    token = _stage_seconds.set(seconds)
    try:
        yield seconds
    finally:
        _stage_seconds.reset(token)


@contextmanager
def stage(name: str, message: str) -> Iterator[None]:
    """Announce a stage of work, and time it for `collect_timings`. A stage that fails is not timed.

    Args:
        name: The key of its timing. Stages of the same name are added together.
        message: What is logged as it starts.
    """
    log.info("%s", message)
    started = time.perf_counter()
    yield
    seconds = _stage_seconds.get()
    if seconds is not None:
        seconds[name] = round(seconds.get(name, 0) + time.perf_counter() - started, 3)


@contextmanager
def show_progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a progress bar during the block, if standard error is a terminal.

    Args:
        description: The bar's label.
        total: The amount of work, in any unit.

    Yields:
        A function that advances the bar by an amount.
    """
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda amount: progress.advance(task, amount)
