"""Starting, sharing and stopping a workspace's own Neo4j."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from groundswell.graph.errors import DatabaseError
from groundswell.graph.local.config import LOOPBACK, find_free_port, write_config
from groundswell.graph.local.java import build_java_command, last_cause, run_admin
from groundswell.graph.local.process import Running, ServerProcess
from groundswell.graph.workspace import Workspace

USERNAME = "neo4j"
DATABASE = "neo4j"
START_SECONDS = 600
START_ATTEMPTS = 3


class LocalServer:
    def __init__(self, workspace: Workspace, java_options: Sequence[str] = ()) -> None:
        self.workspace = workspace
        self.home = workspace.path / "neo4j"
        self.process = ServerProcess(self.home)
        self.java_options = java_options
        self._lease: FileLock | None = None
        self._console = self.home / "console.log"
        self._next_store = self.home / "data.next"
        self._unfinished_import = self.home / "importing"

    @property
    def password(self) -> str:
        return self.workspace.secret("neo4j-password")

    @property
    def exists(self) -> bool:
        return self._next_store.exists() or (
            (self.home / "data" / "databases").exists() and not self._unfinished_import.exists()
        )

    @property
    def scratch(self) -> Path:
        """A folder for work in progress. What a killed command leaves there goes at the next start."""
        (self.home / "scratch").mkdir(exist_ok=True)
        return self.home / "scratch"

    def launch(self, *, browser: bool = False) -> Running:
        """Take a lease, and start the server if it isn't running. Returns at once, so other work can overlap."""
        self.workspace.folder("neo4j")
        with self.process.control:
            self._lease = self._lease or self.process.lease()
            return self.process.find() or self._spawn(browser)

    def start(self, *, browser: bool = False) -> Running:
        """Launch the server and wait until it takes queries."""
        for _ in range(START_ATTEMPTS):
            running = self.launch(browser=browser)
            deadline = time.monotonic() + START_SECONDS
            while self.process.find() and time.monotonic() < deadline:
                if not self.is_starting():
                    return running
                time.sleep(0.02)
            # Another program can take the port between our choosing it and Neo4j's binding it.
            if "already in use" not in self._output():
                break
        raise DatabaseError(f"Neo4j did not start: {last_cause(self._output())} (see {self._console})")

    def is_starting(self) -> bool:
        return "Started." not in self._output()

    def release(self) -> None:
        """Give up the lease, and stop the server unless something else holds it."""
        if self._lease:
            self._lease.release()
            self._lease = None
            self.process.stop_if_unneeded()

    def hold(self) -> None:
        """Keep the server running after this program ends."""
        self.process.hold_marker.touch()

    def count_other_commands(self) -> int:
        """How many other commands are using the server."""
        with self.process.control:
            return self.process.leases() - bool(self._lease)

    def require_sole_use(self) -> None:
        if self.count_other_commands():
            raise DatabaseError("Another Groundswell command is using this database. Stop it, then try again.")

    def is_private(self) -> bool:
        """Whether nothing but this program is meant to be connected."""
        return not self.process.hold_marker.exists() and not self.count_other_commands()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the server for work on its files. One that `db start` holds comes back afterwards."""
        self.workspace.folder("neo4j")
        with self.process.control:
            self.require_sole_use()
            before = self.process.find() if self.process.hold_marker.exists() else None
            self.process.stop()
            write_config(self.home, find_free_port())
            try:
                yield
            finally:
                if before and self.process.hold_marker.exists():
                    self._spawn(before.http_port is not None, before.bolt_port)
                    self.process.hold_marker.touch()

    @contextmanager
    def replacing_store(self) -> Iterator[None]:
        """Guard an import into a blank database: if it is cut short, the next start begins blank again."""
        self._clean_up()
        self._unfinished_import.touch()
        yield
        self._unfinished_import.unlink()

    @contextmanager
    def spare(self) -> Iterator["LocalServer"]:
        """A second server, in which a store can be made ready while this one's stays as it is."""
        self.workspace.empty("spare")
        spare = LocalServer(Workspace(self.workspace.folder("spare")))
        try:
            yield spare
        finally:
            spare.release()
            self.workspace.empty("spare")

    def take_store_of(self, spare: "LocalServer") -> None:
        """With both stopped. One rename commits to the new store; the next start completes a swap that is cut short."""
        # Without the spare's own users and password, the first start makes ours.
        for part in ("dbms", "databases/system", "transactions/system"):
            shutil.rmtree(spare.home / "data" / part, ignore_errors=True)
        (spare.home / "data").rename(self._next_store)
        self._clean_up()

    def _clean_up(self) -> None:
        shutil.rmtree(self.scratch)
        if self._next_store.exists():
            self._unfinished_import.unlink(missing_ok=True)
            shutil.rmtree(self.home / "data", ignore_errors=True)
            self._next_store.rename(self.home / "data")
        if self._unfinished_import.exists():
            shutil.rmtree(self.home / "data", ignore_errors=True)
            self._unfinished_import.unlink()

    def _output(self) -> str:
        return self._console.read_text(errors="replace")

    def _spawn(self, browser: bool, bolt_port: int | None = None) -> Running:
        self.process.hold_marker.unlink(missing_ok=True)
        self._clean_up()
        bolt_port, http_port = bolt_port or find_free_port(), find_free_port() if browser else None
        write_config(self.home, bolt_port, http_port)
        if not (self.home / "data" / "dbms" / "auth.ini").exists():
            run_admin(self.home, "dbms", "set-initial-password", self.password)
        server = [
            *build_java_command(self.home, self.java_options, browser=browser),
            "org.neo4j.server.Neo4jCommunity",
            self.process.home_argument,
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        ]
        supervisor = [sys.executable, "-P", "-m", "groundswell.graph.local.supervisor", str(self.home)]
        with self._console.open("wb") as console:
            child = subprocess.Popen(
                [*supervisor, str(bolt_port), str(http_port or 0), *server],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=console,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert child.stdout
        with child.stdout:
            child.stdout.readline()
        threading.Thread(target=child.wait, daemon=True).start()
        if (running := self.process.find()) is None:
            raise DatabaseError(f"Neo4j did not start: {last_cause(self._output())}")
        return running


def bolt_uri(running: Running) -> str:
    return f"bolt://{LOOPBACK}:{running.bolt_port}"
