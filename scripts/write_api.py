"""Write the Python methods of the commands: `uv run python scripts/write_api.py`.

Editors and mypy need each option spelled out in a signature, and the options are declared once, elsewhere.
"""

import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable
from dataclasses import Field, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import groundswell.api
from groundswell.api import analysing, demo, exchange, load_command, recommending, scoring
from groundswell.api.commands import COMMANDS, GROUP_PURPOSES, NETWORK_OPTIONS, Command
from groundswell.graph.options import describe_option, get_value_type, list_fields

TARGET = Path(groundswell.api.__file__).with_name("methods.py")
_WIDTH = 120
_ACCEPTED_TYPES = {
    datetime: "str | date",
    timedelta: "str | timedelta",
    Path: "str | Path",
    Any: "FileOrFrame",
    dict: "Mapping[str, str] | Sequence[str] | str",
    tuple: "str | Sequence[str]",
}
# Python's default differs from the command line's.
_OUT_HELP = "The folder for results. Without it, only demo, run, export and report write files."
_HEADER = '''"""The commands as methods. scripts/write_api.py writes this file, so don't edit it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from groundswell.analyses import {modules}
from groundswell.api.commands import COMMANDS, NETWORK_OPTIONS
from groundswell.api.outcome import Outcome
from groundswell.api.request import FileOrFrame, Files, build_request, explain_unknown_options
from groundswell.api.session import Session
{lazy_imports}

if TYPE_CHECKING:
    import igraph
    import networkx
'''


@dataclass(frozen=True)
class Manual:
    """What can't be derived for a method: the function that does its work, and the end of its docstring."""

    work: Callable[..., Any]
    returns: str
    example: str


_MANUAL = {
    "demo": Manual(
        demo.run_demo,
        "The same as `run`. With `raw`, only a summary that names the files.",
        '>>> g.demo(raw="v2", tweets=200, out="sample").summary["synthetic"]\nTrue',
    ),
    "run": Manual(
        analysing.run_everything,
        "The tables of `export`. The summary has each analysis's, and under `not_predicted` why any was left out.",
        '>>> "report.html" in g.run(no_predict=True).summary["written"]\nTrue',
    ),
    "load": Manual(
        load_command.load,
        "No tables. The summary's `load` counts the records read and skipped, and what changed in the graph.",
        '>>> g.load("synthetic-campaign", dry_run=True).summary["load"]["nodes"]["User"]["new"] > 0\nTrue',
    ),
    "export": Manual(
        analysing.export,
        "The network's tables with every current prediction, and their `dictionary`.",
        '>>> "users.csv" in g.export(format="csv").summary["written"]\nTrue',
    ),
    "report": Manual(
        analysing.report,
        "No tables. The summary's `out` and `written` name the file.",
        ">>> g.report().summary[\"written\"]\n['report.html']",
    ),
    "engagement score": Manual(
        scoring.score,
        "The table `scores`. For a draft, the summary's `draft` has its scores and the advice.",
        '>>> 0 < g.engagement.score(text="Otters are back!").summary["draft"]["p_retweet"] < 1\nTrue',
    ),
    "petitions recommend": Manual(
        recommending.recommend,
        "The table `recommendations`, or with `petition` the table `people_to_ask`.",
        '>>> g.petitions.recommend(user="demo_1", top=2).recommendations["rank"].tolist()\n[1, 2]',
    ),
}
_EXCHANGE = {
    "to_networkx": ("networkx", exchange.to_networkx, '>>> g.to_networkx("hashtags").is_directed()\nFalse'),
    "to_igraph": ("igraph", exchange.to_igraph, '>>> "pagerank" in g.to_igraph().vs.attributes()\nTrue'),
}


def write_source() -> str:
    """Return the text of `methods.py`."""
    methods = defaultdict(list)
    for command in COMMANDS.values():
        group, _, name = command.path.rpartition(" ")
        methods[group].append(_write_command(name, command))
    top_level = methods.pop("") + [_write_exchange(name) for name in _EXCHANGE]
    classes = [
        _write_class(f"{group.capitalize()}Methods", GROUP_PURPOSES.get(group, f"The {group} commands."), [], own)
        for group, own in methods.items()
    ]
    classes.append(
        _write_class("CommandMethods", "The commands that take files and options.", list(methods), top_level)
    )
    called = [command.analysis for path, command in COMMANDS.items() if path not in _MANUAL]
    modules = ", ".join(sorted(f"{each.name} as {each.name}_analysis" for each in called if each))
    works = {
        analysing.run_analysis,
        *(each.work for each in _MANUAL.values()),
        *(each[1] for each in _EXCHANGE.values()),
    }
    lazy_imports = "\n".join(sorted(f"lazy from {work.__module__} import {work.__name__}" for work in works))
    source = _HEADER.format(modules=modules, lazy_imports=lazy_imports) + "\n\n".join(["", *classes])
    return _run_ruff("format", _run_ruff("check", source, "--select=I", "--fix"))


