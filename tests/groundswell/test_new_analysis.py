"""A new analysis takes two files, and one that a script writes. Then it is everywhere."""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from samples import ROOT, command, serving, village

EXAMPLE = ROOT / "tests/support/new_analysis"
IN_PYTHON = "import groundswell; print(groundswell.open().people.favourites(at_least=2).favourites.values.tolist())"


def copy_package():
    """Copy the package. The four folders that lie beside it are linked, so that no kernel is compiled again."""
    linked = ("analytics", "cypher", "graph", "loaders")
    copy = Path("copy/groundswell").resolve()
    shutil.copytree(
        ROOT / "groundswell", copy, ignore=lambda folder, _: linked if Path(folder) == ROOT / "groundswell" else ()
    )
    for name in linked:
        (copy / name).symlink_to(ROOT / name)
    return copy


def read_sources(package):
    return {path: path.read_bytes() for path in package.rglob("*.py")}


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def test_a_new_analysis_appears_in_every_interface(graph, monkeypatch):
    package = copy_package()
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setenv("GROUNDSWELL_WORKSPACE", str(graph.session.workspace.path))
    before = read_sources(package)
    shutil.copy(EXAMPLE / "declaration.py", package / "analyses/favourites.py")
    shutil.copy(EXAMPLE / "section.py", package / "report/sections/favourites.py")
    run_python(ROOT / "scripts/write_api.py")
    changed = [path.name for path, text in read_sources(package).items() if before.get(path) != text]
    assert sorted(changed) == ["favourites.py", "favourites.py", "methods.py"]

    assert "Users with a favourite: 4." in command("people", "favourites", *village()).stdout
    assert run_python("-c", IN_PYTHON).strip() == "[['2', '1']]"
    assert graph.query("MATCH (u:User {favourite: '1'}) RETURN u.id AS id")["id"].tolist() == ["2"]

    assert "Users with a favourite: 1." in command("run", "--out", "named").stdout
    assert pl.read_parquet("named/users.parquet")["favourite"].to_list() == [None, "1", None, None, None, None]
    assert "interacts most" in pl.read_parquet("named/dictionary.parquet").filter(column="favourite")["meaning"].item()
    assert "<h2>Favourites</h2>" in Path("named/report.html").read_text()

    command("export", "--pseudonymise", "--out", "hidden")
    users = pl.read_parquet("hidden/users.parquet")
    assert users["favourite"].drop_nulls().item() == users.filter(followers=10)["id"].item() != "1"

    with serving(graph.session.workspace.path) as client:
        assert client.get("/users/bob").json()["favourite"] == "1"
        assert client.get("/analyses/favourites").json()["settings"] == {"at_least": 2, "seed": 0}
        assert client.get("/analyses/favourites/users").json()["rows"] == [{"id": "2", "favourite": "1"}]
