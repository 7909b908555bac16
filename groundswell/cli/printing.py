"""Standard output. Users' text stays text: it can't steer a terminal or run in a spreadsheet."""

import csv
import json
import re
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from groundswell.exports import FORMULA_START
from groundswell.exports.json_text import to_json, to_json_values
from groundswell.graph.progress import log

if TYPE_CHECKING:
    from groundswell.graph.neo.answers import Answer

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CELL_WIDTH = 70
_ONLY_CELL_WIDTH = 2000
# An id or address is of no use once it is cut.
_ID_COLUMNS = ("id", "url", "petition")
_ID_WIDTH = 300
# Rows are never wrapped to fit the terminal, so that each stays one line for grep.
_UNLIMITED_WIDTH = 100_000


def remove_controls(text: str) -> str:
    """Replace the characters that could steer a terminal by spaces."""
    return _CONTROLS.sub(" ", text)


def print_line(text: str = "") -> None:
    """Print one line, with `?` for what the console's encoding lacks."""
    print(_make_printable(text), flush=True)


def print_json(value: Any) -> None:
    """Print a value as JSON. Escaped to ASCII, it survives any console's encoding."""
    print(json.dumps(to_json_values(value), indent=2), flush=True)


def print_facts(facts: dict[str, Any], *, as_json: bool) -> None:
    """Print each fact that has a value on a line of its own, or all as JSON."""
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if value not in (None, [], {}):
            print_line(f"{name.replace('_', ' ')}: {_format_cell(value)}")


def print_table(rows: list[dict[str, Any]], cell_width: int = _CELL_WIDTH) -> None:
    """Print rows as a table, cutting the cells that are wider than `cell_width`."""
    if not rows:
        print_line("(no rows)")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in rows[0]:
        is_numeric = all(row[name] is None or type(row[name]) in (int, float) for row in rows)
        width = _ID_WIDTH if name in _ID_COLUMNS else cell_width
        heading = Text(_make_printable(name))
        table.add_column(heading, justify="right" if is_numeric else "left", max_width=width, no_wrap=True)
    for row in rows:
        table.add_row(*(Text(_make_printable(_format_cell(value))) for value in row.values()))
    console = Console(width=_UNLIMITED_WIDTH, color_system=None)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(_make_printable(line.rstrip()) for line in captured.get().splitlines()), flush=True)


def print_answer(answer: Answer, format: str) -> None:
    """Print a query's rows as a `table`, `csv` or `json`. What it changed goes to standard error."""
    if answer.changes:
        log.info("%s", ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in answer.changes.items()))
    if format == "json":
        print_json(answer.to_dicts())
    elif format == "csv":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        csv.writer(sys.stdout).writerows(map(_format_csv_cell, row) for row in [answer.columns, *answer.rows])
    elif answer.columns:
        print_table(answer.to_dicts(), _CELL_WIDTH if len(answer.columns) > 1 else _ONLY_CELL_WIDTH)


def _make_printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return remove_controls(text).encode(encoding, "replace").decode(encoding)


def _format_csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return "'" + value if isinstance(value, str) and re.match(FORMULA_START, value) else value


def _format_cell(value: Any) -> str:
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
            return ", ".join(map(_format_cell, value))
        case {"_labels": labels}:
            name = value.get("screen_name") or value.get("name") or value.get("id") or value.get("url") or ""
            return f"(:{':'.join(labels)} {name})"
        case {"_type": kind}:
            return f"[:{kind}]"
        case dict():
            return ", ".join(f"{name}={_format_cell(item) or repr('')}" for name, item in value.items())
    return str(value)
