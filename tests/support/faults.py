"""Kill a command or its server part-way, and check what is left: `python tests/support/faults.py TIMES [SEED]`."""

import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir, suppress
from pathlib import Path

import psutil

import groundswell

from samples import add_dataset, village


def started(workspace, verb, files):
    line = [sys.executable, "-m", "groundswell", verb, *files, "--workspace", workspace]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def kill_and_recover(workspace, verb, files, victim, cue, delay):
    """Kill `delay` seconds after the command says `cue`. Raises if anything is amiss.

    Returns how far it had got, or None if it had ended.
    """
    with groundswell.open(workspace) as opened:
        before = opened.session.store.read_dataset()
        expected = groundswell.open(no_db=True)
        add_dataset(expected, before)
        undisturbed = expected.analyze(files).users
    with started(workspace, verb, files) as process:
        assert any(cue in each for each in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
            return None
        if victim == "command":
            process.kill()
        for each in psutil.process_iter(["cmdline", "name"]) if victim == "server" else ():
            if each.info["name"] == "java" and str(Path(workspace).resolve()) in " ".join(each.info["cmdline"] or ()):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        assert "Traceback" not in process.stderr.read()
    with groundswell.open(workspace) as opened:
        left, loads = opened.session.store.read_dataset(), opened.session.store.read_loads()
        assert set(before.tweets["id"]) <= set(left.tweets["id"])
        assert set(before.posts.select("source", "target").rows()) <= set(left.posts.select("source", "target").rows())
        unfinished = not all(load.finished for load in loads) or bool(opened.session.notes.list_journals())
        assert unfinished or left in (before, expected.session.store.read_dataset())
        opened.export(files, out=Path(workspace, "out"))
        assert opened.session.store.read_dataset() == expected.session.store.read_dataset()
        stored = opened.query(
            "MATCH (u:User) RETURN u.pagerank AS pagerank, COUNT { (u)-[:MEMBER_OF]->() } AS memberships ORDER BY u.id"
        )
        assert (stored["pagerank"].tolist(), set(stored["memberships"])) == (undisturbed["pagerank"].tolist(), {1})
    return "unfinished" if unfinished else "not begun" if left == before and verb == "load" else "whole"


if __name__ == "__main__":
    chance, seen = random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 0), Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        for name, size in (("large", 22_000), ("small", 3000)):
            groundswell.open().demo(raw="v2", tweets=size, out=name)
        # Each job's command, files and cue.
        jobs = {
            "first load": ("load", ["large"], "Importing"),
            "later load": ("load", ["small"], "Writing to"),
            "analysis": ("analyze", ["small"], "Storing"),
        }
        with groundswell.open("started") as shared:

            def workspace_for(name):
                if name == "first load":
                    shutil.rmtree("blank", ignore_errors=True)
                    return "blank"
                shared.query("MATCH (n) DETACH DELETE n", write=True)
                shared.load(village())
                return "started"

            # The most that each can last from its cue, lowered whenever one ends before its kill.
            seconds = {"first load": 30.0, "later load": 6.0, "analysis": 4.0}
            for trial in range(int(sys.argv[1])):
                name, victim = list(jobs)[trial % 3], ("command", "server")[trial // 3 % 2]
                verb, files, cue = jobs[name]
                while True:
                    delay = chance.uniform(0, seconds[name])
                    if found := kill_and_recover(workspace_for(name), verb, files, victim, cue, delay):
                        break
                    seconds[name] = delay
                seen[name, victim, found] += 1
                print(trial + 1, dict(seen), flush=True)
