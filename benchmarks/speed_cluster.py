"""Runs a large campaign on Dask workers with capped memory, kills one of them, and compares with a local run."""

import os
from pathlib import Path

import polars as pl
import psutil
from distributed import LocalCluster, SchedulerPlugin
from polars.testing import assert_frame_equal

from harness import GROUNDSWELL, Profile, Row, clear_folder, ensure_campaign, profile_command, read_peak_bytes

WORKERS = 2
WORKER_MEMORY = "3GB"
# The worker that is given this task is killed.
FATAL_TASK = 12


class KillOnce(SchedulerPlugin):
    """Kills one worker as it is given a task, and notes how much memory it had taken."""

    def __init__(self, cluster: LocalCluster, process_ids: dict[str, int]) -> None:
        self.scheduler = cluster.scheduler
        self.process_ids = process_ids
        self.handed_out: list[str] = []
        self.peak_bytes = 0

    def transition(self, key: str, _start: str, finish: str, *_: object, **__: object) -> None:
        if finish == "processing":
            self.handed_out.append(key)
            if len(self.handed_out) == FATAL_TASK:
                victim = self.process_ids[self.scheduler.tasks[key].processing_on.address]
                self.peak_bytes = read_peak_bytes(victim)
                psutil.Process(victim).kill()


def _run(scratch: Path, file: Path, name: str, *options: object) -> Profile:
    places = ("--workspace", clear_folder(scratch, "cluster"), "--out", clear_folder(scratch, name))
    return profile_command(GROUNDSWELL, "run", file, "--no-predict", *places, *options)


def _check_equal(first: Path, second: Path) -> None:
    for path in first.glob("*.parquet"):
        for column in pl.read_parquet_schema(path):
            tables = (pl.read_parquet(folder / path.name, columns=[column]) for folder in (first, second))
            assert_frame_equal(*tables, check_exact=True)


def measure(scratch: Path, tweets: int) -> list[Row]:
    """Time `run --no-predict` with and without a cluster on this machine.

    Args:
        scratch: A folder for the campaign, the workspace and the outputs.
        tweets: The campaign's size.
    """
    file = ensure_campaign(scratch, tweets, "v1") / "tweets.jsonl"
    local = _run(scratch, file, "local-out")
    cluster = LocalCluster(
        host="127.0.0.1", n_workers=WORKERS, threads_per_worker=1, memory_limit=WORKER_MEMORY, dashboard_address=None
    )
    with cluster, cluster.get_client() as client:
        killer = KillOnce(cluster, client.run(os.getpid))
        cluster.scheduler.add_plugin(killer)
        divided = _run(scratch, file, "cluster-out", "--scheduler", cluster.scheduler_address)
        worker_bytes = max(killer.peak_bytes, *map(read_peak_bytes, client.run(os.getpid).values()))
    assert killer.handed_out.count(killer.handed_out[FATAL_TASK - 1]) > 1, "the killed worker's task was not redone"
    _check_equal(scratch / "local-out", scratch / "cluster-out")
    runs = [
        ("in one process", local, ""),
        (f"with {WORKERS} workers of {WORKER_MEMORY}, one of them killed", divided, f"{worker_bytes / 1e9:.2f}"),
    ]
    return [
        {
            "Run": f"{tweets:,} tweets {name}",
            "Whole, s": f"{profile.seconds:.0f}",
            "Command's memory, GB": f"{profile.peak_gigabytes:.2f}",
            "Largest worker's, GB": workers,
        }
        for name, profile, workers in runs
    ]
