"""The server's parent process. It outlives the command that started it, and stops a server that nobody needs."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from groundswell.graph.files import is_disk_full
from groundswell.graph.local.process import Running, ServerProcess


def keep(home: Path, bolt_port: int, http_port: int | None, command: list[str]) -> None:
    process = ServerProcess(home)
    server = subprocess.Popen(command, stdout=sys.stderr)
    try:
        process.record(Running(server.pid, bolt_port, http_port))
        with suppress(BrokenPipeError):
            print("started", flush=True)
        while home.exists():
            with suppress(subprocess.TimeoutExpired):
                server.wait(timeout=0.5)
                return
            if is_disk_full(home):
                server.kill()  # it would leave its clients waiting for ever
            with suppress(Timeout), process.control.acquire(blocking=False):
                process.stop_if_unneeded()
    finally:
        server.terminate()


if __name__ == "__main__":
    keep(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]) or None, sys.argv[4:])
