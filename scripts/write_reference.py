"""Write the docs pages that follow from declarations in the code: `uv run python scripts/write_reference.py`."""

import inspect
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer.main

import groundswell
from groundswell.analyses.registry import ANALYSES, LAYERS, TABLES
from groundswell.api.commands import COMMANDS
from groundswell.cli.commands import app
from groundswell.cypher.catalogue import list_queries
from groundswell.graph import model
from groundswell.graph.options import list_fields
from groundswell.loaders.tables.aliases import ALIASES

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- The rest is written by scripts/write_reference.py. -->\n"
_ALIASES_SHOWN = 6


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n" + "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def format_names(names: Iterable[str]) -> str:
    """Return names as code, with commas between."""
    return ", ".join(f"`{name}`" for name in names)


def document_tables() -> str:
    """Document every column of every table."""
    parts = []
    for name, table in TABLES.items():
        rows = [(f"`{column.name}`", column.type, column.meaning) for column in table.columns]
        parts.append(f"\n## {name}\n" + format_table(["Column", "Type", "Meaning"], rows))
    return "".join(parts)


def document_graph() -> str:
    """Document the labels and relationships."""
    nodes = [*model.NODES, *(node for layer in LAYERS for node in layer.nodes)]
    relationships = [*model.RELATIONSHIPS, *(rel for layer in LAYERS for rel in layer.relationships)]
    rows = [(f"`(:{node.label})`", format_names(node.schema)) for node in nodes]
    for rel in relationships:
        pattern = f"`(:{rel.source.label})-[:{rel.type}]->(:{rel.target.label})`"
        rows.append((pattern, format_names(column.name for column in rel.columns)))
    return format_table(["Pattern", "Properties"], rows)


def document_analyses() -> str:
    """Document each analysis's command, what it needs and what it stores."""
    rows = []
    for name, analysis in ANALYSES.items():
        stored = [f"properties of `{node.label}`" for node in analysis.properties]
        stored += [f"`{node.label}`" for node in analysis.nodes] + [f"`{rel.type}`" for rel in analysis.relationships]
        needs = format_names(needed.name for needed in analysis.needs)
        in_run = "always" if analysis.runs_if_given is None else "if stored"
        in_run += "".join(f", or with `--{option}`" for option in analysis.runs_if_given or ())
        rows.append((f"`{name}`", f"`{analysis.command}`", needs, ", ".join(stored) or "its summary alone", in_run))
    return format_table(["Analysis", "Command", "Needs", "Stores", "In `run`"], rows)


def document_queries() -> str:
    """Document the named queries."""
    rows = []
    for query in list_queries():
        parameters = format_names(f"{name}={value!r}" for name, value in query["parameters"].items())
        rows.append((f"`{query['name']}`", query["purpose"], parameters))
    return format_table(["Query", "Purpose", "Parameters"], rows)


def document_aliases() -> str:
    """Document the column names that tables are read by."""
    rows = [
        (kind, f"`{field}`", format_names(names[:_ALIASES_SHOWN]))
        for kind, fields in ALIASES.items()
        for field, names in fields.items()
        if "." not in field
    ]
    return format_table(["Table", "Field", "Column names, among others"], rows)


def document_commands() -> str:
    """Document every command and option."""
    commands = dict(_walk_commands(typer.main.get_command(app), ""))
    takers = defaultdict(list)
    for name, command in commands.items():
        for parameter in command.params:
            if parameter.opts[0].startswith("--"):
                takers[parameter.opts[0], parameter.help or ""].append(name)
    starred = {name for (flag, _), names in takers.items() if flag == "--no-db" for name in names} - {"demo"}
    command_rows = [(f"`{name}` *" if name in starred else f"`{name}`", each.help) for name, each in commands.items()]
    option_rows = []
    for (flag, text), names in takers.items():
        if starred <= set(names):
            names = ["all marked *", *(name for name in names if name not in starred)]
        option_rows.append((f"`{flag}`", text, ", ".join(names)))
    return format_table(["Command", "Does"], command_rows) + format_table(
        ["Option", "Meaning", "Commands"], option_rows
    )


def document_methods() -> str:
    """Document each public method. The options of the commands have a page of their own, so they are only named."""
    options = {field.name for command in COMMANDS.values() for field in list_fields(command.options)}
    parts = []
    for name, method in list_public_methods().items():
        description, *sections = (inspect.getdoc(method) or "").split("\n\n")
        parts.append(f"\n## {name}\n\n{description}\n")
        for section in sections:
            heading, _, body = section.partition("\n")
            if heading == "Args:":
                parts.append(_format_arguments(body, options))
            elif heading == "Returns:":
                parts.append(f"\nReturns: {' '.join(body.split())}\n")
            elif heading == "Example:":
                parts.append(f"\n```pycon\n{textwrap.dedent(body)}\n```\n")
            else:
                parts.append(f"\n{section}\n")
    return "".join(parts)


def list_public_methods() -> dict[str, Callable[..., Any]]:
    """Return `groundswell.open` and every public method, by its path from `g`, each class's in its own order."""
    opened = groundswell.open(no_db=True)
    groups = {f"g.{name}": value for name, value in vars(opened).items() if name != "session"}
    methods: dict[str, Callable[..., Any]] = {"groundswell.open": groundswell.open}
    for path, owner in {"g": opened, **groups}.items():
        for kind in reversed(type(owner).__mro__):
            methods |= {f"{path}.{name}": method for name, method in vars(kind).items() if not name.startswith("_")}
    return methods


def _walk_commands(group: Any, path: str) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _walk_commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def _format_arguments(body: str, options: set[str]) -> str:
    entries = [line.strip().split(": ", 1) for line in body.replace("\n        ", " ").splitlines()]
    lines = [f"- `{name}`: {text}" for name, text in entries if name not in options]
    if named := [name for name, _ in entries if name in options]:
        lines.append(f"- [Options](commands.md): {format_names(named)}")
    return "\n" + "\n".join(lines) + "\n"


PAGES = {
    "features.md": document_tables,
    "graph-model.md": document_graph,
    "results.md": document_analyses,
    "queries.md": document_queries,
    "formats.md": document_aliases,
    "commands.md": document_commands,
    "api.md": document_methods,
}


def write_page(page: str) -> str:
    """Return a page's text: its opening as it is, and then what follows from the code."""
    opening, _, _ = (DOCS / page).read_text(encoding="utf-8").partition(MARKER)
    return opening + MARKER + PAGES[page]()


if __name__ == "__main__":
    for page_name in PAGES:
        (DOCS / page_name).write_text(write_page(page_name), encoding="utf-8")
