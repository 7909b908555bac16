"""What the benchmarks share: timing, the peers' environment, and writing tables into the docs."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent
DATA = ROOT.parent / "shared" / "data"


def timed(work, repeats=1):
    """The best of some runs' seconds, and the last result."""
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - started)
    return best, result


def run(*line):
    return subprocess.run(
        list(map(str, line)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True
    ).stdout


def command(*arguments):
    return run(sys.executable, "-m", "groundswell", *arguments)


@contextmanager
def serving(workspace):
    """A function that asks the workspace's service for a path, with a POST if it is given a body."""
    line = [sys.executable, "-m", "groundswell", "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        _, url, token = (process.stdout.readline().partition(": ")[2].strip() for _ in range(3))
        client = HTTPConnection(url.removeprefix("http://"))
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

        def ask(path, body=None):
            client.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = client.getresponse()
            content = response.read()
            assert response.status == HTTPStatus.OK, content
            return content

        try:
            yield ask
        finally:
            process.terminate()


def fresh(scratch, name):
    shutil.rmtree(path := Path(scratch, name), ignore_errors=True)
    return path


def campaign(folder, tweets, version, seed=0):
    out = Path(folder, f"{version}-{tweets}-{seed}")
    if not out.exists():
        command("demo", "--raw", version, "--tweets", tweets, "--seed", seed, "--out", out)
    return out / "synthetic-campaign"


@cache
def peer_program(name="python"):
    environment = ROOT / ".venv-peers"
    if not environment.exists():
        run("uv", "venv", environment, "--python", sys.executable)
        run("uv", "pip", "install", "--compile-bytecode", "--python", environment, "-r", HERE / "peers.txt")
    return environment / "bin" / name


def peer(script, *arguments):
    """Run a script among the peers, and return the JSON that it prints last."""
    return json.loads(run(peer_program(), HERE / "peers" / script, *arguments).splitlines()[-1])


def ratio(work, ours, peer_name, theirs, target):
    return {
        "Work": work,
        "Groundswell, s": f"{ours:.3g}",
        "Peer": peer_name,
        "Peer, s": f"{theirs:.3g}",
        "Ratio": f"{theirs / ours:.1f}x",
        "Target": f"{target:g}x" + ", missed" * (theirs / ours < target) if target else "",
    }


def markdown(rows):
    lines = [
        list(rows[0]),
        ["---"] * len(rows[0]),
        *([str(value).replace("|", "\\|") for value in row.values()] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def publish(page, name, rows):
    """Print the table, and put it between its markers in the docs."""
    path = ROOT / "docs" / page
    print(markdown(rows), flush=True)
    marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    path.write_text(marked.sub(lambda found: f"{found[1]}{markdown(rows)}\n{found[2]}", path.read_text()))
