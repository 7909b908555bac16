"""The synthetic campaign, from its files to its report."""

import tempfile
from contextlib import closing
from pathlib import Path
from typing import Literal

from groundswell.analytics.settings import Seed
from groundswell.api.analysing import run_everything
from groundswell.api.options import DEMO_OUT, Demo, Output
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.errors import UsageError
from groundswell.graph.files import hash_file
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace
from groundswell.synthetic import FOLDER
from groundswell.synthetic.campaign import Campaign, generate_campaign
from groundswell.synthetic.files import write_campaign, write_option_files


def run_demo(session: Session, request: Request) -> Outcome:
    """Invent a campaign, and either write its files or run everything on it in a workspace of its own."""
    options = request.get(Demo)
    seed = request.get(Seed).seed
    out = request.get(Output).choose_folder(DEMO_OUT)
    with stage("invent", f"Inventing a campaign of {options.tweets:,} posts"):
        campaign = generate_campaign(options.tweets, seed)
    if options.raw:
        names = _write_new_files(campaign, out / FOLDER, options.raw)
        return Outcome({"synthetic": True, "out": str(out / FOLDER), "written": names})

    # Each size and seed is another campaign, whose invented ids must not meet.
    is_usual = options == Demo() and seed == 0
    workspace = Workspace(session.workspace.path / ("demo" if is_usual else f"demo-{options.tweets}-{seed}"))
    folder = workspace.folder(FOLDER)
    files = write_campaign(campaign, folder, "v2")
    given = request.given | write_option_files(campaign, folder) | {"out": out}
    with closing(Session(workspace, None, session.no_db)) as demo_session:
        outcome = run_everything(demo_session, Request(tuple(files), given))
    outcome.summary["synthetic"] = True
    outcome.summary["workspace"] = None if session.no_db else str(workspace.path)
    return outcome


def _write_new_files(campaign: Campaign, folder: Path, version: Literal["v1", "v2"]) -> list[str]:
    """Write the campaign's files, unless that would change one that is there. Return their names."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        paths = write_campaign(campaign, Path(scratch), version)
        for path in paths:
            existing = folder / path.name
            if existing.exists() and hash_file(existing) != hash_file(path):
                raise UsageError(f"{existing} exists, with other content. Move it, or choose another --out.")
        return [path.replace(folder / path.name).name for path in paths]
