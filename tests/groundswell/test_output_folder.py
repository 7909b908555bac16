"""A command never loses a file of the user's, nor leaves a folder that mixes what doesn't belong together."""

import json
import os
from pathlib import Path

import pytest

import groundswell

from samples import command, day, village, write


def read_folder(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_users_own_file_is_never_overwritten(memory):
    files = village()
    with pytest.raises(groundswell.UsageError, match=r"petitions\.csv exists"):
        memory.export(files, out="village", format="csv")


def test_results_in_a_loaded_folder_are_not_loaded_as_data(memory):
    files = village()
    memory.export(files, out="village/results")
    assert len(memory.load("village", reload=True).summary["load"]["files"]) == len(files)


@pytest.mark.parametrize("is_listed_by_0_1", [False, True])
def test_a_result_that_the_user_edited_is_theirs_though_its_size_is_the_same(memory, is_listed_by_0_1):
    memory.export(village(), out="out", format="csv")
    listing = Path("out/.groundswell-output")
    if is_listed_by_0_1:
        entries = json.loads(listing.read_text()).items()
        kept = {name: {key: entry[key] for key in ("size", "basis", "pseudonymised")} for name, entry in entries}
        write(listing, json.dumps(kept))
    edited = write("out/users.csv", Path("out/users.csv").read_bytes().replace(b"Ann", b"Amy"))
    os.utime(edited, (listing.stat().st_mtime + 1,) * 2)
    memory.report(out="out")
    with pytest.raises(groundswell.UsageError, match=r"users\.csv exists"):
        memory.export(out="out", format="csv")
    edited.unlink()
    assert "users.csv" in memory.export(out="out", format="csv").summary["written"]


def test_pseudonymised_results_go_to_a_folder_of_their_own(memory):
    memory.export(village())
    named = read_folder("groundswell-out")
    assert memory.report(pseudonymise=True).summary["out"] == "groundswell-out-pseudonymised"
    assert read_folder("groundswell-out") == named


@pytest.mark.parametrize("is_pseudonymised", [False, True])
def test_a_folder_with_the_other_kind_is_refused_even_if_that_was_saved_again(memory, is_pseudonymised):
    memory.report(village(), out="out", pseudonymise=is_pseudonymised)
    write("out/report.html", Path("out/report.html").read_bytes() + b"saved again")
    before = read_folder("out")
    with pytest.raises(groundswell.UsageError, match=r"out holds \w+ results, such as report\.html"):
        memory.export(out="out", pseudonymise=not is_pseudonymised)
    assert read_folder("out") == before


def test_a_folder_never_mixes_two_data_sets(memory):
    memory.run(village(), out="out", no_predict=True)
    before = read_folder("out")
    other = groundswell.open(no_db=True)
    other.load(write("edges.csv", "source,target\n1,2\n"))
    with pytest.raises(groundswell.UsageError, match="results of other data"):
        other.analyze(out="out")
    assert read_folder("out") == before
    written = other.run(out="out", no_predict=True).summary["written"]
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == written


def test_the_demos_files_replace_none_that_was_edited(memory):
    for _ in range(2):
        memory.demo(raw="v2", tweets=200, out=".")
    edited = write("synthetic-campaign/follows.csv", "mine")
    with pytest.raises(groundswell.UsageError, match=r"follows\.csv exists"):
        memory.demo(raw="v2", tweets=200, out=".")
    assert edited.read_text() == "mine"


def test_analyze_writes_nothing_unless_it_is_told_where():
    assert command("analyze", *village(), "--no-db").returncode == 0
    assert not Path("groundswell-out").exists()


def test_a_manifest_goes_when_its_tables_are_replaced_by_those_of_another_window(memory):
    memory.export(village(), out="out")
    memory.analyze(out="out")
    assert Path("out/manifest.json").exists()
    memory.analyze(out="out", as_of=day(5))
    assert not Path("out/manifest.json").exists()


def test_a_drawing_replaces_only_a_drawing(graph):
    def draw(name):
        return command("query", "MATCH (u:User) RETURN u", "--draw", name, "--workspace", graph.session.workspace.path)

    graph.load(village())
    assert [draw("users.html").returncode for _ in range(2)] == [0, 0]
    write("users.html", Path("users.html").read_text().replace("Query result", "My own title"))
    for name in ("users.html", "village/follows.csv"):
        before = Path(name).read_bytes()
        assert "Give --draw another name" in draw(name).stderr
        assert Path(name).read_bytes() == before
