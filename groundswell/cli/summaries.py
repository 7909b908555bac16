"""What a command did, in a few lines."""

import os
import shlex
from pathlib import Path
from typing import Any

from groundswell.analyses.registry import ANALYSES
from groundswell.api.commands import Command
from groundswell.api.outcome import Outcome
from groundswell.cli.printing import print_line, print_table
from groundswell.report.freshness import describe_not_computed

_FILES_LISTED = 12
_WRITTEN_FILES_LISTED = 4
_ROWS_SHOWN = 10
_CHARACTERS_QUOTED = 50
_COUNTED = ("users", "tweets", "hashtags", "follows", "interactions", "petitions", "signatures")


def print_outcome(command: Command, outcome: Outcome) -> None:
    """Print what was loaded, what was found, the top of the main table, and what was written."""
    summary = outcome.summary
    if summary.get("synthetic"):
        print_line("This is a synthetic campaign: every person and post in it is invented.")
    if "load" in summary:
        _print_load(summary["load"])
    if "counts" in summary:
        _print_scope(summary)
    for sentence in outcome.findings:
        print_line(sentence)
    for name, reason in summary.get("not_predicted", {}).items():
        print_line(describe_not_computed(ANALYSES[name].title, reason))
    _print_preview(command, outcome)
    if summary.get("written"):
        _print_written(summary["out"], summary["written"])
    if summary.get("synthetic") and summary.get("workspace"):
        _suggest_query(Path(summary["workspace"]))


def _print_load(load: dict[str, Any]) -> None:
    files = load["files"]
    for number, file in enumerate(files):
        if number < _FILES_LISTED or load["dry_run"] or file["notes"]:
            print_line(f"{file['file']}: {file['format']}, {file['records']:,} records")
        if load["dry_run"] and file["columns"]:
            print_line("  columns: " + ", ".join(f"{field}={column}" for field, column in file["columns"].items()))
        for note in file["notes"]:
            print_line(f"  {note}")
    if len(files) > _FILES_LISTED:
        print_line(f"{len(files)} files in all, with {load['records']:,} records")
    if load["already_loaded"]:
        print_line(f"Already loaded, so skipped (--reload loads again): {_list_some(load['already_loaded'])}")
    for reason, count in load["skipped"].items():
        print_line(f"Skipped {count:,}: {reason}")
    if load["rejects"]:
        print_line(f"Their files and lines are in {load['rejects']}")
    if load["forgotten_posts"]:
        print_line(f"Posts left out because their authors were forgotten, with retweets: {load['forgotten_posts']:,}")
    if load["replaced"]:
        print_line(f"This replaces {describe_loads(load['replaced'])}.")
    if known := load["known_users"]:
        print_line("1 user was already known." if known == 1 else f"{known:,} users were already known.")
    _print_changes(load, dry_run=load["dry_run"])


def print_unload(summary: dict[str, Any]) -> None:
    """Print which loads were taken back, and what that changed."""
    print_line(f"Took back {describe_loads(summary['unloaded'])}.")
    _print_changes(summary, dry_run=False)


def describe_loads(loads: list[dict[str, Any]]) -> str:
    """Name some loads by their `number` and `file`."""
    listed = _list_some([f"{load['number']} ({load['file']})" for load in loads])
    return f"load {listed}" if len(loads) == 1 else f"loads {listed}"


def _print_changes(summary: dict[str, Any], *, dry_run: bool) -> None:
    changes = summary["nodes"] | summary["edges"]
    for kind in ("new", "updated", "removed"):
        if counts := [f"{each[kind]:,} {name}" for name, each in changes.items() if each[kind]]:
            print_line(f"{'Would load' if dry_run else kind.capitalize()}: {', '.join(counts)}")
    if count := summary["changed_values"]:
        values = "1 value" if count == 1 else f"{count:,} values"
        shown = len(summary["examples"])
        ending = ":" if shown == count else ", such as:" if shown else "."
        print_line(f"{values} changed{ending}")
    for example in summary["examples"]:
        before, after = (_quote(example[state]) for state in ("before", "after"))
        print_line(f"  {example['label']} {example['id']}, {example['property']}: {before} to {after}")


def _quote(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, str) and len(value) > _CHARACTERS_QUOTED:
        value = value[:_CHARACTERS_QUOTED] + "…"
    return repr(value)


def _print_scope(summary: dict[str, Any]) -> None:
    counts = [f"{summary['counts'][name]:,} {name}" for name in _COUNTED if summary["counts"].get(name)]
    if counts:
        print_line(f"Analysed {', '.join(counts)}.")
    for caution in summary["cautions"]:
        print_line(caution)
    if load := summary.get("load"):
        named_now = {file["file"] for file in load["files"]} | set(load["already_loaded"])
        if earlier := [Path(file).name for file in summary["includes"] if file not in named_now]:
            print_line(f"This includes what was loaded earlier: {_list_some(earlier)}.")


def _print_preview(command: Command, outcome: Outcome) -> None:
    preview = next((each for each in command.previews if each[0] in outcome.polars), None)
    if preview is None:
        return
    table, *columns = preview
    frame = outcome.polars[table]
    if frame.is_empty():
        return
    filled = [name for name in columns if name in frame.columns and frame[name].count()]
    print_line()
    print_table(frame.select(filled).head(_ROWS_SHOWN).to_dicts())
    print_line(f"… and {frame.height - _ROWS_SHOWN:,} more" if frame.height > _ROWS_SHOWN else "")


def _print_written(folder: str, names: list[str]) -> None:
    what = ", ".join(names) if len(names) <= _WRITTEN_FILES_LISTED else f"{len(names)} files"
    pages = "".join(f" Open {Path(folder, name)}" for name in names if name.endswith(".html"))
    print_line(f"Wrote {what} to {folder}.{pages}")


def _suggest_query(workspace: Path) -> None:
    if workspace.is_relative_to(Path.cwd()):
        workspace = workspace.relative_to(Path.cwd())
    without_server = "NEO4J_URI= " if os.environ.get("NEO4J_URI") else ""
    print_line(f"Try: {without_server}groundswell query influencers --workspace {shlex.quote(workspace.as_posix())}")


def _list_some(names: list[str]) -> str:
    listed = ", ".join(names[:_FILES_LISTED])
    return f"{listed} and {len(names) - _FILES_LISTED} more" if len(names) > _FILES_LISTED else listed
