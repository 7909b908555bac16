"""Kills, and other writers. `support/faults.py` and `support/races.py` do the same many times over."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import groundswell
from groundswell.api import analysing
from groundswell.graph.local import bulk
from groundswell.graph.neo import journal, updating
from groundswell.graph.neo.connection import Connection

from dumps import dump_graph, fetch, read_stored
from faults import ADDITIONS, Job, kill_and_check, prepare_village
from races import EDIT, WRONG_AUTHORS, edit_by_driver
from samples import day, tweet, user, village, write


class Killed(BaseException):
    """Stands for a kill, which no handler of ours tidies up after."""


def kill_at_write(patch, number):
    """Make the write with this number, counted from zero, the first that doesn't happen."""
    write_together = Connection.write_together
    writes = []

    def write_or_die(connection, queries, **parameters):
        writes.append(queries)
        if len(writes) > number:
            raise Killed
        return write_together(connection, queries, **parameters)

    patch.setattr(Connection, "write_together", write_or_die)


def test_whichever_write_of_a_replacement_is_its_last_another_workspace_finds_a_whole_state(graph, open_remote):
    header = "id,screen_name,user_id,text\n"
    other = open_remote()

    def prepare():
        graph.session.database.connect().write("MATCH (n) DETACH DELETE n")
        graph.load(
            write("a.csv", header + "1,zoe,,Old #a\n2,ann,1,Gone\n"), write("b.csv", "source,target\n1,2\n1,2\n")
        )
        graph.query(ADDITIONS + " WITH * MATCH (z:User {id: '@zoe'})-[p]->() SET z.note = 1, p.note = 2", write=True)
        write("a.csv", header + "1,zoe,7,New #b\n")
        write("b.csv", "source,target\n1,2\n2,3\n2,3\n")

    prepare()
    before = dump_graph(graph)
    graph.load("a.csv", "b.csv", replace=True)
    after = dump_graph(graph)
    outcomes = []
    for number in range(100):
        prepare()
        with pytest.MonkeyPatch.context() as patch:
            kill_at_write(patch, number)
            try:
                graph.load("a.csv", "b.csv", replace=True)
                break
            except Killed:
                pass
        numbers = other.loads()["number"].tolist()
        assert (numbers, dump_graph(other)) in (([1, 2], before), ([3, 4], after))
        outcomes.append(numbers[0])
    assert outcomes[0] == 1
    assert outcomes.count(3) > 10


@pytest.mark.parametrize("victim", ["command", "server"])
def test_after_a_real_kill_the_next_command_finishes_the_load(graph, campaign_files, victim):
    job = Job(["load", campaign_files.tweets], "Writing to Neo4j", 1, lambda: prepare_village(graph))
    # A warm server can finish the load before the kill is due. Then the kill is tried again, sooner.
    assert any(kill_and_check(job, victim, delay) for delay in (0.5, 0.2, 0))


@pytest.mark.slow
def test_a_large_first_load_outlasts_an_analysis_that_fails(monkeypatch, memory):
    def run_out_of_memory(*_):
        raise MemoryError

    monkeypatch.setattr(bulk, "WORTHWHILE_ROWS", 1)
    monkeypatch.setattr(analysing, "add_summaries", run_out_of_memory)
    files = village()
    memory.load(files)
    with groundswell.open("first") as opened, pytest.raises(MemoryError):
        opened.analyze(files)
    files[0].unlink()
    with groundswell.open("first") as opened:
        assert opened.query("overview")["tweets"].tolist() == [13]
        assert read_stored(opened) == memory.session.store.read_dataset()
        assert opened.loads()["number"].tolist() == [1, 2, 3, 4]
    assert [path.name for path in Path("first/staged").iterdir()] == [".gitignore"]


@pytest.mark.parametrize(("module", "step"), [(updating, "write_patch"), (journal, "write_layer")])
def test_an_edit_by_another_program_during_a_write_is_not_missed(graph, monkeypatch, module, step):
    graph.analyze(village())
    original = getattr(module, step)

    def edit_and_go_on(*arguments, **keywords):
        monkeypatch.setattr(module, step, original)
        cypher = EDIT.format(deleted="6", made="new") + " WITH * MATCH (v:User {id: '2'}) SET v.followers = 1"
        assert edit_by_driver(graph.session.workspace.path, cypher)
        return original(*arguments, **keywords)

    monkeypatch.setattr(module, step, edit_and_go_on)
    graph.analyze(write("a.jsonl", [tweet(200, user(2, "bob", followers_count=99), at=day(30))]))
    assert graph.results()["out_of_date"].all()
    assert graph.export().users.set_index("id")["followers"].filter(["2", "6", "new"]).to_dict() == {"2": 1, "new": 5}
    graph.load(write("b.jsonl", [tweet(201, user(6, "fay"))]))
    assert fetch(graph, WRONG_AUTHORS) == []
    assert graph.session.store.read_dataset() == read_stored(graph)


def test_our_own_writes_leave_the_copy_of_the_graph_in_use(graph):
    graph.analyze(village())
    more = write("more.csv", "user_id,bio,a_new_column\n1,hi,x\n")
    outcomes = [graph.analyze(more), graph.analyze(resolution=2)]
    graph.unload(more)
    with groundswell.open(graph.session.workspace.path) as reopened:
        outcomes.append(reopened.export())
    assert ["read" in outcome.summary["seconds"] for outcome in outcomes] == [False] * 3


@pytest.mark.parametrize("workspaces", [["one", "one"], ["one", "two"]])
def test_two_commands_at_once_take_turns(graph, open_remote, workspaces):
    graph.db.reset()
    line = [sys.executable, "-m", "groundswell", "analyze", *village()]
    environment = os.environ | {"NEO4J_URI": graph.db.status()["uri"]}
    runs = [subprocess.Popen([*line, "--workspace", workspace], env=environment) for workspace in workspaces]
    assert [run.wait() for run in runs] == [0, 0]
    assert graph.query("overview")[["tweets", "follows", "communities"]].values.tolist() == [[13, 3, 2]]
    assert len(graph.loads()) == 4
    assert fetch(graph, "SHOW INDEXES YIELD state RETURN collect(DISTINCT state)") == [[["ONLINE"]]]


def test_a_workspace_waits_for_as_long_as_another_has_its_turn(graph, open_remote):
    line = [sys.executable, "-m", "groundswell", "load", *village(), "--uri", graph.db.status()["uri"]]
    with graph.session.store.locked():
        waiting = subprocess.Popen(line, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another workspace" in waiting.stderr.readline()
        assert fetch(graph, "MATCH (n) RETURN n") == []
    waiting.communicate()
    assert len(graph.loads()) == 4
