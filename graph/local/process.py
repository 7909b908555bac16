"""The server's process, and who needs it.

A command holds a lease, which is a file lock and so ends even when the command is killed. `db start` leaves a
marker. The server runs while there is either.
"""

import json
import secrets
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from groundswell.graph.files import write_text

STOP_SECONDS = 300


@dataclass(frozen=True)
class Running:
    pid: int
    bolt_port: int
    http_port: int | None


class ServerProcess:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.home_argument = f"--home-dir={home}"
        self.hold_marker = home / "held"
        self.control = FileLock(home / "control.lock")
        self._record = home / "running.json"
        self._leases = home / "leases"

    def record(self, running: Running) -> None:
        write_text(self._record, json.dumps(asdict(running)))

    def find(self) -> Running | None:
        with suppress(FileNotFoundError, psutil.Error):
            running = Running(**json.loads(self._record.read_text()))
            # A reused process id, or a copy of another workspace's record, is not our server.
            if self.home_argument in psutil.Process(running.pid).cmdline():
                return running
        return None

    def lease(self) -> FileLock:
        lease = FileLock(self._leases / secrets.token_hex(8), thread_local=False)
        lease.acquire()
        return lease

    def leases(self) -> int:
        """How many commands are using the server. Call it under `control`."""
        alive = 0
        for path in self._leases.glob("*"):
            try:
                with FileLock(path, blocking=False):
                    pass
                path.unlink(missing_ok=True)
            except Timeout:
                alive += 1
        return alive

    def stop_if_unneeded(self) -> None:
        with self.control:
            if not self.hold_marker.exists() and not self.leases():
                self.stop()

    def stop(self) -> None:
        if (running := self.find()) is None:
            return
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(running.pid)
            process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)
        self._record.unlink(missing_ok=True)
