"""Starting, sharing and stopping a workspace's own Neo4j."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from groundswell.graph.errors import DatabaseError
from groundswell.graph.files import write_text
from groundswell.graph.local.config import LOOPBACK, find_free_port, write_config
from groundswell.graph.local.java import build_java_command, extract_error_cause
from groundswell.graph.local.password import write_initial_password
from groundswell.graph.local.process import POLL_SECONDS, RunningServer, ServerProcess
from groundswell.graph.workspace import Workspace

USERNAME = "neo4j"
DATABASE = "neo4j"
_START_TIMEOUT_SECONDS = 600
_START_ATTEMPTS = 3


class LocalServer:
    """One command's handle on a workspace's Neo4j server, which several commands may share.

    Args:
        workspace: The workspace that holds the server's files.
        java_options: Further options for Java, used if this object starts the server.

    Attributes:
        home: The server's folder.
        process: The state of the server's process.
    """

    def __init__(self, workspace: Workspace, java_options: Sequence[str] = ()) -> None:
        self.workspace = workspace
        self.home = workspace.path / "neo4j"
        self.process = ServerProcess(self.home)
        self.java_options = java_options
        self._lease: FileLock | None = None
        self._console_log = self.home / "console.log"
        # A complete store that is about to replace `data`.
        self._next_store = self.home / "data.next"
        # While this file exists, `data` holds an unfinished import.
        self._import_marker = self.home / "importing"
        # This exists only from the end of one command to the start of the next.
        self._last_version = self.home / "last-version"

    @property
    def password(self) -> str:
        """The database's password, which is one of the workspace's secrets."""
        return self.workspace.secret("neo4j-password")

    @property
    def exists(self) -> bool:
        """Whether there is a database on disk. An unfinished import does not count as one."""
        if self._next_store.exists():
            return True
        return (self.home / "data" / "databases").exists() and not self._import_marker.exists()

    @property
    def scratch(self) -> Path:
        """A folder for work in progress. What a killed command leaves there is deleted at the next start."""
        folder = self.home / "scratch"
        folder.mkdir(exist_ok=True)
        return folder

    def launch(self, *, browser: bool = False) -> RunningServer:
        """Take a lease, and start the server if it isn't running, without waiting until it takes queries.

        Args:
            browser: Whether to serve Neo4j Browser too. It has no effect on a server that is already running.
        """
        self.workspace.folder("neo4j")
        with self.process.control_lock:
            self._last_version.unlink(missing_ok=True)
            if self._lease is None:
                self._lease = self.process.acquire_lease()
            return self.process.find() or self._spawn(browser)

    def start(self, *, browser: bool = False) -> RunningServer:
        """Launch the server and wait until it takes queries.

        Args:
            browser: Whether to serve Neo4j Browser too. It has no effect on a server that is already running.

        Raises:
            DatabaseError: The server did not start.
        """
        for _ in range(_START_ATTEMPTS):
            running = self.launch(browser=browser)
            deadline = time.monotonic() + _START_TIMEOUT_SECONDS
            while self.process.find() and time.monotonic() < deadline:
                if not self.is_starting():
                    return running
                time.sleep(POLL_SECONDS)
            # Another program can take the port between our choosing it and Neo4j's binding it.
            if "already in use" not in self._read_console_log():
                break
        cause = extract_error_cause(self._read_console_log())
        raise DatabaseError(f"Neo4j did not start: {cause} (see {self._console_log})")

    def is_starting(self) -> bool:
        """Tell whether a launched server has yet to report that it takes queries."""
        return "Started." not in self._read_console_log()

    def release(self) -> None:
        """Give up the lease, and stop the server unless something else holds it."""
        if self._lease:
            self._lease.release()
            self._lease = None
            self.process.stop_if_unneeded()

    def hold(self) -> None:
        """Keep the server running after this program ends."""
        self.process.hold_marker.touch()

    def keep_idle_for(self, seconds: float) -> bool:
        """Keep a server that this program has used running for a while. Return whether it would else have stopped."""
        with self.process.control_lock:
            if self._lease is None or not self.process.find():
                return False
            was_kept = self.process.is_kept()
            self.process.keep_idle_for(seconds)
        return not was_kept

    def count_other_commands(self) -> int:
        """Count the other commands that are using the server."""
        own_leases = 1 if self._lease else 0
        with self.process.control_lock:
            return self.process.count_leases() - own_leases

    def require_sole_use(self) -> None:
        """Raise `DatabaseError` if another command is using the server."""
        if self.count_other_commands():
            raise DatabaseError("Another Groundswell command is using this database. Stop it, then try again.")

    def note_last_version(self, read_version: Callable[[], str]) -> None:
        """Note the database's version, if the server is about to stop because nothing else holds it.

        Args:
            read_version: Reads that version.
        """
        with self.process.control_lock:
            if not self.process.is_kept() and not self.count_other_commands():
                write_text(self._last_version, read_version())

    def read_last_version(self) -> str | None:
        """Return the database's version without starting the server, or None if that isn't known."""
        try:
            return self._last_version.read_text()
        except FileNotFoundError:
            return None

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the server for work on its files. One that `db start` holds comes back afterwards."""
        self.workspace.folder("neo4j")
        with self.process.control_lock:
            self.require_sole_use()
            held_server = self.process.find() if self.process.hold_marker.exists() else None
            self._last_version.unlink(missing_ok=True)
            self.process.stop()
            write_config(self.home, find_free_port())
            try:
                yield
            finally:
                if held_server and self.process.hold_marker.exists():
                    self._spawn(browser=held_server.http_port is not None, bolt_port=held_server.bolt_port)
                    self.process.hold_marker.touch()

    @contextmanager
    def guard_import(self) -> Iterator[None]:
        """Guard an import into a blank database: if it is cut short, the next start begins blank again."""
        self._finish_pending_work()
        self._import_marker.touch()
        yield
        self._import_marker.unlink()

    @contextmanager
    def spare(self) -> Iterator[LocalServer]:
        """Provide a temporary second server, in which a store can be prepared while this one's stays as it is."""
        self.workspace.empty("spare")
        spare = LocalServer(Workspace(self.workspace.folder("spare")))
        try:
            yield spare
        finally:
            spare.release()
            self.workspace.empty("spare")

    def take_store_of(self, spare: LocalServer) -> None:
        """Replace this server's store with a spare server's. Both must be stopped.

        One rename commits to the new store. If the swap is cut short after that, the next start completes it.

        Args:
            spare: The server whose store is moved.
        """
        # The spare's users and password are deleted, so that the next start sets this workspace's password.
        for part in ("dbms", "databases/system", "transactions/system"):
            shutil.rmtree(spare.home / "data" / part, ignore_errors=True)
        (spare.home / "data").rename(self._next_store)
        self._finish_pending_work()

    def _finish_pending_work(self) -> None:
        """Delete the scratch folder, complete a pending swap of stores, and discard an unfinished import."""
        shutil.rmtree(self.scratch)
        if self._next_store.exists():
            self._import_marker.unlink(missing_ok=True)
            shutil.rmtree(self.home / "data", ignore_errors=True)
            self._next_store.rename(self.home / "data")
        if self._import_marker.exists():
            shutil.rmtree(self.home / "data", ignore_errors=True)
            self._import_marker.unlink()

    def _read_console_log(self) -> str:
        return self._console_log.read_text(errors="replace")

    def _spawn(self, browser: bool, bolt_port: int | None = None) -> RunningServer:
        """Configure a new server process and start it. The caller holds the control lock."""
        self.process.hold_marker.unlink(missing_ok=True)
        self.process.keep_idle_for(0)
        self._finish_pending_work()
        bolt_port = bolt_port or find_free_port()
        http_port = find_free_port() if browser else None
        write_config(self.home, bolt_port, http_port)
        password_file = self.home / "data" / "dbms" / "auth.ini"
        if not password_file.exists():
            write_initial_password(password_file, USERNAME, self.password)
        server_command = [
            *build_java_command(self.home, self.java_options, browser=browser),
            "org.neo4j.server.Neo4jCommunity",
            self.process.home_argument,
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        ]
        self._start_supervisor(server_command, bolt_port, http_port)
        running = self.process.find()
        if running is None:
            raise DatabaseError(f"Neo4j did not start: {extract_error_cause(self._read_console_log())}")
        return running

    def _start_supervisor(self, server_command: list[str], bolt_port: int, http_port: int | None) -> None:
        """Start the supervisor, detached from this program, and wait until it has recorded the server's process."""
        supervisor_command = [sys.executable, "-P", "-m", "groundswell.graph.local.supervisor"]
        with self._console_log.open("wb") as console:
            supervisor = subprocess.Popen(
                [*supervisor_command, str(self.home), str(bolt_port), str(http_port or 0), *server_command],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=console,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert supervisor.stdout
        with supervisor.stdout:
            supervisor.stdout.readline()
        # Waiting for the supervisor keeps it from becoming a zombie when it ends.
        threading.Thread(target=supervisor.wait, daemon=True).start()


def bolt_uri(running: RunningServer) -> str:
    """Return the address at which a local server takes queries.

    Args:
        running: The server's ports.
    """
    return f"bolt://{LOOPBACK}:{running.bolt_port}"
