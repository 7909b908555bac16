"""Reading the records of results that were stored in format 1. The rest of a graph is the same in format 2."""

from collections.abc import Collection
from typing import Any

RENAMED = {"participation": "event_engagement"}
_VERSION = "format-1"
# Format 1 didn't record what a result used. These are the results that it will have used, if they are there.
_USED = {"recommendations": "petitions", "sentiment": "alignment", "event_engagement": "events"}
# The options that format 1 recorded only in a result's summary.
_IN_SUMMARY = {"churn": ("label", "horizon"), "events": ("bin",)}


def convert_record(name: str, old: dict[str, Any], stored_names: Collection[str]) -> dict[str, Any]:
    """Return the fields of a `ResultRecord` for a record of format 1.

    Args:
        name: The name under which it is stored.
        old: Its fields.
        stored_names: The names of all stored results.
    """
    name = RENAMED.get(name, name)
    settings = dict(old["settings"])
    settings |= {option: old["details"][option] for option in _IN_SUMMARY.get(name, ()) if option in old["details"]}
    used = _USED.get(name)
    return {
        "name": name,
        "version": _VERSION,
        "computed_at": None,
        "data_version": old["fingerprint"],
        "since": settings.pop("since"),
        "as_of": settings.pop("as_of"),
        "settings": settings,
        "inputs": {used: _VERSION} if used in stored_names else {},
        "summary": old["details"],
        "learned": name != "petitions" or "models" in old["details"],
        "format": 1,
        "interrupted": not old["finished"],
    }
