"""Values as JSON text."""

from typing import Any

import msgspec


def to_json(value: Any) -> str:
    """Times in ISO 8601, and null for a number that isn't one."""
    return msgspec.json.encode(
        value, enc_hook=lambda other: other.tolist() if hasattr(other, "tolist") else str(other)
    ).decode()
