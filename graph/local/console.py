"""Press Ctrl-C in the console of a process on Windows, where that is the only way to ask Java to shut down cleanly.

A program has one console at a time, so this runs as a program of its own. Its argument is the process's id.
"""

import ctypes
import signal
import sys

if sys.platform == "win32" and __name__ == "__main__":
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    is_attached = kernel.AttachConsole(int(sys.argv[1]))
    # Every program in the console gets the signal, and this one must not end by it.
    kernel.SetConsoleCtrlHandler(None, True)
    sys.exit(0 if is_attached and kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0) else 1)
