"""Turning a declared `Command` into a command of the command line."""

import inspect
from collections import defaultdict
from dataclasses import Field, fields
from operator import attrgetter
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperCommand

from groundswell.api.commands import Command
from groundswell.api.options import Output
from groundswell.cli import printing, summaries
from groundswell.cli.common_options import Files, Json, NoDb, Uri, Workspace
from groundswell.cli.imports import import_without
from groundswell.cli.opening import open_for_command
from groundswell.graph.options import describe_option, get_flag, get_value_type

_NOT_OFFERED = {"demo": ("files", "uri"), "load": ("no_db",), "report": ("format",)}
_METAVARS = {"datetime": "DATE", "timedelta": "LENGTH", "Path": "PATH", "int": "N", "float": "X", "dict": "A=B"}


class GroupedHelp(TyperCommand):
    """Lists options under the titles of their groups. Typer does so only through rich, which is slow to import."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the arguments, and then each group of options."""
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                default_title = "Arguments" if parameter.param_type_name == "argument" else "Other options"
                groups[getattr(parameter, "rich_help_panel", None) or default_title].append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def add_command(app: typer.Typer, command: Command) -> None:
    """Add a command that calls the Python method of the same path, and prints its outcome."""

    def call(
        workspace: str | None,
        json: bool,
        uri: str | None = None,
        files: list[str] | None = None,
        no_db: bool = False,
        **options: Any,
    ) -> None:
        given = {name: value for name, value in options.items() if _was_given(value)}
        if "out" in options and _writes_by_default(command, given):
            given["out"] = Output.from_values(given).choose_folder()
        if "text" in given:
            import_without("lightgbm", ["sklearn", "pandas"])
        if not no_db:
            import_without("neo4j", ["numpy", "pandas", "pyarrow"])
        with open_for_command(workspace, uri, no_db) as opened:
            method = attrgetter(command.path.replace(" ", "."))(opened)
            outcome = method(*files or (), **given)
        if json:
            printing.print_json(outcome.summary)
        else:
            summaries.print_outcome(command, outcome)

    annotations = _list_annotations(command)
    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_get_default(annotation), annotation=annotation)
        for name, annotation in annotations.items()
    ]
    # Typer reads a command's options from its signature.
    call.__dict__["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = annotations
    app.command(command.path.split()[-1], cls=GroupedHelp, help=command.purpose)(call)


def _was_given(value: Any) -> bool:
    return value is not None and value is not False and value != []


def _writes_by_default(command: Command, given: dict[str, Any]) -> bool:
    return command.path not in ("analyze", "demo") and "text" not in given


def _list_annotations(command: Command) -> dict[str, Any]:
    annotations: dict[str, Any] = {"files": Files}
    for group in command.options:
        annotations |= {field.name: _annotate(field, group.title) for field in fields(group)}
    annotations |= {"json": Json, "no_db": NoDb, "workspace": Workspace, "uri": Uri}
    return {name: each for name, each in annotations.items() if name not in _NOT_OFFERED.get(command.path, ())}


def _get_default(annotation: Any) -> bool | None:
    return False if get_args(annotation)[0] is bool else None


def _annotate(field: Field[Any], group_title: str) -> Any:
    kind = get_value_type(field)
    metavar = None if kind is bool else _METAVARS.get(getattr(kind, "__name__", ""), "TEXT")
    option = typer.Option(
        get_flag(field), help=describe_option(field), metavar=metavar, rich_help_panel=group_title, show_default=False
    )
    return Annotated[_choose_parsed_type(kind), option]


def _choose_parsed_type(kind: Any) -> Any:
    """Return the type that typer parses. Most values stay text, for the option's own parser."""
    if kind is bool:
        return bool
    if get_origin(kind) is dict:
        return list[str] | None
    if kind in (int, float):
        return kind | None
    return str | None
