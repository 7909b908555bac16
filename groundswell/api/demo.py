"""The synthetic campaign, from its files to its report."""

from contextlib import closing
from pathlib import Path

from groundswell.analytics.settings import Window
from groundswell.api.analysing import run
from groundswell.api.options import DEMO_OUT, Demo
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.errors import UsageError
from groundswell.graph.progress import stage
from groundswell.graph.workspace import Workspace
from groundswell.synthetic import FOLDER
from groundswell.synthetic.campaign import generate_campaign
from groundswell.synthetic.files import write_campaign, write_option_files


def demo(session: Session, request: Request) -> Outcome:
    if request.files:
        raise UsageError("demo takes no files. Use run for your own.")
    size, seed, out = request[Demo], request[Window].seed, Path(request.given.get("out", DEMO_OUT))
    with stage("invent", f"Inventing a campaign of {size.tweets:,} posts"):
        campaign = generate_campaign(size.tweets, seed)
    if size.raw:
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
        names = [path.name for path in write_campaign(campaign, out / FOLDER, size.raw)]
        return Outcome({"synthetic": True, "out": str(out / FOLDER), "written": names})

    # Each size and seed is another campaign, whose invented ids must not meet.
    workspace = Workspace(
        session.workspace.path / ("demo" if (size, seed) == (Demo(), 0) else f"demo-{size.tweets}-{seed}")
    )
    folder = workspace.folder(FOLDER)
    files, option_files = write_campaign(campaign, folder, "v2"), write_option_files(campaign, folder)
    with closing(Session(workspace, None, session.no_db)) as own:
        outcome = run(own, Request(tuple(files), request.given | option_files | {"out": out}))
    outcome.summary |= {"synthetic": True, "workspace": None if session.no_db else str(workspace.path)}
    return outcome
