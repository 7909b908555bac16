"""The commands that compute: each analysis's own, `export`, `report`, and `run`, which does them all."""

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.registry import ANALYSES
from groundswell.analytics.settings import Window
from groundswell.api.gathering import gather_results, select_declared
from groundswell.api.job import Job, run_job
from groundswell.api.models import save_model
from groundswell.api.options import Output, Predicting
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import write_export, write_own_results, write_report
from groundswell.api.reporting import make_own_page, make_report
from groundswell.api.request import Request
from groundswell.api.runner import Runner
from groundswell.api.session import Session
from groundswell.graph.errors import InputError, NotEnoughDataError, UsageError
from groundswell.graph.progress import log


def run_analysis(session: Session, request: Request, analysis: Analysis) -> Outcome:
    """Compute one analysis with the options given, store it, and with `out` write its tables and its page."""
    output = request.get(Output)
    output.require_tables()

    def work(job: Job) -> Tables:
        runner = job.make_runner()
        computed = runner.compute(analysis, keep_settings=False)
        store_result(job, runner, analysis)
        add_summaries(job, runner)
        tables = job.presenter.present_tables(select_declared(analysis, computed.result.tables))
        if output.out:
            # The network's page is the report, which has a command of its own.
            page = None if analysis is network.ANALYSIS else make_own_page(job, runner, analysis, tables)
            write_own_results(job, runner, analysis.name, tables, page)
        return tables

    return run_job(session, request, work, needs_files=not analysis.works_without_data)


def run_everything(session: Session, request: Request) -> Outcome:
    """Compute every analysis that the data supports, each with its stored settings, and export and report them."""

    def work(job: Job) -> Tables:
        runner = job.make_runner()
        runner.compute(network.ANALYSIS, keep_settings=True)
        runner.save(network.ANALYSIS)
        if not request.get(Predicting).no_predict:
            for analysis in _choose_predictions(job):
                _try_prediction(job, runner, analysis)
        add_summaries(job, runner)
        return write_export(job, runner, with_report=True)

    return run_job(session, request, work)


def export(session: Session, request: Request) -> Outcome:
    """Write the network's features and the current predictions."""
    return run_job(session, request, lambda job: write_export(job, view_network(job), with_report=False))


def report(session: Session, request: Request) -> Outcome:
    """Write the report."""

    def work(job: Job) -> Tables:
        runner = view_network(job)
        write_report(job, runner, make_whole_report(job, runner))
        return {}

    return run_job(session, request, work)


def make_whole_report(job: Job, runner: Runner) -> str:
    """Return the report of the runner's network and of the stored predictions, as HTML."""
    gathered = gather_results(runner)
    for message in (*(notice.message for notice in gathered.out_of_date.values()), *gathered.other_window.values()):
        log.warning("%s", message)
    tables = job.presenter.present_tables(gathered.join_tables(with_out_of_date=True))
    return make_report(job, runner, gathered, tables)


def view_network(job: Job, *, may_store: bool = True) -> Runner:
    """Get the network for an export or report: the kept tables of the stored result if that is current, or new ones.

    With no option of its own, this repeats the stored analysis, and stores it if the data has changed.
    With any, it starts from the defaults and stores nothing.

    Args:
        job: The job.
        may_store: False to store nothing in either case.
    """
    has_own_options = job.request.gives_any(Window, *network.ANALYSIS.all_options)
    stored = None if has_own_options else job.store.read_records().get(network.ANALYSIS.name)
    window = Window(stored.since, stored.as_of) if stored else job.request.get(Window)
    if stored and window != Window():
        since = window.since or "the start"
        as_of = window.as_of or "the end"
        log.info("Keeping the stored analysis's window, from %s to %s", since, as_of)
    runner = job.make_runner(window)
    runner.compute(network.ANALYSIS, keep_settings=not has_own_options)
    if may_store and not has_own_options:
        runner.save_if_changed(network.ANALYSIS)
    add_summaries(job, runner)
    return runner


def store_result(job: Job, runner: Runner, analysis: Analysis) -> None:
    """Store a computed result, and save its model if the analysis has one."""
    if runner.save(analysis) and analysis.saves_model:
        computed = runner.computed[analysis.name]
        save_model(job.session, computed.result.model, computed.record)


def add_summaries(job: Job, runner: Runner) -> None:
    """Put the summary of everything that the runner has computed into the job's."""
    for name, computed in runner.computed.items():
        job.summary[name] = job.presenter.present_summary(ANALYSES[name], computed.record)


def _choose_predictions(job: Job) -> list[Analysis]:
    # A record of format 1 doesn't hold the files that its result was made with, so it can't be repeated.
    repeatable = {name for name, record in job.store.read_records().items() if record.format > 1}
    chosen = []
    for analysis in ANALYSES.values():
        switches = analysis.runs_if_given
        is_wanted = switches is None or analysis.name in repeatable or job.request.given.keys() & set(switches)
        if is_wanted and analysis is not network.ANALYSIS:
            chosen.append(analysis)
    return chosen


def _try_prediction(job: Job, runner: Runner, analysis: Analysis) -> None:
    """Compute and store a prediction, or note in the summary why the data doesn't support it."""
    try:
        runner.compute(analysis, keep_settings=True)
    except (NotEnoughDataError, InputError, UsageError) as error:
        # Stored settings that no longer fit the data must not stop the run. Options just given must.
        if not isinstance(error, NotEnoughDataError) and job.request.gives_any(*analysis.all_options):
            raise
        job.summary.setdefault("not_predicted", {})[analysis.name] = str(error)
        return
    store_result(job, runner, analysis)
