"""Opening the workspace for one command."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import groundswell
from groundswell.graph.errors import UsageError
from groundswell.graph.progress import log

_IDLE_VARIABLE = "GROUNDSWELL_IDLE_MINUTES"
_DEFAULT_IDLE_MINUTES = 5
_MOST_IDLE_MINUTES = 24 * 60


@contextmanager
def open_for_command(workspace: str | None, uri: str | None, no_db: bool = False) -> Iterator[groundswell.Groundswell]:
    """Open the workspace. If the command was typed, the local server then stays up a while for the next one.

    Args:
        workspace: The workspace's folder, or None for the default.
        uri: The address of another Neo4j, or None.
        no_db: Whether to use no database.
    """
    minutes = _read_idle_minutes() if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else 0
    with groundswell.open(workspace=workspace, uri=uri, no_db=no_db) as opened:
        try:
            yield opened
        finally:
            if minutes and opened.session.keep_server_for(60 * minutes):
                log.info(
                    "Neo4j stays up until it has been idle for %g minutes, so that the next command is quicker. "
                    "`groundswell db stop` stops it, and %s=0 turns this off.",
                    minutes,
                    _IDLE_VARIABLE,
                )


def _read_idle_minutes() -> float:
    text = os.environ.get(_IDLE_VARIABLE) or str(_DEFAULT_IDLE_MINUTES)
    if not text.replace(".", "", 1).isdecimal() or float(text) > _MOST_IDLE_MINUTES:
        raise UsageError(f"{_IDLE_VARIABLE} takes a number of minutes from 0 to {_MOST_IDLE_MINUTES}, not {text!r}.")
    return float(text)
