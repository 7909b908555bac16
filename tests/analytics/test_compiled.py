import subprocess
import sys

from samples import write

CALLER = """
from callee import OFFSET, step
from groundswell.analytics.compiled import kernel

@kernel
def twice(value):
    return step(step(value)) + OFFSET

print(twice(1), sum(twice.stats.cache_hits.values()))
"""


def run_with_callee(increment, offset):
    """Return the caller's result, and whether it came from the cache."""
    kernel = f"@kernel\ndef step(value):\n    return value + {increment}\n"
    write("callee.py", f"from groundswell.analytics.compiled import kernel\nOFFSET = {offset}\n{kernel}")
    result, hits = subprocess.check_output([sys.executable, "-B", "caller.py"], text=True).split()
    return int(result), hits == "1"


def test_a_cached_kernel_is_compiled_again_when_a_kernel_or_constant_in_another_file_changes():
    write("caller.py", CALLER)
    assert run_with_callee(increment=1, offset=0) == (3, False)
    assert run_with_callee(increment=1, offset=0) == (3, True)
    assert run_with_callee(increment=5, offset=0) == (11, False)
    assert run_with_callee(increment=5, offset=100) == (111, False)


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    write("caller.py", CALLER)
    # A file in the way stops even root from making a folder.
    blocked = write("__pycache__", "").resolve()
    monkeypatch.setenv("HOME", str(blocked))
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    assert [run_with_callee(increment=1, offset=0) for _ in range(2)] == [(3, False)] * 2
