"""The Python API as an editor, a type checker and a notebook see it."""

import doctest
import inspect
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import groundswell
from groundswell.api.commands import COMMANDS

from samples import ROOT, command, village, write

REFERENCE = runpy.run_path(str(ROOT / "scripts/write_reference.py"))
PUBLIC = REFERENCE["list_public_methods"]()
USERS_SCRIPT = """import groundswell

g = groundswell.open()
g.churn("a.csv", horizon="28d", label="drop").churn
g.events.detect(["a.csv", "b.csv"], bin="1h").summary["events"]
g.churn(horizn="28d")
g.analyze(resolution="high")
g.petitions.recommend(blend="best")
"""


def test_the_methods_are_those_that_the_declarations_give():
    script = runpy.run_path(str(ROOT / "scripts/write_api.py"))
    assert script["TARGET"].read_text() == script["write_source"](), "run scripts/write_api.py"


@pytest.mark.slow
def test_mypy_rejects_a_wrong_keyword_a_wrong_type_and_a_wrong_choice(monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    line = [sys.executable, "-m", "mypy", "--follow-imports=silent", write("script.py", USERS_SCRIPT)]
    printed = subprocess.run(line, capture_output=True, text=True, check=False).stdout
    errors = [(line.split(":")[1], line.rpartition("[")[2]) for line in printed.splitlines() if ": error:" in line]
    assert errors == [("6", "call-arg]"), ("7", "arg-type]"), ("8", "arg-type]")]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_method_documents_each_parameter_its_result_and_an_example(name):
    text = inspect.getdoc(PUBLIC[name])
    signature = inspect.signature(PUBLIC[name])
    assert [each for each in signature.parameters if each != "self" and f"{each}: " not in text] == []
    assert "Returns:" in text or signature.return_annotation is None
    assert ">>> " in text


@pytest.mark.slow
def test_every_example_runs():
    groundswell.open().demo(raw="v2", tweets=2500, out=".")
    runner = doctest.DocTestRunner()
    with groundswell.open() as opened:
        opened.analyze("synthetic-campaign")
        for name, method in PUBLIC.items():
            names = {"g": opened, "groundswell": groundswell}
            runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(method), names, name, None, None))
    assert runner.failures == 0
    assert runner.tries >= len(PUBLIC) > len(COMMANDS)


def test_an_outcome_lists_its_tables_and_shows_users_text_as_text(memory):
    outcome = memory.analyze(village(), write("users.csv", "user_id,name\n1,<b>Ann</b>\n"))
    assert {"users", "ties", "summary", "findings"} <= set(dir(outcome))
    page = outcome._repr_html_()
    assert "Found 2 communities" in page
    assert "&lt;b&gt;Ann" in page
    assert "<b>" not in page


def test_help_groups_the_options_and_imports_nothing_heavy():
    result = command("churn", "--help", PYTHONPROFILEIMPORTTIME="1")
    assert result.stdout.index("Time:") < result.stdout.index("--as-of") < result.stdout.index("Reading files:")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"polars", "numpy", "pandas", "neo4j", "rich.console"})


def test_the_command_and_python_give_one_version():
    assert command("--version").stdout.strip() == groundswell.__version__


def test_pyproject_lists_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = set()
    for package, folder in settings["package-dir"].items():
        for marker in (ROOT / folder).rglob("__init__.py"):
            found.add(".".join([package, *Path(marker.parent).relative_to(ROOT / folder).parts]))
    assert found == set(settings["packages"])
