"""Kill a command or its server part-way, and check what is left.

`python tests/support/faults.py TIMES [SEED] [PYTHON]`, where PYTHON has version 0.1 installed, for the migration.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import groundswell

from dumps import dump_graph, fetch
from samples import village

# A user's own additions, which every job must leave.
ADDITIONS = "MATCH (u:User {id: '1'}) SET u.contact = '555', u.followers = 7 CREATE (u)-[:LEADS]->(:Team {name: 'a'})"
# Any of these may be the first command after a kill.
NEXT_COMMANDS = [
    lambda opened: opened.query("RETURN 1"),
    lambda opened: opened.loads(),
    lambda opened: opened.results(),
    lambda opened: opened.session.store.read_dataset(),
]


@dataclass
class Job:
    """A command to interrupt.

    Attributes:
        arguments: Its arguments.
        cue: Part of the progress message from which the delay of a kill counts.
        max_seconds: The most that it can last from its cue.
        prepare: Sets up the state before it, and returns the workspace's folder.
    """

    arguments: list
    cue: str
    max_seconds: float
    prepare: Callable[[], Path]
    # The states before and after it, once they are known.
    before: object = None
    after: object = None


def start_command(workspace, arguments):
    """Start the command line, with its progress messages on a pipe."""
    line = [sys.executable, "-m", "groundswell", *arguments, "--workspace", workspace]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def run_command(workspace, arguments):
    """Run the command line to its end."""
    with start_command(workspace, arguments) as process:
        messages = process.stderr.read()
    assert process.returncode == 0, messages


def kill_server(workspace):
    """Kill the Java processes that have a workspace's folder on their command line."""
    folder = str(Path(workspace).resolve())
    for process in psutil.process_iter(["cmdline", "name"]):
        if process.info["name"] == "java" and folder in " ".join(process.info["cmdline"] or ()):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def run_and_kill(workspace, job, victim, delay):
    """Run a job and kill its `command` or its `server`. Return False if it ended before the kill was due."""
    with start_command(workspace, job.arguments) as process:
        assert any(job.cue in line for line in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
            return False
        if victim == "command":
            process.kill()
        else:
            kill_server(workspace)
        assert "Traceback" not in process.stderr.read()
    return True


def read_state(workspace, first_command=NEXT_COMMANDS[0]):
    """Return all that the graph holds, and the loaded files, as a user sees them after some command."""
    with groundswell.open(workspace) as opened:
        first_command(opened)
        return dump_graph(opened), sorted(fetch(opened, "MATCH (l:GroundswellLoad) RETURN l.file, l.records"))


def kill_and_check(job, victim, delay, next_command=NEXT_COMMANDS[0]):
    """Kill a job, and assert that the next command sees the state before or after it, and that it can be repeated.

    Returns:
        Which state that was, or None if the job ended before the kill was due.
    """
    if job.after is None:
        workspace = job.prepare()
        job.before = read_state(workspace)
        run_command(workspace, job.arguments)
        job.after = read_state(workspace)
        assert job.before != job.after
    workspace = job.prepare()
    if not run_and_kill(workspace, job, victim, delay):
        return None
    state = read_state(workspace, next_command)
    # Outside the assert, or pytest would print the whole database on failure.
    outcome = "before" if state == job.before else "after" if state == job.after else "neither"
    assert outcome != "neither"
    if outcome == "before":
        run_command(workspace, job.arguments)
        is_finished = read_state(workspace) == job.after
        assert is_finished
    return outcome


def prepare_village(opened, *more_files):
    """Leave only the village and some more files in a running workspace, analysed and added to. Return its folder."""
    opened.session.database.connect().write("MATCH (n) DETACH DELETE n")
    opened.analyze(village(), *more_files)
    opened.query(ADDITIONS, write=True)
    return opened.session.workspace.path


def list_jobs(running, python_of_0_1):
    """Return the jobs. Most are on a workspace whose server is running."""

    def prepare_blank():
        shutil.rmtree("blank", ignore_errors=True)
        return Path("blank")

    def prepare_replacement():
        shutil.copy("small/synthetic-campaign/tweets.jsonl", "live.jsonl")
        workspace = prepare_village(running, "live.jsonl")
        Path("live.jsonl").write_text("".join(Path("live.jsonl").read_text().splitlines(keepends=True)[::2]))
        return workspace

    def prepare_format_1():
        running.session.database.connect().write("MATCH (n) DETACH DELETE n")
        status = running.db.status(show_password=True)
        server = {"NEO4J_URI": status["uri"], "NEO4J_PASSWORD": status["password"]}
        line = [python_of_0_1, "-m", "groundswell", "analyze", *village(), "small", "--workspace", "old"]
        subprocess.run(line, env=os.environ | server, capture_output=True, check=True)
        running.query(ADDITIONS, write=True)
        return running.session.workspace.path

    jobs = {
        "later load": Job(["load", "small"], "Writing to", 6.0, lambda: prepare_village(running)),
        "unload": Job(["unload", "small", "--yes"], "Writing to", 6.0, lambda: prepare_village(running, "small")),
        "replace": Job(["load", "live.jsonl", "--replace"], "Writing to", 4.0, prepare_replacement),
        "first load": Job(["load", "large"], "Merging", 25.0, prepare_blank),
        "analysis": Job(["analyze", "--resolution", "3"], "Storing", 4.0, lambda: prepare_village(running, "small")),
    }
    if python_of_0_1:
        # A migration alone changes nothing that a user sees, so the job goes on to unload all that it migrated.
        jobs["migration"] = Job(["unload", "village", "small", "--yes"], "Bringing", 1.0, prepare_format_1)
    return jobs


def main(trials, seed=0, python_of_0_1=None):
    """Kill each kind of job and victim in turn, and print a running count of the states that were left."""
    generator = random.Random(int(seed))
    counts = Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        groundswell.open().demo(raw="v2", tweets=22_000, out="large")
        groundswell.open().demo(raw="v1", tweets=3000, out="small")
        with groundswell.open("started") as running:
            jobs = list_jobs(running, python_of_0_1)
            cases = [(name, victim) for victim in ("command", "server") for name in jobs]
            for trial in range(int(trials)):
                name, victim = cases[trial % len(cases)]
                job = jobs[name]
                outcome = None
                while outcome is None:
                    delay = generator.uniform(0, job.max_seconds)
                    outcome = kill_and_check(job, victim, delay, generator.choice(NEXT_COMMANDS))
                    job.max_seconds = job.max_seconds if outcome else delay
                counts[name, outcome] += 1
                print(trial + 1, victim, dict(counts), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
