"""Stage timings, messages and progress bars. Nothing here writes to standard output."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("groundswell")
_seconds: ContextVar[dict[str, float] | None] = ContextVar("seconds", default=None)


@contextmanager
def collect_timings() -> Iterator[dict[str, float]]:
    """Collect the seconds that each `stage` inside takes."""
    seconds: dict[str, float] = {}
    token = _seconds.set(seconds)
    try:
        yield seconds
    finally:
        _seconds.reset(token)


@contextmanager
def stage(name: str, message: str) -> Iterator[None]:
    log.info("%s", message)
    started = time.perf_counter()
    yield
    if (seconds := _seconds.get()) is not None:
        seconds[name] = round(seconds.get(name, 0) + time.perf_counter() - started, 3)


@contextmanager
def show_progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Give a function that advances a bar, which is drawn only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda amount: progress.advance(task, amount)
