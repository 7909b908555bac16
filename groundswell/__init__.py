"""Social analytics on Neo4j."""

from groundswell.api import Groundswell, open
from groundswell.api.outcome import Outcome
from groundswell.graph.errors import DatabaseError, GroundswellError, InputError, NotEnoughDataError, UsageError

__all__ = [
    "DatabaseError",
    "Groundswell",
    "GroundswellError",
    "InputError",
    "NotEnoughDataError",
    "Outcome",
    "UsageError",
    "open",
]
