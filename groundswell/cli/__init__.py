"""The command line. A command only parses its arguments, calls the API and prints what that returns."""

import gc
import logging
import sys

from groundswell.cli.commands import app
from groundswell.cli.printing import remove_controls
from groundswell.graph.errors import GroundswellError, UsageError
from groundswell.graph.progress import log


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return remove_controls(record.getMessage())


def main() -> None:
    """Run the command line. An expected failure is one line on standard error, and exit code 1 or 2."""
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # Searching the libraries' objects for cycles, while importing and again at exit, is a tenth of a short command.
    gc.set_threshold(100_000)
    try:
        app(prog_name="groundswell")
    except (GroundswellError, OSError, MemoryError) as error:
        log.error("Error: %s", _describe_error(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()


def _describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a shorter window, with --since."
    return str(error)
