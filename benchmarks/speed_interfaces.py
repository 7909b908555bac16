"""Every feature through the command, Python and HTTP, on a small and a large campaign with a seed used nowhere else."""

import json
import subprocess
import sys
import time
from http.client import HTTPConnection
from operator import attrgetter
from pathlib import Path

import numpy as np

import groundswell

from harness import campaign, command, timed

SEED = 4242
VERBS = (
    "analyze",
    "export",
    "report",
    "churn",
    "engagement.train",
    "engagement.explain",
    "petitions.score",
    "petitions.recommend",
    "events.detect",
    "events.align",
    "events.sentiment",
    "events.engagement",
)


def measure(scratch, tweets):
    rows = {verb: {"Feature": f"`{verb.replace('.', ' ')}`"} for verb in VERBS}
    small, opened = campaign(scratch, 3000, "v2", SEED), groundswell.open(Path(scratch, "features"), no_db=True)
    for verb in VERBS:
        line = [
            *verb.split("."),
            small,
            "--no-db",
            "--out",
            Path(scratch, "features-out"),
            "--workspace",
            Path(scratch, "features"),
        ]
        rows[verb]["Command, 3,000 tweets, s"] = f"{timed(lambda line=line: command(*line))[0]:.1f}"
    opened.load(campaign(scratch, tweets, "v2", SEED))
    for verb in VERBS:
        seconds = timed(lambda verb=verb: attrgetter(verb)(opened)(out=Path(scratch, "features-out")))[0]
        rows[verb][f"Python, {tweets:,} tweets loaded, s"] = f"{seconds:.1f}"
    return list(rows.values())


def measure_waits(scratch, tweets):
    """What a person waits for. It uses the workspace that the `run` benchmark leaves, or makes it."""
    workspace, tiny = Path(scratch, f"run-{tweets}"), campaign(scratch, 200, "v2")
    here = ("--workspace", workspace)
    if not workspace.exists():
        command("analyze", campaign(scratch, tweets, "v1") / "tweets.jsonl", *here)
    waits = {
        "`--help`": (timed(lambda: command("--help"), 5)[0], 0.3),
        "`export --no-db` of 200 tweets": (
            timed(lambda: command("export", tiny, "--no-db", "--out", Path(scratch, "tiny")), 2)[0],
            3,
        ),
        "a `query`, server stopped": (timed(lambda: command("query", "overview", *here))[0], 5),
    }
    with groundswell.open(workspace) as opened:
        opened.db.start()
        waits["a `query`, server running"] = (timed(lambda: command("query", "overview", *here), 5)[0], 0.5)
        ids = opened.query("MATCH (u:User) WHERE u.posts > 5 RETURN u.id AS id LIMIT 3000")["id"].tolist()
        lookups = {
            name: {"user": ids[0]}
            for name in ("user_profile", "user_posts", "closest_ties", "people_to_connect", "ego_network")
        }
        overviews = {
            name: {}
            for name in (
                "overview",
                "influencers",
                "brokers",
                "communities",
                "top_hashtags",
                "activity",
                "top_tweets",
                "neighbours_leaving",
            )
        }
        for kind, queries, target in (("look-up", lookups, 0.2), ("overview", overviews, 2)):
            seconds, name = max(
                (timed(lambda name=name, given=given: opened.query(name, given), 3)[0], name)
                for name, given in queries.items()
            )
            waits[f"the slowest {kind} query (`{name}`), warm"] = (seconds, target)
        latencies = _look_ups(workspace, ids)
        opened.db.stop()
    waits |= {
        "1,000 HTTP look-ups, one client": (latencies.mean() * 1000, 2),
        "an HTTP look-up, 99th percentile": (np.quantile(latencies, 0.99), 0.05),
    }
    drafts = groundswell.open(Path(scratch, "drafts"), no_db=True)
    drafts.engagement.train(campaign(scratch, 12_000, "v2"))
    batch = (
        drafts.analyze()
        .polars["tweets"]
        .select("text", "created_at", user_id="author")
        .sample(20_000, with_replacement=True, seed=0)
        .with_row_index("id", 1)
    )
    waits["one draft scored, warm"] = (
        timed(lambda: drafts.engagement.score(text="Otters are back! #Wildlife", no_advice=True), 30)[0],
        0.01,
    )
    waits["one draft scored, with advice"] = (
        timed(lambda: drafts.engagement.score(text="Otters are back! #Wildlife"), 30)[0],
        0.01,
    )
    waits["20,000 posts read and scored"] = (timed(lambda: drafts.engagement.score(posts=batch), 2)[0], 1)
    return [
        {
            f"With {tweets:,} tweets stored": name,
            "Seconds": f"{seconds:.3g}",
            "Target": f"{target:g}" + ", missed" * bool(seconds > target),
        }
        for name, (seconds, target) in waits.items()
    ]


def _look_ups(workspace, ids):
    line = [sys.executable, "-m", "groundswell", "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        _, url, token = (process.stdout.readline().partition(": ")[2].strip() for _ in range(3))
        client, latencies = HTTPConnection(url.removeprefix("http://")), []
        for number, user in enumerate(ids):
            started = time.perf_counter()
            client.request(
                "GET", f"/users/{user}" + "/ties" * (number % 2), headers={"Authorization": f"Bearer {token}"}
            )
            assert "detail" not in json.load(client.getresponse())
            latencies.append(time.perf_counter() - started)
        process.terminate()
    return np.array(latencies[1:])
