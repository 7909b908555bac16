"""What a person waits for, with a large graph stored."""

import json
import time
from pathlib import Path

import numpy as np

import groundswell

from harness import campaign, command, fresh, serving, timed


def measure(scratch, tweets):
    """It uses the workspace that the `run` benchmark leaves, or makes it."""
    workspace, tiny = Path(scratch, f"run-{tweets}"), campaign(scratch, 200, "v2")
    here = ("--workspace", workspace)
    if not workspace.exists():
        command("analyze", campaign(scratch, tweets, "v1") / "tweets.jsonl", *here)
    waits = {
        "`--help`": (timed(lambda: command("--help"), 5)[0], 0.3),
        "`export --no-db` of 200 tweets": (
            timed(lambda: command("export", tiny, "--no-db", "--out", fresh(scratch, "tiny")), 2)[0],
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
    latencies = []
    with serving(workspace) as ask:
        for number, user in enumerate(ids):
            started = time.perf_counter()
            json.loads(ask(f"/users/{user}" + "/ties" * (number % 2)))
            latencies.append(time.perf_counter() - started)
    return np.array(latencies[1:])
