"""Kill a command or its server part-way, and check what is left: `python tests/support/faults.py TIMES [SEED]`."""

import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import groundswell

from samples import add_dataset, pairs, village


def start_command(workspace, verb, files):
    """Start the command line, with its progress messages on a pipe."""
    line = [sys.executable, "-m", "groundswell", verb, *files, "--workspace", workspace]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def kill_server(workspace):
    """Kill the Java processes that have a workspace's folder on their command line."""
    folder = str(Path(workspace).resolve())
    for process in psutil.process_iter(["cmdline", "name"]):
        if process.info["name"] == "java" and folder in " ".join(process.info["cmdline"] or ()):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def run_and_kill(workspace, verb, files, victim, cue, delay):
    """Run a command and kill it or its server. Return False if it ended before the kill was due."""
    with start_command(workspace, verb, files) as process:
        assert any(cue in line for line in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
            return False
        if victim == "command":
            process.kill()
        elif victim == "server":
            kill_server(workspace)
        assert "Traceback" not in process.stderr.read()
    return True


def kill_and_recover(workspace, verb, files, victim, cue, delay):
    """Kill a command part-way, and assert that nothing is lost and that running again gives the right results.

    Args:
        workspace: The workspace's folder.
        verb: The command, `load` or `analyze`.
        files: The files that it loads.
        victim: What to kill: `command` or `server`.
        cue: Part of the progress message from which `delay` counts.
        delay: The seconds to wait before the kill.

    Returns:
        How far it had got: `not begun`, `unfinished` or `whole`. None if it ended before the kill was due.
    """
    with groundswell.open(workspace) as opened:
        before = opened.session.store.read_dataset()
    undisturbed = groundswell.open(no_db=True)
    add_dataset(undisturbed, before)
    expected_users = undisturbed.analyze(files).users
    expected_dataset = undisturbed.session.store.read_dataset()

    if not run_and_kill(workspace, verb, files, victim, cue, delay):
        return None

    with groundswell.open(workspace) as opened:
        store = opened.session.store
        after_kill = store.read_dataset()
        assert set(before.tweets["id"]) <= set(after_kill.tweets["id"])
        assert pairs(before.posts) <= pairs(after_kill.posts)
        loads_finished = all(load.finished for load in store.read_loads())
        is_unfinished = not loads_finished or bool(opened.session.notes.list_journals())
        assert is_unfinished or after_kill in (before, expected_dataset)

        opened.export(files, out=Path(workspace, "out"))
        assert store.read_dataset() == expected_dataset
        stored = opened.query(
            "MATCH (u:User) RETURN u.pagerank AS pagerank, COUNT { (u)-[:MEMBER_OF]->() } AS memberships ORDER BY u.id"
        )
        assert stored["pagerank"].tolist() == expected_users["pagerank"].tolist()
        assert set(stored["memberships"]) == {1}
    if is_unfinished:
        return "unfinished"
    if verb == "load" and after_kill == before:
        return "not begun"
    return "whole"


@dataclass
class Job:
    """A command to interrupt. `max_seconds` is the most that it can last from its cue."""

    name: str
    verb: str
    files: list[str]
    cue: str
    max_seconds: float


def prepare_workspace(job, running):
    """Return a workspace's folder: a new one for a first load, or else the running one, holding only the village."""
    if job.name == "first load":
        shutil.rmtree("blank", ignore_errors=True)
        return "blank"
    running.query("MATCH (n) DETACH DELETE n", write=True)
    running.load(village())
    return "started"


def kill_at_random(job, victim, running, generator):
    """Kill a job at a random moment, and return how far it had got. If it ends first, try again, sooner."""
    while True:
        delay = generator.uniform(0, job.max_seconds)
        workspace = prepare_workspace(job, running)
        progress = kill_and_recover(workspace, job.verb, job.files, victim, job.cue, delay)
        if progress:
            return progress
        job.max_seconds = delay


def main(trials, seed=0):
    """Kill each kind of job and victim in turn, and print a running count of how far the jobs had got."""
    jobs = [
        Job("first load", "load", ["large"], cue="Importing", max_seconds=30.0),
        Job("later load", "load", ["small"], cue="Writing to", max_seconds=6.0),
        Job("analysis", "analyze", ["small"], cue="Storing", max_seconds=4.0),
    ]
    cases = [(job, victim) for victim in ("command", "server") for job in jobs]
    generator = random.Random(seed)
    counts = Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        groundswell.open().demo(raw="v2", tweets=22_000, out="large")
        groundswell.open().demo(raw="v2", tweets=3000, out="small")
        with groundswell.open("started") as running:
            for trial in range(trials):
                job, victim = cases[trial % len(cases)]
                progress = kill_at_random(job, victim, running, generator)
                counts[job.name, victim, progress] += 1
                print(trial + 1, dict(counts), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]))
