"""What a verb did, in a few lines."""

import os
import shlex
from pathlib import Path
from typing import Any

from groundswell.api.outcome import Outcome
from groundswell.cli.printing import say, show_table

_FILES_LISTED = 12
_COUNTED = ("users", "tweets", "hashtags", "follows", "interactions", "petitions", "signatures")
# The table that a verb shows the top of, and its columns.
_PREVIEWS = {
    "churn": ("churn", ("id", "screen_name", "churn_risk", "reasons")),
    "engagement.score": ("scores", ("id", "p_retweet", "p_reply", "expected_retweets")),
    "engagement.explain": ("schemes", ("scheme", "accuracy", "f1", "mcnemar_p")),
    "petitions.score": ("petitions", ("title", "url", "signatures", "goal", "outcome", "success_probability")),
    "petitions.recommend": ("recommendations", ("user", "petition", "rank", "reason")),
    "events.detect": ("events", ("start", "end", "terms", "novelty", "tweets")),
    "events.align": ("segments", ("first_paragraph", "terms", "tweets")),
    "events.sentiment": ("segment_sentiment", ("segment", "terms", "tweets", "sentiment", "p_positive")),
    "events.engagement": ("event_engagement", ("event", "user", "probability", "volume")),
}


def show(verb: str, outcome: Outcome) -> None:
    summary = outcome.summary
    if summary.get("synthetic"):
        say("This is a synthetic campaign: every person and post in it is invented.")
    if load := summary.get("load"):
        _show_load(load)
    if counts := summary.get("counts"):
        say("Analysed " + ", ".join(f"{counts[name]:,} {name}" for name in _COUNTED if counts.get(name)) + ".")
        fresh = {file["file"] for file in load["files"]} | set(load["already_loaded"]) if load else set()
        if load and (earlier := [Path(file).name for file in summary["includes"] if file not in fresh]):
            say(f"This includes what was loaded earlier: {_some(earlier)}.")
    for line in outcome.findings:
        say(line)
    for name, reason in summary.get("not_predicted", {}).items():
        say(f"No {name}: {reason}")
    table, columns = (
        ("people_to_ask", ("user", "rank", "score", "seed_rank", "reason"))
        if "people_to_ask" in outcome
        else _PREVIEWS.get(verb, ("", ()))
    )
    if (frame := outcome.polars.get(table)) is not None and frame.height:
        say()
        show_table(
            frame.select(name for name in columns if name in frame.columns and frame[name].null_count() < frame.height)
            .head(10)
            .to_dicts()
        )
        say(f"… and {frame.height - 10:,} more" if frame.height > 10 else "")
    if written := summary.get("written"):
        pages = [str(Path(summary["out"], name)) for name in written if name.endswith(".html")]
        say(
            f"Wrote {', '.join(written) if len(written) < 5 else f'{len(written)} files'} to {summary['out']}."
            + "".join(f" Open {page}" for page in pages)
        )
    if summary.get("synthetic") and summary.get("workspace"):
        path = Path(summary["workspace"])
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        local = "NEO4J_URI= " if os.environ.get("NEO4J_URI") else ""
        say(f"Try: {local}groundswell query influencers --workspace {shlex.quote(path.as_posix())}")


def _some(names: list[str]) -> str:
    return ", ".join(names[:_FILES_LISTED]) + (
        f" and {len(names) - _FILES_LISTED} more" if len(names) > _FILES_LISTED else ""
    )


def _show_load(load: dict[str, Any]) -> None:
    files = load["files"]
    for number, file in enumerate(files):
        if number < _FILES_LISTED or load["dry_run"] or file["notes"]:
            say(f"{file['file']}: {file['format']}, {file['records']:,} records")
        if load["dry_run"] and file["columns"]:
            say("  columns: " + ", ".join(f"{field}={column}" for field, column in file["columns"].items()))
        for note in file["notes"]:
            say(f"  {note}")
    if len(files) > _FILES_LISTED:
        say(f"{len(files)} files in all, with {load['records']:,} records")
    if load["already_loaded"]:
        say(f"Already loaded, so skipped (--reload loads again): {_some(load['already_loaded'])}")
    for reason, count in load["skipped"].items():
        say(f"Skipped {count:,}: {reason}")
    if load["rejects"]:
        say(f"Their files and lines are in {load['rejects']}")
    for change in ("new", "updated", "removed"):
        counts = [
            f"{each[change]:,} {name}"
            for group in ("nodes", "edges")
            for name, each in load[group].items()
            if each[change]
        ]
        if counts:
            say(f"{'Would load' if load['dry_run'] else change.capitalize()}: {', '.join(counts)}")
