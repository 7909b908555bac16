"""The commands."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import groundswell
from groundswell.api.commands import COMMANDS, GROUP_PURPOSES
from groundswell.cli import database, printing
from groundswell.cli.common_options import Json, Uri, Workspace, Yes, confirm
from groundswell.cli.declared import add_command
from groundswell.cli.imports import import_without
from groundswell.cli.opening import open_for_command
from groundswell.graph.errors import UsageError
from groundswell.graph.progress import log
lazy from groundswell.api import querying
lazy from groundswell.api.listings import list_loads, list_results
lazy from groundswell.api.load_summary import name_loads
lazy from groundswell.api.unloading import find_loads
lazy from groundswell.cli.summaries import describe_loads, print_unload
lazy from groundswell.cypher.catalogue import find_named_query, list_queries
lazy from groundswell.report.graph_page import require_replaceable, write_graph_page
lazy from groundswell.service import running

app = typer.Typer(
    help="Social analytics on Neo4j. Try `groundswell demo`, then `groundswell run FILES`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help starts in a third of the time
)


def _add_declared_commands() -> None:
    groups = {"": app}
    for command in COMMANDS.values():
        name = command.path.rpartition(" ")[0]
        if name not in groups:
            groups[name] = typer.Typer(help=GROUP_PURPOSES.get(name, f"The {name} commands."), no_args_is_help=True)
            app.add_typer(groups[name], name=name)
        add_command(groups[name], command)


_add_declared_commands()
app.add_typer(database.app, name="db")


def _show_version(asked: bool) -> None:
    if asked:
        print(groundswell.__version__)
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def loads(workspace: Workspace = None, uri: Uri = None, json: Json = False) -> None:
    """List what has been loaded."""
    with open_for_command(workspace, uri) as opened:
        _print_list("loads", list_loads(opened.session), json)


@app.command()
def unload(
    names: Annotated[
        list[str], typer.Argument(metavar="FILE-or-NUMBER...", help="Loaded files or folders, or numbers from `loads`.")
    ],
    yes: Yes = False,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    """Take loads back, as if they had never been made. What you added with Cypher stays."""
    with open_for_command(workspace, uri) as opened:
        found = find_loads(opened.session, names)
        confirm(f"Take back {describe_loads(name_loads(found))} from {opened.session.place}?", yes)
        summary = opened.unload(*(load.number for load in found))
    if json:
        printing.print_json(summary)
    else:
        print_unload(summary)


@app.command()
def results(workspace: Workspace = None, uri: Uri = None, json: Json = False) -> None:
    """List the stored results with their settings, and say which are out of date."""
    with open_for_command(workspace, uri) as opened:
        _print_list("results", list_results(opened.session), json)


@app.command()
def queries(
    name: Annotated[str | None, typer.Argument(help="Print this query, ready to paste into Neo4j Browser.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """List the named queries, or print one."""
    if name is None:
        _print_list("queries", list_queries(), json)
        return
    named = find_named_query(name)
    if named is None:
        raise UsageError(f"There is no query named {name!r}. `groundswell queries` lists them.")
    if json:
        printing.print_json({"name": named.name, "cypher": named.text, "parameters": named.defaults})
    else:
        print(named.text, end="")


@app.command()
def query(
    text: Annotated[
        str,
        typer.Argument(
            metavar="TEXT-OR-NAME", help="A named query, a .cypher file, Cypher text, or - for standard input."
        ),
    ],
    param: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter of the query.")] = None,
    format: Annotated[Literal["table", "csv", "json"], typer.Option(help="json is a list of row objects.")] = "table",
    draw: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also draw the nodes and paths returned, to an offline HTML page."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow the query to change the graph.")] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.001, help="Stop the query after this long.")
    ] = None,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    """Run Cypher on the graph. It is read-only without --write."""
    import_without("neo4j", ["numpy", "pandas", "pyarrow"])
    if draw:
        require_replaceable(draw)
    text = sys.stdin.read() if text == "-" else text
    parameters = querying.parse_parameters(text, param or [])
    with open_for_command(workspace, uri) as opened:
        answer, notices = querying.query(opened.session, text, parameters, write=write, timeout=timeout)
    if not answer.rows and text.strip().replace("-", "_").isidentifier():
        log.info("Nothing matches. Check any --param; a query on results needs `analyze`, `churn` or the like first.")
    if draw:
        write_graph_page(answer, text, [notice.message for notice in notices], draw)
    if json:
        freshness = {"out_of_date": any(notice.out_of_date for notice in notices), "notices": notices}
        printing.print_json(
            {"columns": answer.columns, "rows": answer.to_dicts(), "changes": answer.changes} | freshness
        )
    else:
        printing.print_answer(answer, format)
    for notice in notices:
        log.warning("%s", notice.message)


@app.command()
def forget(
    users: Annotated[list[str], typer.Argument(metavar="USER...", help="Ids or handles.")],
    yes: Yes = False,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    """Erase people, and keep them out of later loads. All results and models go too, since they hold traces."""
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        what = f"{', '.join(users)}, with their posts and ties, and all results and models"
        confirm(f"Erase {what}, from {opened.session.place} for good?", yes)
        printing.print_facts(opened.forget(*users), as_json=json)


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port, on this machine only. 0 takes a free one.")
    ] = 8470,
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", help="Serve keyed hashes for ids and handles, and no free Cypher.")
    ] = False,
    workspace: Workspace = None,
    uri: Uri = None,
    json: Json = False,
) -> None:
    """Serve the HTTP API and pages."""
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        running.serve(opened, port, pseudonymise=pseudonymise, ready=partial(printing.print_facts, as_json=json))


def _print_list(name: str, rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        printing.print_json({name: rows})
    else:
        printing.print_table(rows, cell_width=200)
