"""What all routes share."""

from typing import Any

from fastapi import Response

from groundswell.exports.json_text import to_json

MOST_ROWS = 10_000


def reply(value: Any, status: int = 200) -> Response:
    """Return a value as a JSON response."""
    return Response(to_json(value), status, media_type="application/json")
