"""The main verbs: load, analyze, export, report, and run, which does them all."""

from groundswell.api import loading, publishing
from groundswell.api.job import job
from groundswell.api.options import DryRun, Predicting
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.exports.catalogue import TABLES
from groundswell.graph.errors import UsageError
from groundswell.loaders.options import LoadOptions


def load(session: Session, request: Request) -> Outcome:
    if not request.files:
        raise UsageError("Name the files to load.")
    if request[DryRun].dry_run:
        return Outcome({"load": loading.load(session, request.files, request[LoadOptions], dry_run=True)})
    with job(session, request) as work:
        pass
    return work.outcome()


def analyze(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        result = work.analyze(always_store=True)
        tables = publishing.publish(
            work, "analysis", {name: frame for name, frame in result.tables.items() if name in TABLES}
        )
    return work.outcome(tables)


def export(session: Session, request: Request) -> Outcome:
    with job(session, request) as work:
        work.adopt_stored_settings()
        tables = publishing.export(work)
    return work.outcome(tables)


def report(session: Session, request: Request) -> Outcome:
    with job(session, request) as work:
        work.adopt_stored_settings()
        publishing.report(work)
    return work.outcome()


def run(session: Session, request: Request) -> Outcome:
    with job(session, request) as work:
        work.analyze()
        if not request[Predicting].no_predict:
            from groundswell.api.predicting import predict_all

            predict_all(work)
        tables = publishing.export(work, with_report=True)
    return work.outcome(tables)
