"""Finding and stopping the server's process, and tracking which commands need it.

A command holds a lease, which is a file lock and so ends even when the command is killed. `db start` leaves a
hold marker, and a command typed at a terminal leaves a time until which the server stays up for the next one. The
server runs for as long as any of these holds it.
"""

import json
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from groundswell.graph.files import write_text

_STOP_TIMEOUT_SECONDS = 300
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class RunningServer:
    """Where a running server can be found.

    Attributes:
        pid: The id of its Java process.
        bolt_port: The port for queries.
        http_port: The port of Neo4j Browser, or None if that is off.
    """

    pid: int
    bolt_port: int
    http_port: int | None


def ask_to_stop(process: psutil.Process) -> None:
    """Make a Java process shut down cleanly. On Windows `terminate` is a kill, which leaves the store open."""
    press_ctrl_c = [sys.executable, "-P", "-m", "groundswell.graph.local.console", str(process.pid)]
    if sys.platform != "win32" or subprocess.run(press_ctrl_c, check=False).returncode:
        process.terminate()


class ServerProcess:
    """The state of a server's process, kept in files so that all commands and the supervisor share it.

    Args:
        home: The server's folder.

    Attributes:
        home_argument: The command-line argument that gives the server its folder, and by which it is recognised.
        hold_marker: A file that, while it exists, keeps the server running without any lease.
        control_lock: The lock to hold while starting or stopping the server, and while taking or counting leases.
    """

    def __init__(self, home: Path) -> None:
        self.home = home
        self.home_argument = f"--home-dir={home}"
        self.hold_marker = home / "held"
        self.control_lock = FileLock(home / "control.lock")
        self._idle_deadline = home / "idle-until"
        self._record_path = home / "running.json"
        self._lease_folder = home / "leases"

    def record(self, running: RunningServer) -> None:
        """Record a server that has just been started, so that `find` can find it.

        Args:
            running: Its process id and ports.
        """
        write_text(self._record_path, json.dumps(asdict(running)))

    def find(self) -> RunningServer | None:
        """Return the recorded server, or None if it is not running."""
        with suppress(FileNotFoundError, psutil.Error):
            running = RunningServer(**json.loads(self._record_path.read_text()))
            # A reused process id, or a copy of another workspace's record, is not our server.
            if self.home_argument in psutil.Process(running.pid).cmdline():
                return running
        return None

    def acquire_lease(self) -> FileLock:
        """Take a lease, which keeps the server running until it is released or this program ends."""
        lease = FileLock(self._lease_folder / secrets.token_hex(8), thread_local=False)
        lease.acquire()
        return lease

    def count_leases(self) -> int:
        """Count the commands that are using the server, and delete ended leases. The caller holds `control_lock`."""
        held = 0
        for path in self._lease_folder.glob("*"):
            try:
                # If the lock can be taken, its owner has released it or died.
                with FileLock(path, blocking=False):
                    pass
                path.unlink(missing_ok=True)
            except Timeout:
                held += 1
        return held

    def keep_idle_for(self, seconds: float) -> None:
        """Keep the server running for so long from now, though no command uses it. Zero ends that."""
        write_text(self._idle_deadline, str(time.time() + seconds))

    def is_kept(self) -> bool:
        """Say whether the server runs on when the last lease ends."""
        with suppress(FileNotFoundError):
            if time.time() < float(self._idle_deadline.read_text()):
                return True
        return self.hold_marker.exists()

    def stop_if_unneeded(self) -> None:
        """Stop the server if there is no lease, and nothing else keeps it."""
        with self.control_lock:
            if not self.is_kept() and self.count_leases() == 0:
                self.stop()

    def stop(self) -> None:
        """Stop the server if it is running, and wait until it has ended. It is killed if that takes too long."""
        running = self.find()
        if running is None:
            return
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(running.pid)
            ask_to_stop(process)
            deadline = time.monotonic() + _STOP_TIMEOUT_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(POLL_SECONDS)
        self._record_path.unlink(missing_ok=True)
