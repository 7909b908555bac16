"""The steps that every command on the data takes: lock, load, do its work, import, and sum up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from groundswell.analyses.declaration import Tables
from groundswell.analyses.inputs import WindowedData
from groundswell.analytics.settings import Window
from groundswell.api.loading import load_files
from groundswell.api.options import Cluster, Output
from groundswell.api.outcome import Outcome
from groundswell.api.presenting import Presenter
from groundswell.api.recovery import take_turn
from groundswell.api.request import Request
from groundswell.api.runner import Runner
from groundswell.api.session import Session
from groundswell.exports.folder import require_usable_folder
from groundswell.exports.json_text import to_json_values
from groundswell.graph.errors import GroundswellError, UsageError
from groundswell.graph.parallel import use_scheduler
from groundswell.graph.progress import collect_timings, log
from groundswell.graph.records import Load
from groundswell.graph.store import MemoryStore, Store
from groundswell.loaders.options import LoadOptions
from groundswell.report.cautions import list_cautions
from groundswell.synthetic import is_synthetic, is_synthetic_file


@dataclass
class Job:
    """What a command's work is given.

    Attributes:
        session: The workspace and the database.
        request: The files and options.
        store: The session's store, or the one in memory that holds a first large load until it is imported.
        summary: What the command will report. The work adds to it.
    """

    session: Session
    request: Request
    store: Store
    summary: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def presenter(self) -> Presenter:
        """What makes tables and summaries fit to leave the program."""
        if not self.request.get(Output).pseudonymise:
            return Presenter()
        return Presenter.with_pseudonyms(self.session.workspace, self.store.read_dataset())

    def make_runner(self, window: Window | None = None) -> Runner:
        """Return a runner for a window, by default that of the request. What it covers goes into the summary."""
        data = WindowedData(self.store.read_dataset(), window or self.request.get(Window))
        self.summary |= _describe_data(data, self.store)
        self.summary["cautions"] = list_cautions(data.activity, name_posts=not self.request.get(Output).pseudonymise)
        return Runner(self.store, data, self.request.given)


def run_job(session: Session, request: Request, work: Callable[[Job], Tables], *, needs_files: bool = True) -> Outcome:
    """Load the request's files, and do some work on the data while no other command can change it.

    Args:
        session: The workspace and the database.
        request: The files and options.
        work: Does the command's work, and returns its tables.
        needs_files: Whether `--no-db` with nothing to load is a mistake.
    """
    if session.no_db and needs_files and not request.files and not session.store.read_loads():
        raise UsageError("--no-db works on the files that you name, and there are none.")
    output = request.get(Output)
    if output.out:
        require_usable_folder(output.out, pseudonymised=output.pseudonymise)
    with collect_timings() as seconds, use_scheduler(request.get(Cluster).scheduler), take_turn(session):
        job = Job(session, request, session.store)
        awaiting_import = None
        if request.files:
            job.summary["load"], awaiting_import = load_files(session, request.files, request.get(LoadOptions))
            if output.pseudonymise:
                job.summary["load"]["examples"] = []
            job.store = awaiting_import or session.store
        _warn_about_loads(job.store.read_loads())
        try:
            tables = work(job)
        except GroundswellError:
            # The load stands, though what came after it failed.
            _import(session, awaiting_import)
            raise
        _import(session, awaiting_import)
    return Outcome(job.summary | {"seconds": seconds}, tables)


def _warn_about_loads(loads: list[Load]) -> None:
    for load in loads:
        if not load.finished:
            log.warning("The load of %s is unfinished. Load it again to complete it.", load.file)
    if any(map(is_synthetic_file, loads)) and not is_synthetic(loads):
        log.warning("This graph mixes a synthetic campaign with other files.")


def _import(session: Session, awaiting_import: MemoryStore | None) -> None:
    if awaiting_import:
        session.neo4j_store.import_from(awaiting_import)


def _describe_data(data: WindowedData, store: Store) -> dict[str, Any]:
    dataset = data.activity.dataset
    loads = store.read_loads()
    counts = {name: count for name, count in dataset.counts().items() if count}
    return {
        "counts": counts | {"tweets": int(dataset.is_own.sum())},
        "window": to_json_values(data.window),
        "includes": [load.file for load in loads],
        "unfinished_loads": [load.file for load in loads if not load.finished],
    }
