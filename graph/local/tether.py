"""Run a command for as long as standard input stays open, which is as long as the parent lives."""

import os
import subprocess
import sys
import threading

if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)

    def kill_when_orphaned() -> None:
        os.read(0, 1)
        child.kill()

    threading.Thread(target=kill_when_orphaned, daemon=True).start()
    sys.exit(child.wait())
