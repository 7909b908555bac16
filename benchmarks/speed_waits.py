"""Response times of commands, queries, HTTP look-ups and draft scoring, with a large graph stored."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import groundswell

from harness import GROUNDSWELL, Row, clear_folder, ensure_campaign, run_program, start_service, time_command, timed

LOOK_UP_QUERIES = ("user_profile", "user_posts", "closest_ties", "people_to_connect", "ego_network")
OVERVIEW_QUERIES = (
    "overview",
    "influencers",
    "brokers",
    "communities",
    "top_hashtags",
    "activity",
    "top_tweets",
    "neighbours_leaving",
)
DRAFT = "Otters are back! #Wildlife"
SMALL_EXPORT_TWEETS = 200
TRAINING_TWEETS = 12_000
SCORED_POSTS = 20_000


def _time_commands_without_database(scratch: Path) -> dict[str, float]:
    campaign = ensure_campaign(scratch, SMALL_EXPORT_TWEETS, "v2")

    def time_export() -> float:
        return time_command("export", campaign, "--no-db", "--out", clear_folder(scratch, "tiny"))

    return {
        "`--help`": time_command("--help", repeats=5),
        f"`export --no-db` of {SMALL_EXPORT_TWEETS} tweets": min(time_export() for _ in range(2)),
    }


def _time_slowest_query(
    opened: groundswell.Groundswell, kind: str, names: tuple[str, ...], parameters: dict[str, Any]
) -> dict[str, float]:
    seconds = {name: timed(partial(opened.query, name, parameters), repeats=3).seconds for name in names}
    slowest = max(seconds, key=seconds.get)
    return {f"the slowest {kind} query (`{slowest}`), warm": seconds[slowest]}


def _time_http_look_ups(workspace: Path, user_ids: list[str]) -> dict[str, float]:
    """Look up each user once, asking in turn for features and for closest ties."""
    latencies = []
    with start_service(workspace) as client:
        for number, user_id in enumerate(user_ids):
            path = f"/users/{user_id}/ties" if number % 2 else f"/users/{user_id}"
            started = time.perf_counter()
            json.loads(client.request(path))
            latencies.append(time.perf_counter() - started)
    warm_latencies = latencies[1:]
    return {
        "1,000 HTTP look-ups, one client": np.mean(warm_latencies) * 1000,
        "an HTTP look-up, 99th percentile": np.quantile(warm_latencies, 0.99),
    }


def _time_stored_graph(workspace: Path) -> dict[str, float]:
    query_command = ("query", "overview", "--workspace", workspace)
    seconds = {"a `query`, server stopped": time_command(*query_command)}
    with groundswell.open(workspace) as opened:
        opened.db.start()
        try:
            seconds["a `query`, server running"] = time_command(*query_command, repeats=5)
            user_ids = opened.query("MATCH (u:User) WHERE u.posts > 5 RETURN u.id AS id LIMIT 3000")["id"].tolist()
            seconds |= _time_slowest_query(opened, "look-up", LOOK_UP_QUERIES, {"user": user_ids[0]})
            seconds |= _time_slowest_query(opened, "overview", OVERVIEW_QUERIES, {})
            seconds |= _time_http_look_ups(workspace, user_ids)
        finally:
            opened.db.stop()
    return seconds


def _time_scoring(scratch: Path) -> dict[str, float]:
    opened = groundswell.open(scratch / "drafts", no_db=True)
    opened.engagement.train(ensure_campaign(scratch, TRAINING_TWEETS, "v2"))
    tweets = opened.analyze().polars["tweets"].select("text", "created_at", user_id="author")
    posts = tweets.sample(SCORED_POSTS, with_replacement=True, seed=0).with_row_index("id", 1)
    score = opened.engagement.score
    return {
        "one draft scored, warm": timed(lambda: score(text=DRAFT, no_advice=True), repeats=30).seconds,
        "one draft scored, with advice": timed(lambda: score(text=DRAFT), repeats=30).seconds,
        f"{SCORED_POSTS:,} posts read and scored": timed(lambda: score(posts=posts), repeats=2).seconds,
    }


def measure(scratch: Path, tweets: int) -> list[Row]:
    """Time what a person waits for.

    Args:
        scratch: A folder for campaigns and workspaces. The workspace of the `run` benchmark is used if it is there.
        tweets: The size of the stored campaign.
    """
    workspace = scratch / f"run-{tweets}"
    if not workspace.exists():
        file = ensure_campaign(scratch, tweets, "v1") / "tweets.jsonl"
        run_program(*GROUNDSWELL, "analyze", file, "--workspace", workspace)
    waits = _time_commands_without_database(scratch) | _time_stored_graph(workspace) | _time_scoring(scratch)
    return [{f"With {tweets:,} tweets stored": name, "Seconds": f"{seconds:.3g}"} for name, seconds in waits.items()]
