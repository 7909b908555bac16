"""The commands."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import groundswell
from groundswell.api import Groundswell, groups
from groundswell.cli import database, printing
from groundswell.cli.database import confirm
from groundswell.cli.verbs import Json, Uri, Workspace, Yes, add_verb
from groundswell.graph.errors import UsageError
from groundswell.graph.progress import log

app = typer.Typer(
    help="Social analytics on Neo4j. Try `groundswell demo`, then `groundswell run FILES`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help starts in a third of the time
)

for _name in ("demo", "run", "load", "analyze", "export", "report", "churn"):
    add_verb(app, getattr(Groundswell, _name), _name)
for _group in (groups.Engagement, groups.Petitions, groups.Events):
    _commands = typer.Typer(help=_group.__doc__, no_args_is_help=True)
    app.add_typer(_commands, name=_group.__name__.lower())
    for _name, _method in vars(_group).items():
        if hasattr(_method, "kinds"):
            add_verb(_commands, _method, f"{_group.__name__.lower()}.{_name}")
app.add_typer(database.app, name="db")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("groundswell"))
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
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        rows = opened.load_records()
    printing.show_json({"loads": rows}) if json else printing.show_table(rows)


@app.command()
def queries(
    name: Annotated[str | None, typer.Argument(help="Print this query, ready to paste into Neo4j Browser.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """List the named queries, or print one."""
    from groundswell.cypher.catalogue import listing, named_queries

    if name is None:
        printing.show_json({"queries": listing()}) if json else printing.show_table(listing(), widest=200)
    elif (named := named_queries().get(name.replace("-", "_"))) is None:
        raise UsageError(f"There is no query named {name!r}. `groundswell queries` lists them.")
    elif json:
        printing.show_json({"name": named.name, "cypher": named.text, "parameters": named.defaults})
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
    # The driver imports these if it can, for parameters that a command line never has; that would double our time.
    for unneeded in () if draw else ("numpy", "pandas", "pyarrow"):
        sys.modules.setdefault(unneeded, None)  # type: ignore[arg-type]
    from groundswell.api.querying import typed_parameters

    text = sys.stdin.read() if text == "-" else text
    with groundswell.open(workspace=workspace, uri=uri) as opened:
        answer = opened.answer(text, typed_parameters(text, param or []), write=write, timeout=timeout)
    if not answer.rows and text.strip().replace("-", "_").isidentifier():
        log.info("Nothing matches. Check any --param; a query on results needs `analyze`, `churn` or the like first.")
    if draw:
        from groundswell.report.graph_page import write_graph_page

        write_graph_page(answer, text, draw)
    if json:
        printing.show_json({"columns": answer.columns, "rows": answer.records(), "changes": answer.changes})
    else:
        printing.show_answer(answer, format)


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
        printing.show_facts(opened.forget(*users), as_json=json)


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
    from groundswell.service.running import serve

    with groundswell.open(workspace=workspace, uri=uri) as opened:
        serve(opened, port, pseudonymise=pseudonymise, ready=lambda facts: printing.show_facts(facts, as_json=json))
