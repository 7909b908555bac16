import json
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import groundswell
from groundswell.cypher.catalogue import read_named_queries

from samples import command, village, write


def one_line(result, code=1):
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert (result.returncode, result.stdout, len(errors), "Traceback" in result.stderr) == (code, "", 1, False), (
        result.stderr
    )
    return errors[0]


def test_json_is_all_that_goes_to_standard_output():
    result = command("run", "-", "--no-db", "--no-predict", "--json", stdin=village()[0].read_text())
    summary = json.loads(result.stdout)
    assert (summary["counts"]["tweets"], "report.html" in summary["written"]) == (13, True)
    assert "Computing the network measures" in result.stderr


def test_common_failures_give_one_clear_line(server):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        closed = probe.getsockname()[1]
    assert "Cannot reach Neo4j" in one_line(command("loads", "--uri", f"bolt://127.0.0.1:{closed}"))
    refused = one_line(command("loads", NEO4J_URI=server.db.status()["uri"], NEO4J_PASSWORD="not the password"))
    assert "refused the login" in refused
    assert "not the password" not in refused
    assert "secret" not in one_line(command("loads", "--uri", f"bolt://me:secret@127.0.0.1:{closed}"), code=2)
    assert "secret" not in one_line(command("loads", NEO4J_URI=f"bolt://me:my/secret@127.0.0.1:{closed}"), code=2)
    assert "no such file" in one_line(command("load", "missing.csv"))
    assert "is empty" in one_line(command("export", "--no-db", write("empty.csv", "")))
    assert "Could not download" in one_line(
        command("db", "start", GROUNDSWELL_CACHE="cache", GROUNDSWELL_MAVEN_MIRROR=f"http://127.0.0.1:{closed}")
    )
    assert "--horizon takes a length of time" in one_line(command("analyze", "--horizon", "soon"), code=2)
    assert "--yes" in one_line(command("db", "reset"), code=2)


def test_query_formats_and_parameters(graph):
    graph.load(village())

    def query(*arguments):
        return command("query", *arguments, "--workspace", graph.session.workspace.path).stdout

    lookup = write(
        "lookup.cypher", "MATCH (t:Tweet {id: $id}) RETURN t.created_at AS at, '=' + t.id AS formula, $n + 1 AS n"
    )
    assert json.loads(query(lookup, "--param", "id=101", "--param", "n=1", "--format", "json")) == [
        {"at": "2024-03-04T00:00:00Z", "formula": "=101", "n": 2}
    ]
    assert query("RETURN '=1' AS a, [1] AS b", "--format", "csv").splitlines() == ["a,b", "'=1,[1]"]
    assert query("RETURN 'a\\u001b[2Jb' AS text").splitlines()[-1] == "a [2Jb"


def test_named_queries_find_any_handle_and_any_spelling_of_a_hashtag(graph):
    graph.load(write("posts.csv", "id,user_id,screen_name,text\n1,7,ann@host.org,Die #Straße\n"))
    assert len(graph.query("user_profile", user="@Ann@host.org")) == 1
    assert graph.query("hashtag_users", hashtag="#Straße")["id"].tolist() == ["7"]


def test_a_former_handle_finds_its_user_in_a_named_query(graph):
    graph.load(write("old.csv", "id,user_id,screen_name,text,created_at\n1,7,before,hi,2024-01-01\n"))
    graph.load(write("new.csv", "id,user_id,screen_name,text,created_at\n2,7,after,hi,2024-02-01\n"))
    assert graph.query("user_profile", user="@Before")["screen_name"].tolist() == ["after"]


def test_ctrl_c_stops_a_slow_query_on_the_server(server):
    slow = (
        "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b WITH a, b WHERE EXISTS { (:Nobody {id: "
        "a + b}) } RETURN count(*)"
    )
    process = subprocess.Popen(
        [sys.executable, "-m", "groundswell", "query", slow, "--workspace", server.session.workspace.path],
        stderr=subprocess.PIPE,
    )

    def wait_until_running(count):
        deadline = time.monotonic() + 30
        while len(server.query("SHOW TRANSACTIONS WHERE currentQuery STARTS WITH 'UNWIND'")) != count:
            assert time.monotonic() < deadline

    wait_until_running(1)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=10)[1]
    wait_until_running(0)


@pytest.fixture
def own():
    """A workspace with a server of its own."""
    with groundswell.open("my workspace") as opened:
        yield opened
        opened.db.stop()


@pytest.mark.slow
def test_browse_serves_neo4j_browser_which_draws_a_named_query_and_calls_nobody(own, page):
    own.analyze(village())
    own.close()
    address = json.loads(command("db", "browse", "--json", GROUNDSWELL_WORKSPACE="my workspace").stdout)["browser"]
    answered = []
    page.on("requestfinished", lambda request: answered.append(request.url))
    page.goto(address)
    page.get_by_test_id("password").fill(own.db.status(show_password=True)["password"])
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").wait_for()
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(read_named_queries()["ego_network"].text)
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").nth(2).wait_for()
    assert {urlsplit(each).hostname for each in answered if each.startswith("http")} == {"127.0.0.1"}
    assert json.loads(command("db", "stop", "--json", "--workspace", "my workspace").stdout)["running"] is False
