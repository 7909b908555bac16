import re
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

import groundswell
from groundswell.graph.local import config, jars

from samples import ROOT, write


def test_the_server_listens_on_loopback_only_and_reports_to_nobody(server):
    process = psutil.Process(server.session.database.server.process.find().pid)
    assert {each.laddr.ip.removeprefix("::ffff:") for each in process.net_connections()} == {"127.0.0.1"}
    settings = server.query(
        "SHOW SETTINGS YIELD name, value WHERE name =~ "
        "'.*(usage_report|telemetry|fleet_manager|fleet_discovery)(.enabled)?' RETURN value"
    )
    assert settings["value"].tolist() == ["false"] * 5


def test_the_password_is_in_no_process_line_log_or_readable_file(server):
    password = server.db.status(show_password=True)["password"]
    assert not any(password in " ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
    holders = [
        path
        for path in server.session.workspace.path.rglob("*")
        if path.is_file() and password.encode() in path.read_bytes()
    ]
    assert [(path.name, path.stat().st_mode & 0o077) for path in holders] == [("neo4j-password", 0)]


def test_cypher_can_read_no_file_and_fetch_no_address(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.2)
        for address in (
            write("secret.csv", "a\n").resolve().as_uri(),
            f"http://127.0.0.1:{listener.getsockname()[1]}/a.csv",
        ):
            with pytest.raises(groundswell.DatabaseError):
                server.query("LOAD CSV FROM $address AS row RETURN row", address=address)
        with pytest.raises(TimeoutError):
            listener.accept()


def test_the_compose_file_has_the_same_privacy_settings():
    compose = (ROOT / "docker-compose.yml").read_text()
    found = dict(re.findall(r'NEO4J_(\w+): "(.*)"', compose))
    assert {
        name.replace("_", "__").replace(".", "_"): value for name, value in config.PRIVACY.items()
    }.items() <= found.items()
    assert re.findall(r'- "([\d.]+):\d+:\d+"', compose) == ["127.0.0.1"] * 2


@pytest.fixture
def mirror(monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=str(Path("mirror").resolve()))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        monkeypatch.setenv("GROUNDSWELL_MAVEN_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("GROUNDSWELL_CACHE", "cache")
        yield
        httpd.shutdown()


@pytest.mark.usefixtures("mirror")
def test_a_download_enters_the_cache_only_with_the_right_sum():
    listing = write(
        "list.txt", "org.example:part:1.0: 2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824\n"
    )
    with pytest.raises(groundswell.DatabaseError, match="Could not download"):
        jars.fetch(listing)
    write("mirror/org/example/part/1.0/part-1.0.jar", "hellO")
    with pytest.raises(groundswell.DatabaseError, match="wrong checksum"):
        jars.fetch(listing)
    assert not list(Path("cache").rglob("*.jar"))
    write("mirror/org/example/part/1.0/part-1.0.jar", "hello")
    assert [path.read_text() for path in jars.fetch(listing)] == ["hello"]
    Path("mirror/org/example/part/1.0/part-1.0.jar").unlink()
    assert len(jars.fetch(listing)) == 1  # from the cache, with no network
