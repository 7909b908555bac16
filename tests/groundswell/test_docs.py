import re
import runpy
import shlex

import pytest

from samples import ROOT, command

REFERENCE = runpy.run_path(str(ROOT / "scripts/write_reference.py"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", REFERENCE["PAGES"])
def test_every_command_option_column_and_query_is_documented(page):
    assert (ROOT / "docs" / page).read_text() == REFERENCE["write_page"](page), "run scripts/write_reference.py"


def test_the_tutorial_and_the_python_example_run(graph, monkeypatch):
    monkeypatch.setenv("GROUNDSWELL_WORKSPACE", str(graph.session.workspace.path))
    lines = [line for block in blocks("tutorial.md", "sh") for line in block.splitlines()]
    for line in lines:
        result = command(*shlex.split(line, comments=True)[1:])
        assert result.returncode == 0, f"{line}\n{result.stderr}"
    names = {}
    exec("".join(blocks("python-and-http.md", "python")), names)
    assert len(lines) > 5
    assert len(names["leaders"]) == 5
