"""The analysed networks as NetworkX and igraph graphs. Making one stores nothing."""

from typing import Any

import polars as pl
lazy import igraph
lazy import networkx

from groundswell.analyses.declaration import Tables
from groundswell.api.analysing import view_network
from groundswell.api.gathering import gather_results
from groundswell.api.job import Job, run_job
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.exports.networks import NAMES, select_network
from groundswell.graph.errors import UsageError
from groundswell.graph.progress import log


def to_networkx(session: Session, request: Request, network: str) -> networkx.Graph:
    """Return one of `NAMES` as a NetworkX graph. An unknown value is no attribute."""
    nodes, edges = _read_network(session, request, network)
    graph = networkx.Graph() if network == "hashtags" else networkx.DiGraph()
    graph.add_nodes_from((node.pop("id"), node) for node in _to_dicts_without_nulls(nodes))
    graph.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in _to_dicts_without_nulls(edges))
    return graph


def to_igraph(session: Session, request: Request, network: str) -> igraph.Graph:
    """Return one of `NAMES` as an igraph graph, in which a vertex's `name` is its id."""
    nodes, edges = _read_network(session, request, network)
    ends = edges.select(pl.col("source", "target").replace_strict(nodes["id"], pl.int_range(nodes.height, eager=True)))
    # igraph looks vertices up by `name`.
    vertices = nodes.rename({"name": "display_name"}, strict=False).with_columns(name="id")
    return igraph.Graph(
        nodes.height,
        ends.rows(),
        directed=network != "hashtags",
        vertex_attrs=vertices.to_dict(as_series=False),
        edge_attrs=edges.drop(ends.columns).to_dict(as_series=False),
    )


def _read_network(session: Session, request: Request, network: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a network's nodes and edges. Results that are out of date are left out, with a warning."""
    if network not in NAMES:
        raise UsageError(f"The networks are {', '.join(NAMES)}, not {network!r}.")

    def gather_current_tables(job: Job) -> Tables:
        gathered = gather_results(view_network(job, may_store=False))
        for notice in gathered.out_of_date.values():
            log.warning("Left out of the network: %s", notice.message)
        return job.presenter.present_tables(gathered.join_tables(with_out_of_date=False))

    return select_network(run_job(session, request, gather_current_tables).polars, network)


def _to_dicts_without_nulls(frame: pl.DataFrame) -> list[dict[str, Any]]:
    return [{name: value for name, value in row.items() if value is not None} for row in frame.iter_rows(named=True)]
