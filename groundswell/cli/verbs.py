"""Commands made from the API's verbs, whose options are declared once."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING, Field
from operator import attrgetter
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

import groundswell
from groundswell.api.options import DEFAULT_OUT
from groundswell.api.request import option_fields
from groundswell.cli import printing, summaries
from groundswell.graph.errors import UsageError
from groundswell.graph.options import flag_of, value_type


def _without_login(uri: str | None) -> str | None:
    if uri and "@" in uri:
        raise UsageError("Other users can see a command line. Put the login in NEO4J_USERNAME and NEO4J_PASSWORD.")
    return uri


Workspace = Annotated[
    str | None,
    typer.Option(
        metavar="DIR",
        help="The folder for the local database and models. Default: $GROUNDSWELL_WORKSPACE, else .groundswell.",
    ),
]
Uri = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_without_login, help="Another Neo4j, such as neo4j+s://host. Default: $NEO4J_URI."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON summary, and nothing else, on standard output.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]
_NoDb = Annotated[bool, typer.Option("--no-db", help="Work on the named files alone, without a database.")]
_Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILES]...", help="Files, folders, globs or -, loaded first.", show_default=False),
]
_WITHOUT = {"demo": ("files", "uri"), "load": ("no_db",), "report": ("format",)}
_PANELS = {"LoadOptions": "Reading files", "Window": "Time", "Output": "Results", "NetworkSettings": "Network"}
_METAVARS = {"datetime": "DATE", "timedelta": "LENGTH", "Path": "PATH", "int": "N", "float": "X", "dict": "A=B"}


def add_verb(app: typer.Typer, method: Callable[..., Any], path: str) -> None:
    """`path` leads from an open `Groundswell` to the method, as in `events.detect`."""
    kinds = method.kinds  # type: ignore[attr-defined]

    def command(
        workspace: str | None,
        json: bool,
        uri: str | None = None,
        files: list[str] | None = None,
        no_db: bool = False,
        **options: Any,
    ) -> None:
        given = {
            name: value for name, value in options.items() if value is not None and value is not False and value != []
        }
        # Without a database, a result that isn't written is lost.
        if "out" in options and path != "demo" and (path != "analyze" or no_db) and "text" not in given:
            given.setdefault("out", DEFAULT_OUT)
        with groundswell.open(workspace=workspace, uri=uri, no_db=no_db) as opened:
            outcome = attrgetter(path)(opened)(*files or (), **given)
        printing.show_json(outcome.summary) if json else summaries.show(path, outcome)

    annotations = {"files": _Files, "no_db": _NoDb, "workspace": Workspace, "uri": Uri, "json": Json}
    for kind in kinds:
        annotations |= {field.name: _annotation(field, _PANELS.get(kind.__name__)) for field in option_fields((kind,))}
    for name in _WITHOUT.get(path, ()):
        del annotations[name]
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if get_args(annotation)[0] is bool else None,
            annotation=annotation,
        )
        for name, annotation in annotations.items()
    ]
    command.__dict__["__signature__"], command.__annotations__ = inspect.Signature(parameters), annotations
    app.command(method.__name__, help=method.__doc__)(command)


def help_text(field: Field[Any]) -> str:
    kind = value_type(field)
    choices = f" One of {', '.join(get_args(kind))}." if get_origin(kind) is Literal else ""
    has_default = field.default not in (None, MISSING) and kind is not bool
    return field.metadata["help"] + choices + (f" Default: {field.default}." if has_default else "")


def _annotation(field: Field[Any], panel: str | None) -> Any:
    kind = value_type(field)
    typed: Any = (
        bool
        if kind is bool
        else list[str] | None
        if get_origin(kind) is dict
        else (kind if kind in (int, float) else str) | None
    )
    metavar = None if kind is bool else _METAVARS.get(getattr(kind, "__name__", ""), "TEXT")
    return Annotated[
        typed,
        typer.Option(flag_of(field), help=help_text(field), metavar=metavar, rich_help_panel=panel, show_default=False),
    ]
