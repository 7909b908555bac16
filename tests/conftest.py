import os
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, Phase, settings

import groundswell
from groundswell.graph.database import Database
from groundswell.graph.local.warmup import Installation

from campaigns import write_files
from samples import ROOT, SHARED

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "GROUNDSWELL_WORKSPACE"]:
    del os.environ[name]
# The tests start many short-lived servers, on which Java's optimising compiler costs more than it saves.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"

# A test that needs Neo4j, Chromium or the public data sets is slow without being marked so.
SLOW_FIXTURES = {"server", "chromium", "data"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _only_slow_tests_start_neo4j(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(Database, "launch", lambda _: pytest.fail("This test starts Neo4j, so mark it as slow."))
        monkeypatch.setattr(Installation, "begin", lambda _: None)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real Neo4j that the tests share. It lives as long as this object, so it also stops if the tests are killed."""
    with groundswell.open(tmp_path_factory.mktemp("shared server")) as opened:
        opened.query("RETURN 1")
        yield opened


@pytest.fixture
def graph(server):
    """The shared server, emptied."""
    server.session.database.connect().write("MATCH (n) DETACH DELETE n")
    for folder in ("models", "rejects"):
        shutil.rmtree(server.session.workspace.path / folder, ignore_errors=True)
    (server.session.workspace.path / "secrets" / "forgotten").unlink(missing_ok=True)
    (server.session.workspace.path / "records" / "forgetting").unlink(missing_ok=True)
    with groundswell.open(server.session.workspace.path) as opened:
        yield opened


@pytest.fixture
def open_remote(graph, monkeypatch):
    """Opens the shared server by its address from another workspace, as a user's own server would be."""
    status = graph.db.status(show_password=True)
    monkeypatch.setenv("NEO4J_PASSWORD", status["password"])
    with ExitStack() as cleanup:
        yield lambda workspace="remote": cleanup.enter_context(groundswell.open(status["uri"], workspace=workspace))


@pytest.fixture
def cases():
    """Copies the invented files of `support/loads` into the current folder."""
    shutil.copytree(ROOT / "tests/support/loads", ".", dirs_exist_ok=True)


@pytest.fixture
def memory():
    with groundswell.open(no_db=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def data():
    if not SHARED.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def campaign(tmp_path_factory):
    """The files of a small synthetic campaign."""
    folder = tmp_path_factory.mktemp("campaign")
    groundswell.open().demo(raw="v2", tweets=4000, out=folder)
    return folder / "synthetic-campaign"


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome") or playwright.chromium.executable_path
        if not os.access(program, os.X_OK):
            pytest.skip("no Chromium: install it, or run `uv run playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A page that records its `errors`, and the addresses that it `requested`."""
    context = chromium.new_context()
    page = context.new_page()
    page.errors, page.requested = [], []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    context.close()


@pytest.fixture(scope="session")
def campaign_files(tmp_path_factory):
    """A campaign that is just large enough for every analysis."""
    return write_files(tmp_path_factory.mktemp("small campaign"), 2500)
