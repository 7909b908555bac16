"""The `db` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import groundswell
from groundswell.api.database_methods import DatabaseMethods
from groundswell.cli.common_options import Json, Uri, Workspace, Yes, confirm
from groundswell.cli.printing import print_facts
from groundswell.graph.progress import log

app = typer.Typer(help=DatabaseMethods.__doc__, no_args_is_help=True)


@app.command()
def start(workspace: Workspace = None, json: Json = False) -> None:
    """Start the server and keep it running until `db stop`."""
    with groundswell.open(workspace=workspace) as opened:
        print_facts(opened.db.start(), as_json=json)


@app.command()
def stop(workspace: Workspace = None, json: Json = False) -> None:
    """Stop the server, as soon as no other command is using it."""
    with groundswell.open(workspace=workspace) as opened:
        print_facts(opened.db.stop(), as_json=json)


@app.command()
def status(
    show_password: Annotated[bool, typer.Option("--show-password", help="Add the password.")] = False,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    """Say whether the server is running, and where."""
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        print_facts(opened.db.status(show_password=show_password), as_json=json)


@app.command()
def browse(workspace: Workspace = None, json: Json = False) -> None:
    """Start the server with Neo4j Browser, set up so that its page calls nobody."""
    with groundswell.open(workspace=workspace) as opened:
        facts = opened.db.browse()
    print_facts(facts, as_json=json)
    where = f" --workspace {workspace}" if workspace else ""
    log.info(
        "Log in as neo4j. `groundswell db status --show-password%s` gives the password, "
        "and `db stop` stops the server.",
        where,
    )
    if sys.stdout.isatty():
        typer.launch(facts["browser"])


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: groundswell-backup-DATE.zip.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Save the whole database, the models and the keys in one file."""
    with groundswell.open(workspace=workspace) as opened:
        print_facts(opened.db.backup(file), as_json=json)


@app.command()
def restore(file: Path, yes: Yes = False, workspace: Workspace = None, json: Json = False) -> None:
    """Replace the database by a backup."""
    with groundswell.open(workspace=workspace) as opened:
        confirm(f"Replace all that the database in {opened.session.place} holds by {file}?", yes)
        print_facts(opened.db.restore(file), as_json=json)


@app.command()
def reset(yes: Yes = False, workspace: Workspace = None, uri: Uri = None, json: Json = False) -> None:
    """Take back every load, and delete all results and models. What you added with Cypher stays."""
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        confirm(f"Delete all that was loaded, and all results and models, in {opened.session.place}?", yes)
        print_facts(opened.db.reset(), as_json=json)
