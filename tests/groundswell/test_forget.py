"""`forget` on a server that several workspaces use. `test_backup.py` checks the local server's files."""

import json
import shutil
from pathlib import Path

import pytest

import groundswell
from groundswell.api import forgetting

from dumps import fetch, read_all_text
from samples import village, write

AUTHORS = "MATCH (u:User)-[:POSTS]->(t) RETURN t.text, u.id"


@pytest.mark.usefixtures("cases")
def test_nothing_of_them_is_left_and_nothing_of_theirs_passes_to_another(open_remote):
    opened = open_remote()
    opened.analyze("forget")
    opened.forget("Zelda_Quux", "56")
    held = read_all_text(opened).lower()
    assert [trace for trace in ("zelda", "quux", "secretphrase", "second owner words") if trace in held] == []
    assert "bob fan of @[forgotten]" in held

    opened.load("forget_later.csv")
    opened.unload("forget/users.csv")
    authors = dict(fetch(opened, AUTHORS))
    assert authors["a new owner of the handle"] == "78"
    assert authors["first owner words"] == "55"
    assert authors["second owner by handle only"] == "@reused_x"
    assert "forgotten is back" not in read_all_text(opened)


def test_a_text_that_was_corrected_and_a_user_who_was_deleted_go_from_the_loads_too(open_remote):
    opened = open_remote()
    opened.load(write("a.csv", "id,user_id,screen_name,text\n1,7,zelda_q,first thought\n2,8,bob,hi @zelda_q\n"))
    opened.load(write("b.csv", "id,user_id,text\n1,7,second thought\n2,8,hi all\n"))
    opened.query("MATCH (u:User {id: '7'}) DETACH DELETE u", write=True)
    opened.forget("zelda_q")
    opened.unload("b.csv")
    assert fetch(opened, AUTHORS) == [["hi @[forgotten]", "8"]]
    assert "thought" not in read_all_text(opened)


def test_someone_whose_load_was_taken_back_goes_from_the_results(open_remote):
    opened = open_remote()
    opened.analyze(village(), write("a.csv", "source,target\n@zelda_q,1\n"))
    opened.unload("a.csv")
    assert "zelda" in read_all_text(opened)
    opened.forget("zelda_q")
    assert "zelda" not in read_all_text(opened)


@pytest.mark.slow
def test_forget_is_refused_in_a_workspace_without_a_database():
    with pytest.raises(groundswell.NotEnoughDataError, match="no database"):
        groundswell.open("wrong place").forget("zelda_q")


def test_another_workspace_keeps_them_out_and_loses_its_model_though_the_graph_has_no_key(graph, open_remote):
    one, two = open_remote("one"), open_remote("two")
    files = village()
    two.load(files)
    model = write(two.session.workspace.folder("models") / "engagement.npz", "bob")
    one.forget("bob")
    (key,) = json.loads(Path("one/secrets/forgotten").read_text())
    assert key not in read_all_text(graph)
    two.loads()
    assert not model.exists()

    # The workspace that has the key may be on another machine.
    shutil.move("one/secrets/forgotten", "copy")
    with pytest.raises(groundswell.UsageError, match="Copy its file") as refusal:
        two.load(files, reload=True)
    shutil.copy("copy", str(refusal.value).rpartition(" to ")[2].removesuffix("."))
    two.load(files, reload=True)
    assert fetch(graph, "MATCH (u:User) WITH u ORDER BY u.id RETURN collect(u.id)") == [[["1", "3", "4", "5", "6"]]]


def test_a_forget_that_was_killed_is_finished_before_a_query(open_remote, monkeypatch):
    opened = open_remote()
    opened.load(village())
    with monkeypatch.context() as patch:
        patch.setattr(forgetting, "remove_results", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            opened.forget("bob")
    assert opened.query("user_profile", user="bob").empty
