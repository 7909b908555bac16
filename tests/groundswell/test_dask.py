"""Work on a Dask cluster."""

import os

import psutil
import pytest
from polars.testing import assert_frame_equal

import groundswell

from campaigns import treat_as_large

pytestmark = pytest.mark.slow


def compute_tables(campaign, **options):
    opened = groundswell.open(no_db=True)
    tables = opened.export(campaign, every="45d", **options).polars
    return tables | opened.churn(horizon="28d", **options).polars | opened.engagement.train(**options).polars


def test_workers_give_equal_results_even_when_one_is_killed_in_the_middle_of_a_task(campaign, monkeypatch):
    from distributed import LocalCluster, SchedulerPlugin

    class KillOnce(SchedulerPlugin):
        """Kills the worker that is given the tenth task, and counts the tasks that had to be handed out again."""

        def __init__(self, scheduler, process_ids):
            self.scheduler = scheduler
            self.process_ids = process_ids
            self.handed_out = []

        def transition(self, key, start, finish, *_, **__):
            if finish == "processing":
                self.handed_out.append(key)
                if len(self.handed_out) == 10:
                    worker = self.scheduler.tasks[key].processing_on.address
                    psutil.Process(self.process_ids[worker]).kill()

    expected = compute_tables(campaign)
    treat_as_large(monkeypatch)
    cluster = LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, cluster.get_client() as client:
        killer = KillOnce(cluster.scheduler, client.run(os.getpid))
        cluster.scheduler.add_plugin(killer)
        on_workers = compute_tables(campaign, scheduler=cluster.scheduler_address)
    assert killer.handed_out.count(killer.handed_out[9]) > 1
    for name, table in expected.items():
        assert_frame_equal(on_workers[name], table, check_exact=True)
