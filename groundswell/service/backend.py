"""The service's one way to the graph. Work that reads or writes it whole runs on one thread, a piece at a time."""

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from groundswell.api import Groundswell
from groundswell.api.job import job
from groundswell.api.publishing import report_page
from groundswell.api.request import Request
from groundswell.graph.errors import GroundswellError
from groundswell.graph.neo.search import ensure_text_index
from groundswell.graph.progress import log
from groundswell.service.stored import last_stored
from groundswell.service.view import View

Done = TypeVar("Done")
_WATCH_SECONDS = 1.0


class Backend:
    def __init__(self, opened: Groundswell, *, pseudonymise: bool) -> None:
        self.opened, self.pseudonymise = opened, pseudonymise
        self._request = Request((), {"pseudonymise": pseudonymise})
        self._worker, self._closing = ThreadPoolExecutor(1), threading.Event()
        self._report = ("", "")
        if not pseudonymise:  # a request may not take the time, or the right, to build it
            ensure_text_index(opened.session.database.connect())
        self.view = self.in_turn(self._read)
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        self._worker.shutdown(cancel_futures=True)

    def in_turn(self, work: Callable[[], Done]) -> Done:
        return self._worker.submit(work).result()

    def _version(self) -> str:
        return self.opened.session.database.connect().version()

    def _read(self) -> View:
        version = self._version()
        with job(self.opened.session, self._request, may_be_empty=True) as work:
            return View(last_stored(work), version)

    def refresh(self) -> None:
        """Follow what any command has stored. Reaching for the database also starts it again if it has died."""
        if self._version() != self.view.version:
            self.view = self._read()

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            try:
                with suppress(RuntimeError):  # closing
                    self.in_turn(self.refresh)
            except GroundswellError as error:
                log.warning("%s", error)

    def report(self) -> str:
        if self._report[0] != self._version():
            with job(self.opened.session, self._request) as work:
                work.adopt_stored_settings()
                page = report_page(work)
            self._report = (self._version(), page)
        return self._report[1]

    def add(self, content: bytes) -> dict[str, Any]:
        with tempfile.TemporaryDirectory(dir=self.opened.session.workspace.folder("incoming")) as folder:
            path = Path(folder, "posts")
            path.write_bytes(content)
            summary = self.opened.load(path, kind="tweets").summary["load"]
        return {name: summary[name] for name in ("records", "skipped", "nodes", "edges")}
