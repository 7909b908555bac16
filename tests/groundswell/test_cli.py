"""The real command line: its output, its errors, and Neo4j Browser."""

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


def expect_error(result, code=1):
    """Check that a command failed with one line of error, no traceback and no output, and return that line."""
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert result.returncode == code, result.stderr
    assert result.stdout == "", result.stderr
    assert len(errors) == 1, result.stderr
    assert "Traceback" not in result.stderr
    return errors[0]


def test_json_is_all_that_goes_to_standard_output():
    result = command("run", "-", "--no-db", "--no-predict", "--json", stdin=village()[0].read_text())
    summary = json.loads(result.stdout)
    assert summary["counts"]["tweets"] == 13
    assert "report.html" in summary["written"]
    assert "Computing the network measures" in result.stderr


@pytest.fixture
def closed_port():
    """A local port on which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.mark.slow
def test_an_unreachable_server_gives_one_line(closed_port):
    assert "Cannot reach Neo4j" in expect_error(command("loads", "--uri", f"bolt://127.0.0.1:{closed_port}"))


def test_a_refused_login_gives_one_line_without_the_password(server):
    error = expect_error(command("loads", NEO4J_URI=server.db.status()["uri"], NEO4J_PASSWORD="not the password"))
    assert "refused the login" in error
    assert "not the password" not in error


@pytest.mark.slow
def test_a_password_in_an_address_is_refused_and_not_repeated(closed_port):
    from_option = command("loads", "--uri", f"bolt://me:secret@127.0.0.1:{closed_port}")
    assert "secret" not in expect_error(from_option, code=2)
    from_environment = command("loads", NEO4J_URI=f"bolt://me:my/secret@127.0.0.1:{closed_port}")
    assert "secret" not in expect_error(from_environment, code=2)


@pytest.mark.slow
def test_a_missing_or_empty_file_gives_one_line():
    assert "no such file" in expect_error(command("load", "missing.csv"))
    assert "is empty" in expect_error(command("export", "--no-db", write("empty.csv", "")))


@pytest.mark.slow
def test_a_failed_download_gives_one_line(closed_port):
    mirror = f"http://127.0.0.1:{closed_port}"
    result = command("db", "start", GROUNDSWELL_CACHE="cache", GROUNDSWELL_MAVEN_MIRROR=mirror)
    assert "Could not download" in expect_error(result)


@pytest.mark.slow
def test_a_wrong_or_missing_option_is_named_in_one_line():
    assert "--horizon takes a length of time" in expect_error(command("analyze", "--horizon", "soon"), code=2)
    assert "--yes" in expect_error(command("db", "reset"), code=2)


def run_query(opened, *arguments):
    """Return what `groundswell query` prints in a workspace."""
    return command("query", *arguments, "--workspace", opened.session.workspace.path).stdout


def test_a_query_in_a_file_takes_parameters_and_prints_json(graph):
    graph.load(village())
    lookup = write(
        "lookup.cypher", "MATCH (t:Tweet {id: $id}) RETURN t.created_at AS at, '=' + t.id AS formula, $n + 1 AS n"
    )
    output = run_query(graph, lookup, "--param", "id=101", "--param", "n=1", "--format", "json")
    assert json.loads(output) == [{"at": "2024-03-04T00:00:00Z", "formula": "=101", "n": 2}]


def test_a_querys_csv_holds_no_formula(graph):
    graph.load(village())
    output = run_query(graph, "RETURN '=1' AS a, [1] AS b", "--format", "csv")
    assert output.splitlines() == ["a,b", "'=1,[1]"]


def test_a_querys_table_holds_no_terminal_escape(graph):
    graph.load(village())
    output = run_query(graph, "RETURN 'a\\u001b[2Jb' AS text")
    assert output.splitlines()[-1] == "a [2Jb"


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
    _, stderr = process.communicate(timeout=10)
    assert b"Traceback" not in stderr
    wait_until_running(0)


@pytest.fixture
def own_server():
    """A workspace with a server of its own."""
    with groundswell.open("my workspace") as opened:
        yield opened
        opened.db.stop()


@pytest.mark.slow
@pytest.mark.long
def test_browse_serves_neo4j_browser_which_draws_a_named_query_and_contacts_no_other_host(own_server, page):
    own_server.analyze(village())
    own_server.close()
    address = json.loads(command("db", "browse", "--json", GROUNDSWELL_WORKSPACE="my workspace").stdout)["browser"]
    answered = []
    page.on("requestfinished", lambda request: answered.append(request.url))
    page.goto(address)
    page.get_by_test_id("password").fill(own_server.db.status(show_password=True)["password"])
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").wait_for()
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(read_named_queries()["ego_network"].text)
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").nth(2).wait_for()
    assert {urlsplit(each).hostname for each in answered if each.startswith("http")} == {"127.0.0.1"}
    status = json.loads(command("db", "stop", "--json", "--workspace", "my workspace").stdout)
    assert status["running"] is False
