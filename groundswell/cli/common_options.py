"""The options that the command line has and Python doesn't."""

import sys
from typing import Annotated

import typer

from groundswell.graph.errors import GroundswellError, UsageError

WORKSPACE_GROUP = "Workspace"


def _refuse_login(uri: str | None) -> str | None:
    if uri and "@" in uri:
        raise UsageError("Other users can see a command line. Put the login in NEO4J_USERNAME and NEO4J_PASSWORD.")
    return uri


Workspace = Annotated[
    str | None,
    typer.Option(
        metavar="DIR",
        help="The folder for the local database and models. Default: $GROUNDSWELL_WORKSPACE, else .groundswell.",
        rich_help_panel=WORKSPACE_GROUP,
    ),
]
Uri = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        callback=_refuse_login,
        help="Another Neo4j, such as neo4j+s://host. Default: $NEO4J_URI.",
        rich_help_panel=WORKSPACE_GROUP,
    ),
]
NoDb = Annotated[
    bool,
    typer.Option("--no-db", help="Work on the named files alone, without a database.", rich_help_panel=WORKSPACE_GROUP),
]
Json = Annotated[
    bool,
    typer.Option(
        "--json", help="Print one JSON summary, and nothing else, on standard output.", rich_help_panel="Results"
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]
Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILES]...", help="Files, folders, globs or -, loaded first.", show_default=False),
]


def confirm(question: str, yes: bool) -> None:
    """Ask the user, unless `yes` has answered already, and raise unless they agree."""
    if yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise UsageError("Nobody answered, so nothing was changed. Add --yes to go ahead.")
    if answer.strip().lower() not in ("y", "yes"):
        raise GroundswellError("Nothing was changed.")
