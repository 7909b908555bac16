"""What the benchmarks share: timing, running commands and peers, and writing tables into the docs."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).absolute().parent
ROOT = HERE.parent
DATA = ROOT.parent / "shared" / "data"
GROUNDSWELL = (sys.executable, "-m", "groundswell")
RELEASED_COMMIT = "426a843"

# The start of a command line that runs some version of Groundswell.
Program = tuple[object, ...]
# One row of a table in the docs: its cells, by column heading.
Row = dict[str, Any]


class Timing(NamedTuple):
    """The seconds that the fastest run took, and the result of the last run."""

    seconds: float
    result: Any


def timed(work: Callable[[], Any], repeats: int = 1) -> Timing:
    """Call a function, and return its best time and last result.

    Args:
        work: The function.
        repeats: How many times to call it.
    """
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - started)
    return Timing(best, result)


def run_program(*command: object) -> str:
    """Run a program, which must succeed, and return its standard output."""
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True).stdout


def time_command(*arguments: object, repeats: int = 1) -> float:
    """Return the best time of a `groundswell` command, as a whole process.

    Args:
        *arguments: The command and its options.
        repeats: How many times to run it.
    """
    return timed(lambda: run_program(*GROUNDSWELL, *arguments), repeats).seconds


class Profile(NamedTuple):
    """What one command took.

    Attributes:
        seconds: The time of the whole process.
        seconds_by_stage: The times that the command reports.
        peak_gigabytes: The peak resident memory of the command's own process, mapped files included, without Neo4j's.
    """

    seconds: float
    seconds_by_stage: dict[str, float]
    peak_gigabytes: float


def read_peak_bytes(pid: int) -> int:
    """Return a Linux process's peak resident memory so far, or 0 if it has exited."""
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM"):
            _, kilobytes, _ = line.split()
            return int(kilobytes) * 1024
    return 0


def profile_command(program: Program, *arguments: object, **environment: object) -> Profile:
    """Run a command, which must succeed, and return its time and memory.

    Args:
        program: The version of Groundswell.
        *arguments: The command and its options.
        **environment: Variables to set for it.
    """
    command = [str(part) for part in (*program, *arguments, "--json")]
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    peak_bytes = 0
    with tempfile.TemporaryFile() as summary:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=summary, stderr=subprocess.DEVNULL, env=variables)
        while process.poll() is None:
            peak_bytes = max(peak_bytes, read_peak_bytes(process.pid))
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        assert process.returncode == os.EX_OK, command
        summary.seek(0)
        return Profile(seconds, json.load(summary).get("seconds", {}), peak_bytes / 1e9)


class ServiceClient:
    """One connection to Groundswell's HTTP service.

    Args:
        url: The service's address.
        token: Its bearer token.
    """

    def __init__(self, url: str, token: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"))
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def request(self, path: str, body: Any = None) -> bytes:
        """Send a request, which must succeed, and return the content of the response.

        Args:
            path: The route.
            body: What to POST as JSON, or None for a GET.
        """
        if body is None:
            self._connection.request("GET", path, headers=self._headers)
        else:
            self._connection.request("POST", path, json.dumps(body), self._headers)
        response = self._connection.getresponse()
        content = response.read()
        assert response.status == HTTPStatus.OK, content
        return content


@contextmanager
def start_service(workspace: Path, program: Program = GROUNDSWELL) -> Iterator[ServiceClient]:
    """Run `groundswell serve` on a workspace for the length of the block, and yield a client for it."""
    command = [*program, "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            # The service begins by printing three lines of the form "label: value".
            _, url, token = (process.stdout.readline().partition(": ")[2].strip() for _ in range(3))
            assert url.startswith("http://127.0.0.1:"), "the service did not print its address"
            yield ServiceClient(url, token)
        finally:
            process.terminate()


def clear_folder(scratch: Path, name: str) -> Path:
    """Delete a folder in the scratch folder if it exists, and return its path."""
    path = scratch / name
    shutil.rmtree(path, ignore_errors=True)
    return path


def ensure_campaign(scratch: Path, tweets: int, version: str) -> Path:
    """Return the folder of a synthetic campaign's raw files, and generate them if they are not there.

    Args:
        scratch: Where campaigns are kept.
        tweets: The campaign's size.
        version: The version of Twitter's API whose format the files have: `v1` or `v2`.
    """
    out = scratch / f"{version}-{tweets}"
    if not out.exists():
        run_program(*GROUNDSWELL, "demo", "--raw", version, "--tweets", tweets, "--seed", 0, "--out", out)
    return out / "synthetic-campaign"


def ensure_release(scratch: Path) -> Program:
    """Return the program of release 0.1, and install that from this repository's history if it is not there."""
    checkout = scratch / "release"
    if not checkout.exists():
        run_program("git", "clone", ROOT, checkout)
        run_program("git", "-C", checkout, "checkout", RELEASED_COMMIT)
        run_program("uv", "sync", "--no-dev", "--project", checkout, "--python", "3.11")
    return (checkout / ".venv" / "bin" / "groundswell",)


@cache
def ensure_peer_program(name: str = "python") -> Path:
    """Return the path of a program in the peers' environment, and install that if it is not there."""
    environment = ROOT / ".venv-peers"
    if not environment.exists():
        # scikit-network has no wheel for a later Python.
        run_program("uv", "venv", environment, "--python", "3.13")
        # Within the project, uv would apply our pins, and the peers need an older Java.
        install = ("uv", "pip", "install", "--directory", tempfile.gettempdir(), "--compile-bytecode")
        run_program(*install, "--python", environment, "-r", HERE / "peers.txt")
    return environment / "bin" / name


def run_peer_script(script: str, *arguments: object) -> Any:
    """Run a script from `peers/` in the peers' environment, and return the JSON on its last line of output."""
    output = run_program(ensure_peer_program(), HERE / "peers" / script, *arguments)
    return json.loads(output.splitlines()[-1])


def compare_times(work: str, our_seconds: float, peer: str, peer_seconds: float) -> Row:
    """Return a row that sets our time beside a peer's.

    Args:
        work: What was timed.
        our_seconds: Groundswell's time.
        peer: The peer's name.
        peer_seconds: The peer's time.
    """
    return {
        "Work": work,
        "Groundswell, s": f"{our_seconds:.3g}",
        "Peer": peer,
        "Peer, s": f"{peer_seconds:.3g}",
        "Ratio": f"{peer_seconds / our_seconds:.1f}x",
    }


def format_table(rows: list[Row]) -> str:
    """Return rows as a Markdown table, under the first row's headings."""
    headings = list(rows[0])
    lines = [headings, ["---"] * len(headings)]
    for row in rows:
        lines.append([str(cell).replace("|", "\\|") for cell in row.values()])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def publish(page: str, name: str, rows: list[Row]) -> None:
    """Print a table, and write it into the docs.

    Args:
        page: The name of a file in `docs/`.
        name: The table replaces what is between `<!-- name -->` and the next `<!-- end -->`.
        rows: The table.
    """
    table = format_table(rows)
    print(table, flush=True)
    path = ROOT / "docs" / page
    marked = re.compile(rf"(?P<start><!-- {name} -->\n).*?(?P<end><!-- end -->)", re.DOTALL)
    path.write_text(marked.sub(lambda match: f"{match['start']}{table}\n{match['end']}", path.read_text()))
