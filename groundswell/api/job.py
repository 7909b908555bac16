"""One verb's work on one state of the data: load, take the window, analyse, store, write."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

from groundswell.analytics.activity import Activity
from groundswell.analytics.parallel import use_scheduler
from groundswell.analytics.result import Result
from groundswell.analytics.settings import NetworkSettings, TextSettings, Window, format_duration
from groundswell.api import loading
from groundswell.api.options import Cluster, Output, require_tables
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.exports.catalogue import tidy
from groundswell.exports.json_text import to_json
from groundswell.exports.pseudonyms import Pseudonyms
from groundswell.graph import features
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.options import Options
from groundswell.graph.progress import collect_timings, log, stage
from groundswell.graph.records import Analysis
from groundswell.graph.schema import Layer
from groundswell.graph.store import Store
from groundswell.loaders.options import LoadOptions

if TYPE_CHECKING:
    from groundswell.analytics.text.lexicon import Lexicon

Made = TypeVar("Made")


class Job:
    def __init__(self, session: Session, request: Request, seconds: dict[str, float]) -> None:
        self.session, self.request = session, request
        self.window, self.network_settings, self.output = request[Window], request[NetworkSettings], request[Output]
        self.summary: dict[str, Any] = {}
        self.results: dict[Layer, Result] = {}
        self.may_be_empty = False
        self._seconds = seconds
        self._made: dict[Any, Any] = {}

    @property
    def store(self) -> Store:
        return self.session.store

    def adopt_stored_settings(self) -> None:
        """With no option of its own, an export or report shows the analysis that was last asked for."""
        stored = self.store.analysis(features.NETWORK)
        if stored and not self.request.sets(Window, NetworkSettings):
            earlier = Request((), {name: value for name, value in stored.settings.items() if value is not None})
            self.window, self.network_settings = earlier[Window], earlier[NetworkSettings]
            if self.window.since or self.window.as_of:
                log.info(
                    "Keeping the stored analysis's window, from %s to %s",
                    self.window.since or "the start",
                    self.window.as_of or "the end",
                )

    @property
    def has_read(self) -> bool:
        return "activity" in vars(self)

    @cached_property
    def activity(self) -> Activity:
        dataset = self.store.dataset()
        if not dataset.rows and not self.may_be_empty:
            raise NotEnoughDataError("Nothing is loaded yet. Name some files, or run `groundswell load FILES` first.")
        return Activity(dataset.window(self.window.since, self.window.as_of))

    @cached_property
    def activity_with_counts(self) -> Activity:
        """The same window with the counts read at collection time, which some models have as outcomes."""
        usual = self.activity
        return (
            Activity(self.store.dataset().window(self.window.since, self.window.as_of, collected=True))
            if self.window.as_of
            else usual
        )

    @cached_property
    def lexicon(self) -> "Lexicon":
        from groundswell.analytics.text.lexicon import Lexicon
        from groundswell.loaders.word_lists import read_dic

        dic = self.request[TextSettings].dic
        return Lexicon(read_dic(dic, self.request[LoadOptions]) if dic else None)

    def once(self, key: Any, make: Callable[[], Made]) -> Made:
        """Work that several predictions build on."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def analyze(self, *, always_store: bool = False) -> Result:
        """The network analysis. Computing it again is quicker than reading it back, and gives the same values."""
        from groundswell.analytics.network.analysis import analyze

        if features.NETWORK not in self.results:
            activity, earlier = self.activity, self.store.derived(features.NETWORK, features.MEMBER_OF)
            with stage("analyze", f"Analysing {activity.user_count:,} users"):
                result = analyze(activity, self.window, self.network_settings, earlier)
            current = self._current(features.NETWORK)
            if always_store or current is None or current.settings != plain(self.window, self.network_settings):
                self.save(features.NETWORK, result, self.network_settings)
            self.results[features.NETWORK], self.summary["analysis"] = result, result.details
        return self.results[features.NETWORK]

    def predict(self, layer: Layer, message: str, compute: Callable[[], Result]) -> Result:
        _ = self.activity  # reading the graph is a stage of its own
        # On one thread, linear algebra sums in one order, and doesn't crawl when the database has a core.
        with stage(layer.name, message), threadpool_limits(1, "blas"):
            result = compute()
        result = Result(result.tables, json.loads(to_json(result.details)))  # as they will read back
        self.save(layer, result)
        self.results[layer], self.summary[layer.name] = result, result.details
        return result

    def save(self, layer: Layer, result: Result, *settings: Options) -> None:
        self.store.save(
            layer,
            result.tables,
            Analysis(self.store.dataset().fingerprint, plain(self.window, *settings), result.details),
        )

    def stored(self, layer: Layer) -> Result | None:
        """This job's result for a layer, else the stored one if it is of this data and window."""
        if layer not in self.results and (analysis := self._current(layer)):
            self.results[layer] = Result(
                {table.table: self.store.derived(layer, table) for table in layer.schemas}, analysis.details
            )
        return self.results.get(layer)

    def _current(self, layer: Layer) -> Analysis | None:
        analysis, window = self.store.analysis(layer), plain(self.window)
        if analysis and analysis.finished and analysis.fingerprint == self.store.dataset().fingerprint:
            return analysis if all(analysis.settings[name] == window[name] for name in ("since", "as_of")) else None
        return None

    @cached_property
    def pseudonyms(self) -> Pseudonyms | None:
        if not self.output.pseudonymise:
            return None
        users = self.store.dataset().users
        return Pseudonyms(
            self.session.workspace.secret("pseudonym-key"), pl.concat([users["handle"], users["handles"].explode()])
        )

    def presentable(self, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
        """The tables as they may leave the program."""
        tables = {name: tidy(name, frame) for name, frame in tables.items()}
        return (
            {name: self.pseudonyms.table(name, frame) for name, frame in tables.items()} if self.pseudonyms else tables
        )

    def discreet(self, details: dict[str, Any]) -> dict[str, Any]:
        return self.pseudonyms.details(details) if self.pseudonyms else details

    def wrote(self, folder: Path, names: list[str]) -> None:
        self.summary["out"] = str(folder)
        self.summary["written"] = sorted({*self.summary.get("written", ()), *names})

    def take_stock(self) -> None:
        """Add to the summary what the results rest on."""
        if self.has_read:
            dataset, loads = self.activity.dataset, self.store.loads()
            self.summary["counts"] = {name: count for name, count in dataset.counts().items() if count} | {
                "tweets": dataset.own_tweets.height
            }
            self.summary["window"] = {name: plain(self.window)[name] for name in ("since", "as_of")}
            self.summary["includes"] = [load.file for load in loads]
            self.summary["unfinished_loads"] = [load.file for load in loads if not load.finished]

    def outcome(self, tables: dict[str, pl.DataFrame] | None = None) -> Outcome:
        return Outcome(self.summary | {"seconds": self._seconds}, tables)


@contextmanager
def job(
    session: Session,
    request: Request,
    *,
    tables_only: bool = False,
    needs_data: bool = True,
    may_be_empty: bool = False,
) -> Iterator[Job]:
    if tables_only:
        require_tables(request[Output])
    if not needs_data:
        with collect_timings() as seconds:
            yield Job(session, request, seconds)
        return
    if session.no_db and not may_be_empty and not request.files and not session.store.loads():
        raise UsageError("--no-db works on the files that you name, and there are none.")
    session.finish_forgetting()
    with collect_timings() as seconds, use_scheduler(request[Cluster].scheduler), session.store.job():
        work = Job(session, request, seconds)
        work.may_be_empty = may_be_empty
        if request.files:
            work.summary["load"] = loading.load(session, request.files, request[LoadOptions])
        elif not session.no_db and not session.database.is_uninitialised():
            session.database.launch()
        for load in session.store.loads():
            if not load.finished:
                log.warning("The load of %s is unfinished. Load it again to complete it.", load.file)
        yield work
        work.take_stock()


def plain(*options: Options) -> dict[str, Any]:
    """Options as JSON values that the same options accept."""
    values = {name: value for each in options for name, value in vars(each).items()}
    values |= {name: format_duration(value) for name, value in values.items() if isinstance(value, timedelta)}
    return json.loads(
        to_json(values | {name: "data frame" for name, value in values.items() if hasattr(value, "columns")})
    )
