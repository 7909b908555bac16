"""Write the docs pages that follow from declarations in the code: `uv run python scripts/write_reference.py`."""

from pathlib import Path

import typer.main

from groundswell.cli.commands import app
from groundswell.cypher.catalogue import listing
from groundswell.exports.catalogue import TABLES
from groundswell.graph import model
from groundswell.graph.dtypes import TYPE_NAMES
from groundswell.graph.layers import LAYERS
from groundswell.loaders.tables.aliases import ALIASES

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- The rest is written by scripts/write_reference.py. -->\n"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n" + "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def coded(names):
    return ", ".join(f"`{name}`" for name in names)


def columns():
    return "".join(
        f"\n## {name}\n"
        + table(
            ["Column", "Type", "Meaning"],
            [(f"`{each.name}`", TYPE_NAMES[each.dtype], each.meaning) for each in declared],
        )
        for name, declared in TABLES.items()
    )


def graph():
    nodes = [*model.NODES, *(node for layer in LAYERS for node in layer.nodes)]
    relationships = [*model.RELATIONSHIPS, *(rel for layer in LAYERS for rel in layer.relationships)]
    patterns = [(f"`(:{node.label})`", coded(node.schema)) for node in nodes]
    patterns += [
        (f"`(:{rel.source.label})-[:{rel.type}]->(:{rel.target.label})`", coded(each.name for each in rel.columns))
        for rel in relationships
    ]
    return table(["Pattern", "Properties"], patterns)


def queries():
    rows = [
        (
            f"`{query['name']}`",
            query["purpose"],
            coded(f"{name}={value!r}" for name, value in query["parameters"].items()),
        )
        for query in listing()
    ]
    return table(["Query", "Purpose", "Parameters"], rows)


def aliases():
    rows = [
        (kind, f"`{field}`", coded(names[:6]))
        for kind, fields in ALIASES.items()
        for field, names in fields.items()
        if "." not in field
    ]
    return table(["Table", "Field", "Column names, among others"], rows)


def commands():
    def leaves(group, path):
        for name, command in group.commands.items():
            yield from leaves(command, f"{path}{name} ") if hasattr(command, "commands") else [(path + name, command)]

    found = dict(leaves(typer.main.get_command(app), ""))
    options = {}
    for name, command in found.items():
        for option in (each for each in command.params if each.opts[0].startswith("--")):
            options.setdefault((option.opts[0], option.help), []).append(name)
    starred = [
        name
        for name, command in found.items()
        if any("--no-db" in each.opts for each in command.params) and name != "demo"
    ]
    listed = [(f"`{name}`" + " *" * (name in starred), command.help) for name, command in found.items()]

    def takers(names):
        return (
            ", ".join(["all marked *", *(name for name in names if name not in starred)])
            if set(starred) <= set(names)
            else ", ".join(names)
        )

    return table(["Command", "Does"], listed) + table(
        ["Option", "Meaning", "Commands"],
        [(f"`{flag}`", text or "", takers(names)) for (flag, text), names in options.items()],
    )


PAGES = {
    "features.md": columns,
    "graph-model.md": graph,
    "queries.md": queries,
    "formats.md": aliases,
    "commands.md": commands,
}


def current(page):
    return (DOCS / page).read_text(encoding="utf-8").partition(MARKER)[0] + MARKER + PAGES[page]()


if __name__ == "__main__":
    for name in PAGES:
        (DOCS / name).write_text(current(name), encoding="utf-8")
