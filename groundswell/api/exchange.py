"""The analysed networks as NetworkX and igraph graphs."""

from typing import Any

import polars as pl

from groundswell.analytics.settings import NetworkSettings
from groundswell.api.groups import ANALYSING
from groundswell.api.job import job
from groundswell.api.publishing import gathered
from groundswell.api.request import checked
from groundswell.api.session import Session
from groundswell.exports.networks import NAMES, network_tables
from groundswell.graph.errors import UsageError


def _tables(session: Session, network: str, options: dict[str, Any]) -> tuple[pl.DataFrame, pl.DataFrame]:
    if network not in NAMES:
        raise UsageError(f"The networks are {', '.join(NAMES)}, not {network!r}.")
    with job(session, checked("A network", (*ANALYSING, NetworkSettings), (), options)) as work:
        work.adopt_stored_settings()
        return network_tables(work.presentable(gathered(work)), network)


def to_networkx(session: Session, network: str, options: dict[str, Any]) -> Any:
    import networkx as nx

    nodes, edges = (
        [{name: value for name, value in row.items() if value is not None} for row in frame.iter_rows(named=True)]
        for frame in _tables(session, network, options)
    )
    graph = nx.Graph() if network == "hashtags" else nx.DiGraph()
    graph.add_nodes_from((node.pop("id"), node) for node in nodes)
    graph.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in edges)
    return graph


def to_igraph(session: Session, network: str, options: dict[str, Any]) -> Any:
    import igraph

    nodes, edges = _tables(session, network, options)
    ends = edges.select(pl.col("source", "target").replace_strict(nodes["id"], pl.int_range(nodes.height, eager=True)))
    # igraph looks vertices up by `name`.
    attributes = nodes.rename({"name": "display_name"}, strict=False).with_columns(name="id").to_dict(as_series=False)
    return igraph.Graph(
        nodes.height,
        ends.rows(),
        network != "hashtags",
        vertex_attrs=attributes,
        edge_attrs=edges.drop(ends.columns).to_dict(as_series=False),
    )