def _run_ruff(command: str, source: str, *options: str) -> str:
    line = [sys.executable, "-m", "ruff", command, *options, "--quiet", "--stdin-filename", str(TARGET), "-"]
    return subprocess.run(line, input=source, capture_output=True, encoding="utf-8", check=True).stdout


def _write_class(name: str, purpose: str, groups: list[str], methods: list[str]) -> str:
    lines = [f'"""{purpose}"""', "", "def __init__(self, session: Session) -> None:", "    self.session = session"]
    lines += [f"    self.{group} = {group.capitalize()}Methods(session)" for group in groups]
    return f"class {name}:\n" + textwrap.indent("\n\n".join(["\n".join(lines), *methods]), "    ")


def _write_command(name: str, command: Command) -> str:
    manual = _MANUAL.get(command.path)
    extra_argument = ""
    if manual is None:
        assert command.analysis
        manual = _derive_manual(command)
        extra_argument = f", {command.analysis.name}_analysis.ANALYSIS"
    takes_files = command.path != "demo"
    files_help = {"*files": "Files, folders, globs or data frames, which are loaded first."}
    return _write_method(
        signature=f"def {name}(self, {'*files: Files' if takes_files else '*'}, {{options}}) -> Outcome:",
        purpose=command.purpose,
        arguments=files_help if takes_files else {},
        fields=list_fields(command.options),
        manual=manual,
        request=f'COMMANDS["{command.path}"].options, {"files" if takes_files else "()"}',
        extra_argument=extra_argument,
    )


def _derive_manual(command: Command) -> Manual:
    analysis = command.analysis
    assert analysis
    main = analysis.tables[0]
    names = ", ".join(f"`{table.name}`" for table in analysis.tables if table.name != "panel")
    first_columns = [column.name for column in main.columns[:3]]
    example = f">>> list(g.{command.path.replace(' ', '.')}().{main.name}.columns[:3])\n{first_columns}"
    return Manual(
        analysing.run_analysis, f"The tables {names}. The summary's `{analysis.name}` has its scores.", example
    )


def _write_exchange(name: str) -> str:
    library, work, example = _EXCHANGE[name]
    network = 'network: Literal["interaction", "follow", "hashtags"] = "interaction"'
    return _write_method(
        signature=f"def {name}(self, {network}, *, {{options}}) -> {library}.Graph:",
        purpose=f"Return a network with its features, for {library}. This changes nothing that is stored.",
        arguments={"network": "Which network."},
        fields=list_fields(NETWORK_OPTIONS),
        manual=Manual(work, "The graph. Its nodes and edges have the columns of the exported tables.", example),
        request="NETWORK_OPTIONS, ()",
        extra_argument=", network",
    )


def _write_method(
    *,
    signature: str,
    purpose: str,
    arguments: dict[str, str],
    fields: list[Field[Any]],
    manual: Manual,
    request: str,
    extra_argument: str,
) -> str:
    options = "".join(f"{field.name}: {_write_type(field)} | None = None, " for field in fields)
    arguments = arguments | {
        field.name: _OUT_HELP if field.name == "out" else describe_option(field) for field in fields
    }
    body = [
        f'"""{purpose}',
        "",
        "Args:",
        *(_wrap(f"{name}: {text}", hanging=True) for name, text in arguments.items()),
        "",
        "Returns:",
        _wrap(manual.returns, hanging=False),
        "",
        "Example:",
        textwrap.indent(manual.example, "    "),
        '"""',
        f"request = build_request({request}, locals())",
        f"return {manual.work.__name__}(self.session, request{extra_argument})",
    ]
    return f"@explain_unknown_options\n{signature.format(options=options)}\n" + textwrap.indent("\n".join(body), "    ")


def _write_type(field: Field[Any]) -> str:
    kind = get_value_type(field)
    if get_origin(kind) is Literal:
        return f"Literal[{', '.join(map(repr, get_args(kind)))}]"
    return _ACCEPTED_TYPES.get(get_origin(kind) or kind) or kind.__name__


def _wrap(text: str, *, hanging: bool) -> str:
    later_indent = " " * (8 if hanging else 4)
    return textwrap.fill(
        text, _WIDTH - 8, initial_indent="    ", subsequent_indent=later_indent, break_on_hyphens=False
    )


if __name__ == "__main__":
    TARGET.write_text(write_source(), encoding="utf-8")
