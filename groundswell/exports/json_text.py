"""Values as JSON."""

from typing import Any

import msgspec


def to_json(value: Any) -> str:
    """Return JSON text, with times in ISO 8601 and null for NaN."""
    return msgspec.json.encode(value, enc_hook=_to_builtin).decode()


def to_json_values(value: Any) -> Any:
    """Return a value as it would read back from JSON."""
    return msgspec.json.decode(to_json(value))


def _to_builtin(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
