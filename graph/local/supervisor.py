"""The server's parent process. It outlives the command that started it, and stops a server that nobody needs.

Its arguments are the server's folder, the Bolt port, the HTTP port (0 for none), and then the server's command.
"""

import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from groundswell.graph.files import is_disk_full
from groundswell.graph.local.process import RunningServer, ServerProcess


def supervise(home: Path, bolt_port: int, http_port: int | None, command: list[str]) -> None:
    """Run the server until it ends, nobody needs it, its disk is full or its folder is deleted.

    Args:
        home: The server's folder.
        bolt_port: The port for queries, which is recorded for other commands.
        http_port: The port of Neo4j Browser, or None if that is off.
        command: The command that runs the server.
    """
    process = ServerProcess(home)
    server = subprocess.Popen(command, stdout=sys.stderr)
    # On Windows the server is stopped by a Ctrl-C in the console that it shares with this program.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.record(RunningServer(server.pid, bolt_port, http_port))
        # The command that started the supervisor waits for this line, unless it has been killed.
        with suppress(BrokenPipeError):
            print("started", flush=True)
        while home.exists():
            with suppress(subprocess.TimeoutExpired):
                server.wait(timeout=0.5)
                return
            if is_disk_full(home):
                # On a full disk, Neo4j leaves its clients waiting for ever.
                server.kill()
            with suppress(Timeout), process.control_lock.acquire(blocking=False):
                process.stop_if_unneeded()
    finally:
        server.terminate()


if __name__ == "__main__":
    folder, bolt, http, *server_command = sys.argv[1:]
    supervise(Path(folder), int(bolt), int(http) or None, server_command)
