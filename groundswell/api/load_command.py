"""The command that only loads. It is apart from the analyses' commands, so that it needn't import those."""

from groundswell.api.job import run_job
from groundswell.api.loading import preview_load
from groundswell.api.options import DryRun
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.errors import UsageError
from groundswell.loaders.options import LoadOptions


def load(session: Session, request: Request) -> Outcome:
    """Load files, or with `dry_run` only show what they hold."""
    if not request.files:
        raise UsageError("Name the files to load.")
    if request.get(DryRun).dry_run:
        return Outcome({"load": preview_load(session, request.files, request.get(LoadOptions))})
    return run_job(session, request, lambda _: {})
