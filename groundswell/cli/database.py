"""The `db` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import groundswell
from groundswell.api.groups import Db
from groundswell.cli.printing import show_facts
from groundswell.cli.verbs import Json, Uri, Workspace, Yes
from groundswell.graph.errors import GroundswellError, UsageError
from groundswell.graph.progress import log

app = typer.Typer(help=Db.__doc__, no_args_is_help=True)


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise UsageError("Nobody answered, so nothing was changed. Add --yes to go ahead.")
    if answer.strip().lower() not in ("y", "yes"):
        raise GroundswellError("Nothing was changed.")


@app.command(help=Db.start.__doc__)
def start(workspace: Workspace = None, json: Json = False) -> None:
    with groundswell.open(workspace=workspace) as opened:
        show_facts(opened.db.start(), as_json=json)


@app.command(help=Db.stop.__doc__)
def stop(workspace: Workspace = None, json: Json = False) -> None:
    with groundswell.open(workspace=workspace) as opened:
        show_facts(opened.db.stop(), as_json=json)


@app.command(help=Db.status.__doc__)
def status(
    show_password: Annotated[bool, typer.Option("--show-password", help="Add the password.")] = False,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        show_facts(opened.db.status(show_password=show_password), as_json=json)


@app.command(help=Db.browse.__doc__)
def browse(workspace: Workspace = None, json: Json = False) -> None:
    with groundswell.open(workspace=workspace) as opened:
        facts = opened.db.browse()
    show_facts(facts, as_json=json)
    where = f" --workspace {workspace}" if workspace else ""
    log.info(
        "Log in as neo4j. `groundswell db status --show-password%s` gives the password, "
        "and `db stop` stops the server.",
        where,
    )
    if sys.stdout.isatty():
        typer.launch(facts["browser"])


@app.command(help=Db.backup.__doc__)
def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: groundswell-backup-DATE.zip.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    with groundswell.open(workspace=workspace) as opened:
        show_facts(opened.db.backup(file), as_json=json)


@app.command(help=Db.restore.__doc__)
def restore(file: Path, yes: Yes = False, workspace: Workspace = None, json: Json = False) -> None:
    with groundswell.open(workspace=workspace) as opened:
        confirm(f"Replace all that the database in {opened.session.place} holds by {file}?", yes)
        show_facts(opened.db.restore(file), as_json=json)


@app.command(help=Db.reset.__doc__)
def reset(yes: Yes = False, workspace: Workspace = None, uri: Uri = None, json: Json = False) -> None:
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        confirm(f"Delete all users, tweets, petitions, results and models in {opened.session.place}?", yes)
        show_facts(opened.db.reset(), as_json=json)
