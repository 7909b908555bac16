"""Run a command for as long as standard input stays open, which is as long as the parent lives."""

import os
import subprocess
import sys
import threading


def run_tethered(command: list[str]) -> int:
    """Run a command, and kill it if this program's standard input closes first.

    Args:
        command: The program and its arguments.

    Returns:
        The command's exit status.
    """
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def kill_when_orphaned() -> None:
        # The parent never writes, so this returns only when the pipe closes.
        os.read(sys.stdin.fileno(), 1)
        child.kill()

    threading.Thread(target=kill_when_orphaned, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(run_tethered(sys.argv[1:]))
