"""The local server's privacy, and the download of its jars."""

import hashlib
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


def test_the_server_listens_on_loopback_only(server):
    running = server.session.database.server.process.find()
    connections = psutil.Process(running.pid).net_connections()
    addresses = {connection.laddr.ip.removeprefix("::ffff:") for connection in connections}
    assert addresses == {"127.0.0.1"}


def test_telemetry_and_discovery_are_off(server):
    settings = server.query(
        "SHOW SETTINGS YIELD name, value WHERE name =~ "
        "'.*(usage_report|telemetry|fleet_manager|fleet_discovery)(.enabled)?' RETURN value"
    )
    assert settings["value"].tolist() == ["false"] * 5


def test_the_password_is_on_no_command_line(server):
    password = server.db.status(show_password=True)["password"]
    is_exposed = any(
        password in " ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])
    )
    assert not is_exposed


def test_the_password_is_in_one_file_that_only_its_owner_can_read(server):
    password = server.db.status(show_password=True)["password"]
    files = [path for path in server.session.workspace.path.rglob("*") if path.is_file()]
    files_with_password = [path for path in files if password.encode() in path.read_bytes()]
    assert [path.name for path in files_with_password] == ["neo4j-password"]
    group_and_other_permissions = files_with_password[0].stat().st_mode & 0o077
    assert group_and_other_permissions == 0


def test_load_csv_cannot_read_a_file(server):
    address = write("secret.csv", "a\n").resolve().as_uri()
    with pytest.raises(groundswell.DatabaseError):
        server.query("LOAD CSV FROM $address AS row RETURN row", address=address)


def test_load_csv_cannot_fetch_a_url(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.2)
        host, port = listener.getsockname()
        with pytest.raises(groundswell.DatabaseError):
            server.query("LOAD CSV FROM $address AS row RETURN row", address=f"http://{host}:{port}/a.csv")
        # The server did not even connect.
        with pytest.raises(TimeoutError):
            listener.accept()


def test_the_compose_file_has_the_same_privacy_settings():
    compose = (ROOT / "docker-compose.yml").read_text()
    variables = dict(re.findall(r'NEO4J_(\w+): "(.*)"', compose))
    for setting, value in config.PRIVACY.items():
        variable = setting.replace("_", "__").replace(".", "_")
        assert variables[variable] == value


def test_the_compose_file_publishes_its_ports_on_loopback_only():
    compose = (ROOT / "docker-compose.yml").read_text()
    hosts = re.findall(r'- "([\d.]+):\d+:\d+"', compose)
    assert hosts == ["127.0.0.1"] * 2


JAR_CONTENT = "hello"
MIRRORED_JAR = "mirror/org/example/part/1.0/part-1.0.jar"


@pytest.fixture
def listing(monkeypatch):
    """A pinned list of one jar, with an empty cache and an empty Maven mirror that serves the folder `mirror`."""
    checksum = hashlib.sha256(JAR_CONTENT.encode()).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=str(Path("mirror").resolve()))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("GROUNDSWELL_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setenv("GROUNDSWELL_CACHE", "cache")
        yield write("list.txt", f"org.example:part:1.0: {checksum}\n")
        mirror.shutdown()


@pytest.mark.parametrize(("status", "cause"), [(403, "blocks"), (404, "doesn't have")])
def test_a_refused_download_names_the_servers_answer(listing, monkeypatch, status, cause):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda handler: handler.send_error(status))
    with pytest.raises(groundswell.DatabaseError, match=f"answered {status}.*{cause}"):
        jars.fetch(listing)


def test_a_download_enters_the_cache_only_with_the_right_checksum(listing):
    write(MIRRORED_JAR, "corrupted")
    with pytest.raises(groundswell.DatabaseError, match="wrong checksum"):
        jars.fetch(listing)
    assert not list(Path("cache").rglob("*.jar"))

    write(MIRRORED_JAR, JAR_CONTENT)
    assert [path.read_text() for path in jars.fetch(listing)] == [JAR_CONTENT]


def test_a_cached_jar_is_not_downloaded_again(listing):
    write(MIRRORED_JAR, JAR_CONTENT)
    paths = jars.fetch(listing)
    Path(MIRRORED_JAR).unlink()
    assert jars.fetch(listing) == paths
