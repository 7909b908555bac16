"""After a command that was typed at a terminal, the local server stays up for a while."""

import os
import subprocess
import sys
import time

import pytest

import groundswell

from samples import command

pty = pytest.importorskip("pty")
pytestmark = pytest.mark.slow


def type_query(idle_minutes):
    """Run a query on a terminal, and return what that shows."""
    keyboard, terminal = pty.openpty()
    line = [sys.executable, "-m", "groundswell", "query", "RETURN 1"]
    environment = os.environ | {"GROUNDSWELL_IDLE_MINUTES": idle_minutes}
    subprocess.run(line, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL, env=environment, check=True)
    os.write(terminal, b"\n")
    shown = os.read(keyboard, 10_000).decode()
    os.close(keyboard)
    os.close(terminal)
    return shown


def is_running():
    return groundswell.open().db.status()["running"]


def test_it_says_so_and_serves_the_next_command_until_it_is_stopped():
    assert "stays up until it has been idle for 3 minutes" in type_query("3")
    assert "Starting Neo4j" not in command("query", "RETURN 1").stderr
    assert is_running()
    command("db", "stop")
    assert not is_running()


def test_it_stops_by_itself():
    type_query("0.05")
    assert is_running()
    deadline = time.monotonic() + 30
    while is_running():
        assert time.monotonic() < deadline
        time.sleep(0.2)
