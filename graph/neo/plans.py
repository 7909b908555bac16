"""Checking, by its plan, that a query does nothing but read the graph.

Another's server may allow far more than ours.
"""

import re
from typing import Any

from groundswell.graph.errors import QueryError
from groundswell.graph.neo.answers import refusals
from groundswell.graph.neo.connection import Connection

_OUTSIDE = re.compile(r"LoadCSV|Show|Terminate|Administration|System")
_HARMLESS_CALL = re.compile(
    r"db\.(index\.(fulltext|vector)\.query\w+|labels|relationshipTypes|propertyKeys|schema\.\w+)\("
)
# A plugin's functions can read files and fetch addresses too.
_PLUGIN = re.compile(r"\b(apoc|gds|genai|ai)\.[\w.]+\(", re.IGNORECASE)


def require_only_reads(connection: Connection, cypher: str, parameters: dict[str, Any]) -> None:
    with connection.explained(), connection.session() as session, refusals(None):
        summary = session.run(f"EXPLAIN {cypher}", parameters).consume()
    steps = [summary.plan] if summary.plan else []
    allowed = summary.query_type == "r" and bool(steps)
    while steps:
        step = steps.pop()
        operator, details = step["operatorType"], str(step.get("args", {}).get("Details", "")).replace("`", "")
        allowed &= not (
            _OUTSIDE.match(operator)
            or _PLUGIN.search(details)
            or (operator.startswith("ProcedureCall") and not _HARMLESS_CALL.match(details))
        )
        steps += step.get("children", [])
    if not allowed:
        raise QueryError(
            "Here a query may only read the graph: no writes, files, addresses, administration or other procedures."
        )
