"""Checking, by its plan, that a query does nothing but read the graph.

A read transaction is not enough: a user's own server may let one read files, fetch addresses or call plugins.
"""

import re
from typing import Any

from groundswell.graph.errors import QueryError
from groundswell.graph.neo.answers import refusals
from groundswell.graph.neo.connection import Connection

# Operators that reach beyond the graph.
_FORBIDDEN_OPERATOR = re.compile(r"LoadCSV|Show|Terminate|Administration|System")
_ALLOWED_PROCEDURE = re.compile(
    r"db\.(index\.(fulltext|vector)\.query\w+|labels|relationshipTypes|propertyKeys|schema\.\w+)\("
)
# A plugin's functions can read files and fetch addresses too.
_PLUGIN_CALL = re.compile(r"\b(apoc|gds|genai|ai)\.[\w.]+\(", re.IGNORECASE)


def _reads_only_graph(plan: dict[str, Any]) -> bool:
    """Return whether every step of a query's plan is allowed."""
    steps = [plan]
    while steps:
        step = steps.pop()
        operator = step["operatorType"]
        details = str(step.get("args", {}).get("Details", "")).replace("`", "")
        if _FORBIDDEN_OPERATOR.match(operator) or _PLUGIN_CALL.search(details):
            return False
        if operator.startswith("ProcedureCall") and not _ALLOWED_PROCEDURE.match(details):
            return False
        steps += step.get("children", [])
    return True


def require_only_reads(connection: Connection, cypher: str, parameters: dict[str, Any]) -> None:
    """Plan a query without running it, and refuse it unless it only reads the graph.

    Args:
        connection: The database.
        cypher: The query.
        parameters: Its parameters.

    Raises:
        QueryError: The query could do anything else, or has no plan.
    """
    with connection.explained(), connection.session() as session, refusals(None):
        summary = session.run(f"EXPLAIN {cypher}", parameters).consume()
    is_read_query = summary.query_type == "r"
    if not (is_read_query and summary.plan and _reads_only_graph(summary.plan)):
        raise QueryError(
            "Here a query may only read the graph: no writes, files, addresses, administration or other procedures."
        )
