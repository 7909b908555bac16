"""Edit the graph with Cypher while `run` works, and check that no edit is missed.

`python tests/support/races.py TIMES [SEED]`
"""

import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

import groundswell

from dumps import fetch, read_stored
from faults import run_command, start_command
from samples import write

# A user is deleted, which frees an internal id, and another is made.
EDIT = "MATCH (u:User {{id: '{deleted}'}}) DETACH DELETE u CREATE (:User {{id: '{made}', followers: 5}})"
WRONG_AUTHORS = "MATCH (a)-[:POSTS]->() WHERE NOT a:User RETURN a"


def edit_by_driver(workspace, cypher):
    """Make an edit as another program would, unknown to Groundswell. Return False if no server took it."""
    status = groundswell.open(workspace).db.status(show_password=True)
    if not status["running"]:
        return False
    try:
        auth = ("neo4j", status["password"])
        with neo4j.GraphDatabase.driver(status["uri"], auth=auth, max_transaction_retry_time=1) as driver:
            driver.execute_query(cypher)
    except DriverError, Neo4jError:
        return False
    return True


def race(workspace, files, deleted, made, delay):
    """Run the whole job on a workspace that nothing holds, edit its graph meanwhile, and check the next commands."""
    cypher = EDIT.format(deleted=deleted, made=made)
    with start_command(workspace, ["run", *files, "--no-predict"]) as process:
        assert any("Merging" in line for line in process.stderr)
        time.sleep(delay)
        way = "driver" if edit_by_driver(workspace, cypher) else "query --write"
        if way != "driver":
            run_command(workspace, ["query", cypher, "--write"])
        messages = process.stderr.read()
    assert process.returncode == 0, messages

    with groundswell.open(workspace) as opened:
        analysed = set(opened.export().users["id"])
        assert made in analysed
        assert deleted not in analysed
        opened.load(write("later.csv", f"id,user_id,text\nafter-{made},{deleted},back again\n"))
        assert fetch(opened, WRONG_AUTHORS) == []
        assert opened.session.store.read_dataset() == read_stored(opened)
    return way


def main(trials, seed=0):
    """Race with loads of further tweets, and print a running count of the ways in which the edits were made."""
    generator = random.Random(int(seed))
    counts = Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        groundswell.open().demo(raw="v1", tweets=6000, out=".")
        lines = Path("synthetic-campaign/tweets.jsonl").read_text().splitlines(keepends=True)
        idle = [f"idle-{trial}" for trial in range(int(trials))]
        with groundswell.open("workspace") as opened:
            edges = write("idle.csv", "source,target\n" + "".join(f"{name},hub\n" for name in idle))
            opened.analyze(write("first.jsonl", "".join(lines[:3000])), edges)
        for trial, deleted in enumerate(idle):
            more = write(f"{trial}.jsonl", "".join(lines[3000 + 50 * trial :][:50]))
            counts[race("workspace", [more], deleted, f"made-{trial}", generator.uniform(0, 9))] += 1
            print(trial + 1, dict(counts), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
