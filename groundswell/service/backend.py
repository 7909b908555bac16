"""The service's one way to the graph. Work that reads or writes it whole runs on one thread, a piece at a time."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl

from groundswell.analyses.declaration import Analysis, Tables
from groundswell.api import Groundswell
from groundswell.api.analysing import make_whole_report, view_network
from groundswell.api.freshness import list_notices, read_data_version
from groundswell.api.job import Job, run_job
from groundswell.api.load_command import load
from groundswell.api.request import Request
from groundswell.graph.errors import GroundswellError
from groundswell.graph.neo.search import ensure_text_index
from groundswell.graph.progress import log
from groundswell.graph.schema import GraphTable
from groundswell.loaders.sources import Source
from groundswell.service.stored import Snapshot, build_view, read_table, take_snapshot
from groundswell.service.view import View

_WATCH_SECONDS = 1.0
# While the database keeps changing, building views takes at most about this share of the time.
_BUILDING_SHARE = 0.2


class Backend:
    """Holds the `view` of the stored results, and keeps it up with the database.

    Args:
        opened: The workspace.
        pseudonymise: Whether all that is served is pseudonymised.
    """

    def __init__(self, opened: Groundswell, *, pseudonymise: bool) -> None:
        self.session = opened.session
        self.pseudonymise = pseudonymise
        self._worker = ThreadPoolExecutor(1)
        self._closing = threading.Event()
        self._report = ""
        self._report_version = ""
        if not pseudonymise:
            # A request may not take the time, or have the right, to build it.
            ensure_text_index(self.session.database.connect())
        self._snapshot = self._on_worker(lambda: self._in_job(partial(take_snapshot, earlier=None)))
        self.view = build_view(self._snapshot)
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        """Stop watching, and drop the work that is waiting."""
        self._closing.set()
        self._worker.shutdown(cancel_futures=True)

    def get_report(self) -> str:
        """Return the report, which is made again only if the database has changed."""
        return self._on_worker(self._make_report)

    def read_table(self, analysis: Analysis, table: GraphTable) -> pl.DataFrame:
        """Read one of an analysis's stored tables."""
        return self._on_worker(lambda: self._in_job(lambda job: read_table(job, analysis, table)))

    def add_posts(self, content: bytes) -> dict[str, Any]:
        """Load posts in any format, and return the load's counts."""
        return self._on_worker(lambda: self._load(content))

    def _on_worker[Done](self, work: Callable[[], Done]) -> Done:
        return self._worker.submit(work).result()

    def _in_job[Done](self, work: Callable[[Job], Done]) -> Done:
        returned = []

        def keep(job: Job) -> Tables:
            returned.append(work(job))
            return {}

        run_job(self.session, Request((), {"pseudonymise": self.pseudonymise}), keep)
        return returned[0]

    def _read_version(self) -> str:
        return self.session.database.connect().version()

    def _take_new_snapshot(self) -> Snapshot | None:
        """Follow what any command has stored. Reaching for the database also starts it again if it has died."""
        if self._read_version() == self._snapshot.version:
            return None
        self._snapshot = self._in_job(partial(take_snapshot, earlier=self._snapshot))
        return self._snapshot

    def _show(self, view: View) -> None:
        # Posts may have come while it was built.
        self._update_notices(view)
        self.view = view

    def _update_notices(self, view: View) -> None:
        if view.results and self._read_version() != view.version:
            records = self.session.store.read_records()
            view.notices |= list_notices(records, read_data_version(self.session))

    def _watch(self) -> None:
        building_seconds = 0.0
        while not self._closing.wait(max(_WATCH_SECONDS, building_seconds / _BUILDING_SHARE)):
            try:
                # The worker refuses work once the service is closing.
                with suppress(RuntimeError):
                    snapshot = self._on_worker(self._take_new_snapshot)
                    started = time.monotonic()
                    if snapshot:
                        self._on_worker(partial(self._show, build_view(snapshot)))
                    building_seconds = time.monotonic() - started
            except GroundswellError as error:
                log.warning("%s", error)

    def _make_report(self) -> str:
        version = self._read_version()
        if self._report_version != version:
            self._report = self._in_job(lambda job: make_whole_report(job, view_network(job)))
            self._report_version = version
        return self._report

    def _load(self, content: bytes) -> dict[str, Any]:
        request = Request((Source.from_bytes("POST /posts", content),), {"kind": "tweets"})
        summary = load(self.session, request).summary["load"]
        # The view follows within seconds, but the very next answer must not pass for current.
        self._update_notices(self.view)
        return {name: summary[name] for name in ("records", "skipped", "nodes", "edges")}
