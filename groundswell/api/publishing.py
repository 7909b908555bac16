"""Exports and reports of a job's results."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from groundswell.api.job import Job, plain
from groundswell.api.options import DEFAULT_OUT, Panel
from groundswell.exports import catalogue, networks
from groundswell.exports.folder import MANIFEST, staged
from groundswell.exports.graph_xml import write_network
from groundswell.exports.json_text import to_json
from groundswell.exports.tables import write_table
from groundswell.graph import features, predictions
from groundswell.graph.dtypes import conform
from groundswell.graph.progress import log, stage
from groundswell.graph.schema import Layer, Relationship
from groundswell.synthetic import FOLDER

Tables = dict[str, pl.DataFrame]


def gathered(job: Job) -> Tables:
    """The analysis's tables, with every current prediction joined in."""
    tables = {name: frame for name, frame in job.analyze().tables.items() if name in catalogue.TABLES}
    for layer in predictions.LAYERS:
        if result := job.stored(layer):
            join_layer(tables, layer, result.tables)
        elif job.store.analysis(layer):
            log.warning("The stored %s results are of other data or another window, and are left out.", layer.name)
    if "churn_risk" in tables["users"].columns:
        columns = [column.name for column in catalogue.TABLES["churn"]]
        tables["churn"] = (
            tables["users"].drop_nulls("churn_risk").select(columns).sort("churn_risk", "id", descending=[True, False])
        )
    return tables


def join_layer(tables: Tables, layer: Layer, results: Tables) -> None:
    for table, schema in layer.schemas.items():
        if table.table not in results:
            continue
        frame = conform(results[table.table], schema).select(list(schema))
        if isinstance(table, Relationship):
            tables[table.table] = frame.sort("source", *(column.name for column in table.columns[:1]), "target").rename(
                dict(zip(table.ends, table.names, strict=True))
            )
        elif table in layer.nodes:
            tables[table.table] = frame.sort(table.key)
        else:
            tables[table.table] = tables[table.table].join(frame, on=table.key, how="left", maintain_order="left")


def export(job: Job, *, with_report: bool = False) -> Tables:
    tables = gathered(job)
    if every := job.request[Panel].every:
        from groundswell.analytics.network.panel import panel

        with stage("panel", "Computing features as of each date"):
            tables["panel"] = panel(job.activity, job.window, job.network_settings, every)
    folder, suffix = job.output.out or Path(DEFAULT_OUT), job.output.format
    possible = networks.NAMES if job.output.draws_networks else catalogue.TABLES
    with _staged(job, folder, [f"{name}.{suffix}" for name in possible]) as scratch:
        with stage("export", f"Writing to {folder}"):
            tables = job.presentable(tables)
            if job.output.draws_networks:
                _write_networks(job, tables, scratch)
            else:
                tables["dictionary"] = catalogue.dictionary(tables)
                _write_tables(tables, scratch, suffix)
        if with_report:
            (scratch / "report.html").write_text(report_page(job, tables), encoding="utf-8")
        names = sorted(path.name for path in scratch.iterdir())
        _write_json(_manifest(job, tables, names), scratch / MANIFEST)
    job.wrote(folder, [*names, MANIFEST])
    return tables


def report(job: Job) -> None:
    folder, page = job.output.out or Path(DEFAULT_OUT), report_page(job)
    with _staged(job, folder) as scratch:
        (scratch / "report.html").write_text(page, encoding="utf-8")
    job.wrote(folder, ["report.html"])


def publish(job: Job, name: str, tables: Tables, layers: Sequence[Layer] = ()) -> Tables:
    """One verb's own tables. With --out they are written, with its scores and its part of the report."""
    tables = job.presentable(tables)
    if folder := job.output.out:
        with _staged(job, folder) as scratch:
            with stage("export", f"Writing to {folder}"):
                _write_tables(tables, scratch, job.output.format)
                _write_json(
                    job.discreet({key: value for key, value in job.summary.items() if key != "load"}),
                    scratch / f"{name}.json",
                )
            if layers:
                (scratch / f"{name}.html").write_text(report_page(job, tables, layers), encoding="utf-8")
            job.wrote(folder, [path.name for path in scratch.iterdir()])
    return tables


def _staged(job: Job, folder: Path, supersedes: Sequence[str] = ()) -> AbstractContextManager[Path]:
    data = job.store.dataset().fingerprint if job.has_read else ""
    basis = f"{data} {job.window.since} {job.window.as_of}"
    return staged(folder, basis, pseudonymised=job.output.pseudonymise, supersedes=supersedes)


def _write_tables(tables: Tables, folder: Path, suffix: str) -> None:
    for name, frame in tables.items():
        write_table(frame, folder / f"{name}.{suffix}", suffix)


def _write_networks(job: Job, tables: Tables, folder: Path) -> None:
    only_follows = job.analyze().details["edges"] == ["follow"]
    for name in networks.NAMES:
        nodes, edges = networks.network_tables(tables, name)
        if edges.height and not (only_follows and name == "interaction"):
            network = networks.drawing(nodes, edges, directed=name != "hashtags", seed=job.window.seed)
            write_network(network, folder / f"{name}.{job.output.format}")
    if not any(folder.iterdir()):
        log.warning("The data has no ties between users or hashtags, so there is no network to write.")


def _write_json(values: dict[str, Any], path: Path) -> None:
    path.write_text(msgspec.json.format(to_json(values)) + "\n", encoding="utf-8")


def _sources(job: Job) -> list[str]:
    """The files in the graph. A file's name can be a person's."""
    return [load.format if job.pseudonyms else Path(load.file).name for load in job.store.loads()]


def _manifest(job: Job, tables: Tables, names: list[str]) -> dict[str, Any]:
    settings = plain(job.window, job.network_settings)
    return {
        "version": version("groundswell"),
        "written_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "window": {name: settings.pop(name) for name in ("since", "as_of")},
        "seed": settings.pop("seed"),
        "settings": settings,
        "synthetic": is_synthetic(job),
        "pseudonymised": job.output.pseudonymise,
        "sources": _sources(job),
        "analyses": job.discreet({layer.name: result.details for layer, result in job.results.items()}),
        "rows": {name: frame.height for name, frame in tables.items()},
        "files": names,
    }


def is_synthetic(job: Job) -> bool:
    invented = {Path(load.file).parent.name == FOLDER for load in job.store.loads()}
    if len(invented) > 1:
        job.once("mixed", lambda: log.warning("This graph mixes a synthetic campaign with other files."))
    return invented == {True}


def report_page(job: Job, tables: Tables | None = None, only: Sequence[Layer] = ()) -> str:
    from groundswell.report.page import render
    from groundswell.report.parts import ReportData

    tables = tables or job.presentable(gathered(job))
    with stage("report", "Writing the report"):
        details = job.discreet({layer.name: result.details for layer, result in job.results.items()})
        network = job.results.get(features.NETWORK)
        communities = network.tables["users"]["community"] if network else None
        data = ReportData(
            job.activity,
            tables,
            details,
            job.window,
            _sources(job),
            job.summary.get("not_predicted", {}),
            job.output.pseudonymise,
            communities,
        )
        return render(data, synthetic=is_synthetic(job), only=[layer.name for layer in only])
