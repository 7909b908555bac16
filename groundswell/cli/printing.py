"""Standard output. Users' text stays text: it can't steer a terminal or run in a spreadsheet."""

import csv
import json
import re
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

from groundswell.exports import FORMULA_START
from groundswell.exports.json_text import to_json
from groundswell.graph.progress import log

if TYPE_CHECKING:
    from groundswell.graph.neo.answers import Answer

_IDS, _WIDEST_ID = ("id", "url", "petition"), 300
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), flush=True)


def show_json(value: Any) -> None:
    # Escaped to ASCII, it survives any console's encoding.
    print(json.dumps(json.loads(to_json(value)), indent=2), flush=True)


def show_facts(facts: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        show_json(facts)
        return
    for name, value in facts.items():
        if value not in (None, [], {}):
            say(f"{name.replace('_', ' ')}: {_cell(value)}")


def show_table(rows: list[dict[str, Any]], widest: int = 70) -> None:
    from rich.cells import cell_len, set_cell_size

    if not rows:
        say("(no rows)")
        return
    lines = [list(rows[0]), *([printable(_cell(value)) for value in row.values()] for row in rows)]
    # An id or address is of no use once it is cut.
    widths = [
        min(max(map(cell_len, column)), _WIDEST_ID if column[0] in _IDS else widest)
        for column in zip(*lines, strict=True)
    ]
    numeric = [all(type(row[name]) in (int, float) or row[name] is None for row in rows) for name in rows[0]]
    for line in [lines[0], ["-" * width for width in widths], *lines[1:]]:
        cells = [
            cell.rjust(width)
            if right
            else set_cell_size(cell, width)
            if cell_len(cell) <= width
            else set_cell_size(cell, width - 1) + "…"
            for cell, width, right in zip(line, widths, numeric, strict=True)
        ]
        say("  ".join(cells).rstrip())


def show_answer(answer: "Answer", format: str) -> None:
    if answer.changes:
        log.info("%s", ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in answer.changes.items()))
    if format == "json":
        show_json(answer.records())
    elif format == "csv":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        csv.writer(sys.stdout).writerows([_csv_cell(value) for value in row] for row in [answer.columns, *answer.rows])
    elif answer.columns:
        show_table(answer.records(), widest=70 if len(answer.columns) > 1 else 2000)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return "'" + value if isinstance(value, str) and re.match(FORMULA_START, value) else value


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case list():
            return ", ".join(map(_cell, value))
        case {"_labels": labels}:
            return (
                f"(:{':'.join(labels)} "
                f"{value.get('screen_name') or value.get('name') or value.get('id') or value.get('url') or ''})"
            )
        case {"_type": kind}:
            return f"[:{kind}]"
        case dict():
            return ", ".join(f"{name}={_cell(item) if item != '' else repr(item)}" for name, item in value.items())
    return str(value)
