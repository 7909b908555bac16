"""Deciding the settings of a computation, from the options given and from the stored result."""

import hashlib
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from groundswell.analyses.declaration import Analysis
from groundswell.analyses.inputs import Setup
from groundswell.analytics.settings import Compare, Window, format_duration
from groundswell.exports.json_text import to_json_values
from groundswell.graph.errors import UsageError
from groundswell.graph.options import get_flag, list_fields
from groundswell.graph.records import ResultRecord
from groundswell.graph.store import Store
from groundswell.version import __version__


def build_setup(analysis: Analysis, given: Mapping[str, Any], stored: ResultRecord | None, store: Store) -> Setup:
    """Settle each option: as given, else as stored, else its default. Read the files that the given ones name.

    Args:
        analysis: The analysis.
        given: The options of the command.
        stored: The result whose settings are to be kept, or None to start from the defaults.
        store: Where that result's files are.
    """
    kept = dict(stored.settings) if stored else {}
    for field in list_fields(analysis.own_options):
        leader = field.metadata["goes_with"]
        if leader in given:
            kept.pop(field.name, None)
        elif field.name in given and leader in analysis.files and kept.get(leader):
            raise UsageError(f"{get_flag(field)} changes how --{leader} is read, so name that file again.")
    groups = {group: group.from_values(kept | dict(given)) for group in analysis.own_options}

    files = {name: read(_parse(analysis, name, given), given) for name, read in analysis.files.items() if name in given}
    if stored_files := [name for name in analysis.files if name not in given and kept.get(name)]:
        attachments = store.read_attachments(analysis.name)
        files |= {name: attachments[name] for name in stored_files}
    return Setup(groups, files)


def describe_settings(setup: Setup) -> dict[str, Any]:
    """Return the options as JSON values that the same options accept. For a file, that is its name."""
    settings = {}
    for group in setup.groups.values():
        for name, value in vars(group).items():
            if name in setup.files:
                settings[name] = value.name if isinstance(value, Path) else "data frame"
            else:
                settings[name] = format_duration(value) if isinstance(value, timedelta) else value
    return to_json_values(settings)


def compute_version(name: str, data_version: str, window: Window, setup: Setup, inputs: dict[str, str]) -> str:
    """Hash all that decides a result's tables.

    Args:
        name: The analysis's name.
        data_version: The fingerprint of the whole dataset.
        window: The window.
        setup: The settings. A file counts by its content.
        inputs: The version of each result that was used.
    """
    settings = describe_settings(setup) | {option: frame.write_ndjson() for option, frame in setup.files.items()}
    for field in list_fields([Compare]):
        settings.pop(field.name, None)
    basis = [__version__, name, data_version, window.since, window.as_of, settings, inputs]
    return hashlib.sha256(msgspec.json.encode(basis, order="sorted")).hexdigest()[:16]


def _parse(analysis: Analysis, name: str, given: Mapping[str, Any]) -> Any:
    field = next(field for field in list_fields(analysis.own_options) if field.name == name)
    return field.metadata["parse"](given[name])
