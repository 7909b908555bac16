"""Writing a job's results into the output folder."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from groundswell.analyses import network
from groundswell.analyses.declaration import Tables
from groundswell.analyses.registry import TABLES
from groundswell.analytics.network.panel import build_panel
from groundswell.analytics.settings import Horizon, NetworkSettings
from groundswell.api.gathering import Gathered, gather_results
from groundswell.api.job import Job
from groundswell.api.options import Output, Panel
from groundswell.api.reporting import make_report
from groundswell.api.runner import Runner
from groundswell.exports import networks
from groundswell.exports.columns import build_dictionary
from groundswell.exports.folder import MANIFEST, Provenance, stage_output
from groundswell.exports.graph_xml import write_network
from groundswell.exports.json_text import to_json
from groundswell.exports.tables import write_table
from groundswell.graph.dtypes import conform, schema_of
from groundswell.graph.progress import log, stage
from groundswell.synthetic import is_synthetic
from groundswell.version import __version__

REPORT = "report.html"


def write_export(job: Job, runner: Runner, *, with_report: bool) -> Tables:
    """Write every current result as tables or networks, with a manifest, and return the tables.

    Args:
        job: The job.
        runner: The runner that computed the network.
        with_report: Whether to write the report too.
    """
    output = job.request.get(Output)
    gathered = gather_results(runner)
    left_out = {name: notice.message for name, notice in gathered.out_of_date.items()} | gathered.other_window
    for message in left_out.values():
        log.warning("Left out of the tables: %s", message)
    if left_out:
        job.summary["left_out"] = left_out
    tables = job.presenter.present_tables(gathered.join_tables(with_out_of_date=False) | _compute_panel(job, runner))
    if not output.writes_networks:
        tables["dictionary"] = build_dictionary(TABLES, tables)
    page = None
    if with_report:
        shown = (
            job.presenter.present_tables(gathered.join_tables(with_out_of_date=True))
            if gathered.out_of_date
            else tables
        )
        page = make_report(job, runner, gathered, shown)

    def write(folder: Path) -> None:
        if output.writes_networks:
            _write_networks(runner, tables, folder, output.format)
        else:
            _write_tables(tables, folder, output.format)
        if page:
            (folder / REPORT).write_text(page, encoding="utf-8")
        _write_json(_make_manifest(job, gathered, tables, folder), folder / MANIFEST)

    possible = networks.NAMES if output.writes_networks else TABLES
    _write_folder(job, runner, write, supersedes=[f"{name}.{output.format}" for name in possible])
    return tables


def write_report(job: Job, runner: Runner, page: str) -> None:
    """Write the report alone."""
    _write_folder(job, runner, lambda folder: (folder / REPORT).write_text(page, encoding="utf-8"))


def write_own_results(job: Job, runner: Runner | None, name: str, tables: Tables, page: str | None = None) -> None:
    """Write one command's tables, its summary as `NAME.json`, and its page as `NAME.html`.

    Args:
        job: The job.
        runner: The runner that computed them, if any data was read.
        name: The name of the files.
        tables: The tables, as they may leave the program.
        page: The HTML page, if there is one.
    """
    # These name the loaded files, and a file's name can be a person's.
    hidden = ("load", "includes", "unfinished_loads")
    summary = {key: value for key, value in job.summary.items() if key not in hidden}

    def write(folder: Path) -> None:
        _write_tables(tables, folder, job.request.get(Output).format)
        _write_json(summary, folder / f"{name}.json")
        if page:
            (folder / f"{name}.html").write_text(page, encoding="utf-8")

    _write_folder(job, runner, write)


def _write_folder(
    job: Job, runner: Runner | None, write: Callable[[Path], object], supersedes: Sequence[str] = ()
) -> None:
    folder = job.request.get(Output).choose_folder()
    staging = stage_output(folder, _find_provenance(job, runner), supersedes)
    with stage("export", f"Writing to {folder}"), staging as scratch:
        write(scratch)
        names = sorted(path.name for path in scratch.iterdir())
    job.summary |= {"out": str(folder), "written": names}


def _find_provenance(job: Job, runner: Runner | None) -> Provenance:
    pseudonymised = job.request.get(Output).pseudonymise
    if runner is None:
        return Provenance("", "", "", pseudonymised)
    session = job.session
    source = sorted({load.path or load.file for load in job.store.read_loads()}) if session.no_db else session.place
    origin = hashlib.sha256(repr(source).encode()).hexdigest()[:16]
    data = runner.data.dataset.fingerprint
    window = runner.data.window
    return Provenance(origin, data, f"{data} {window.since} {window.as_of}", pseudonymised)


def _compute_panel(job: Job, runner: Runner) -> Tables:
    every = job.request.get(Panel).every
    if every is None:
        return {}
    setup = runner.computed[network.ANALYSIS.name].setup
    with stage("panel", "Computing features as of each date"):
        panel = build_panel(
            runner.data.activity, every, setup.get(NetworkSettings), setup.get(Horizon).horizon, setup.seed
        )
    return {network.PANEL.name: conform(panel, schema_of(network.PANEL.columns))}


def _write_tables(tables: Tables, folder: Path, suffix: str) -> None:
    for name, frame in tables.items():
        write_table(frame, folder / f"{name}.{suffix}", suffix)


def _write_networks(runner: Runner, tables: Tables, folder: Path, suffix: str) -> None:
    computed = runner.computed[network.ANALYSIS.name]
    has_only_follows = computed.result.summary["edges"] == ["follow"]
    for name in networks.NAMES:
        nodes, edges = networks.select_network(tables, name)
        if edges.height and not (has_only_follows and name == "interaction"):
            drawing = networks.lay_out(nodes, edges, directed=name != "hashtags", seed=computed.setup.seed)
            write_network(drawing, folder / f"{name}.{suffix}")
    if not any(folder.iterdir()):
        log.warning("The data has no ties between users or hashtags, so there is no network to write.")


def _write_json(values: dict[str, Any], path: Path) -> None:
    path.write_text(msgspec.json.format(to_json(values)) + "\n", encoding="utf-8")


def _make_manifest(job: Job, gathered: Gathered, tables: Tables, folder: Path) -> dict[str, Any]:
    presenter = job.presenter
    loads = job.store.read_loads()
    records = {each.name: presenter.present_record(each, gathered.records[each.name]) for each in gathered.current}
    network_record = records[network.ANALYSIS.name]
    settings = dict(network_record["settings"])
    return {
        "version": __version__,
        "written_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "window": network_record["window"],
        "seed": settings.pop("seed"),
        "settings": settings,
        "synthetic": is_synthetic(loads),
        "pseudonymised": presenter.pseudonyms is not None,
        "sources": presenter.name_sources(loads),
        "analyses": {
            each.name: presenter.present_summary(each, gathered.records[each.name]) for each in gathered.current
        },
        "records": records,
        "left_out": job.summary.get("left_out", {}),
        "rows": {name: frame.height for name, frame in tables.items()},
        "files": sorted(path.name for path in folder.iterdir()),
    }
