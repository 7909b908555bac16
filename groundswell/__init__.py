"""Social analytics on Neo4j."""

from groundswell.api import Groundswell, open
from groundswell.api.outcome import Outcome
from groundswell.graph.errors import DatabaseError, GroundswellError, InputError, NotEnoughDataError, UsageError
from groundswell.version import __version__

__all__ = [
    "DatabaseError",
    "Groundswell",
    "GroundswellError",
    "InputError",
    "NotEnoughDataError",
    "Outcome",
    "UsageError",
    "__version__",
    "open",
]
