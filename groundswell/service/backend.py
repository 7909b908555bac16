"""The service's one way to the graph. Work that reads or writes it whole runs on one thread, a piece at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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
from groundswell.service.stored import read_table, read_view

_WATCH_SECONDS = 1.0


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
        self.view = self._on_worker(lambda: self._in_job(read_view))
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

    def _refresh(self) -> None:
        """Follow what any command has stored. Reaching for the database also starts it again if it has died."""
        if self._read_version() != self.view.version:
            self.view = self._in_job(read_view)

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            try:
                # The worker refuses work once the service is closing.
                with suppress(RuntimeError):
                    self._on_worker(self._refresh)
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
        if records := self.session.store.read_records():
            self.view.notices = list_notices(records, read_data_version(self.session))
        return {name: summary[name] for name in ("records", "skipped", "nodes", "edges")}
