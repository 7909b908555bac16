"""A query's nodes and relationships, drawn."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.exports.networks import drawing
from groundswell.graph.errors import UsageError
from groundswell.graph.files import write_text
from groundswell.report import charts
from groundswell.report.page import page
from groundswell.report.parts import Chart, Section

if TYPE_CHECKING:
    from groundswell.graph.neo.answers import Answer

MOST_NODES = 5000
_NAMING = ("screen_name", "name", "title", "text", "url", "id")


def graph_chart(answer: "Answer") -> Chart:
    if not answer.nodes:
        raise UsageError(
            "There is nothing to draw: the query must return nodes, relationships or paths, as ego_network does."
        )
    if len(answer.nodes) > MOST_NODES:
        raise UsageError(
            f"The query returns {len(answer.nodes):,} nodes, and a page draws up to {MOST_NODES:,}. Add a LIMIT."
        )
    edges = pl.DataFrame(
        [ends[:2] for ends in answer.relationships.values()], {"source": pl.String, "target": pl.String}, orient="row"
    )
    kinds = sorted({(node["_labels"] or ["Node"])[0] for node in answer.nodes.values()})
    degrees = dict(pl.concat([edges["source"], edges["target"]]).value_counts().iter_rows())
    nodes = pl.DataFrame(
        {"id": key, "label": _name(node), "hover": _hover(node), "importance": degrees.get(key, 0) + 1}
        | {"community": kinds.index((node["_labels"] or ["Node"])[0])}
        for key, node in answer.nodes.items()
    ).sort("importance", descending=True, maintain_order=True)
    title = f"{nodes.height:,} nodes and {edges.height:,} relationships"
    return charts.network(title, drawing(nodes, edges.with_columns(weight=1.0)), dict(enumerate(kinds)))


def write_graph_page(answer: "Answer", query: str, path: Path) -> None:
    write_text(path, page("Query result", [Section("Graph", [graph_chart(answer)])], query))


def _name(node: dict[str, Any]) -> str:
    return str(next((node[name] for name in _NAMING if node.get(name) is not None), ""))[:60]


def _hover(node: dict[str, Any]) -> str:
    return "\n".join(
        f"{name}: {str(node[name])[:80]}"
        for name in (*_NAMING, "created_at", "community")
        if node.get(name) is not None
    )
