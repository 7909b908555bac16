"""A query's nodes and relationships, drawn."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.exports.networks import lay_out
from groundswell.graph.errors import UsageError
from groundswell.graph.files import write_text
from groundswell.report import charts
from groundswell.report.page import render_page
from groundswell.report.parts import Chart, Missing, Section

if TYPE_CHECKING:
    from groundswell.graph.neo.answers import Answer

MOST_NODES = 5000
_NAMING = ("screen_name", "name", "title", "text", "url", "id")


def draw_answer(answer: "Answer") -> Chart:
    """Return the nodes and relationships in a query's answer as a network chart, coloured by label."""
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
        {"id": key, "label": _name_node(node), "hover": _describe_node(node), "importance": degrees.get(key, 0) + 1}
        | {"community": kinds.index((node["_labels"] or ["Node"])[0])}
        for key, node in answer.nodes.items()
    ).sort("importance", descending=True, maintain_order=True)
    title = f"{nodes.height:,} nodes and {edges.height:,} relationships"
    return charts.draw_network(title, lay_out(nodes, edges.with_columns(weight=1.0)), dict(enumerate(kinds)))


def write_graph_page(answer: "Answer", query: str, notices: list[str], path: Path) -> None:
    """Write a page with the drawing of a query's answer, under the notices for any results that are out of date."""
    section = Section("Graph", [*map(Missing, notices), draw_answer(answer)])
    write_text(path, render_page("Query result", [section], query))


def _name_node(node: dict[str, Any]) -> str:
    return str(next((node[name] for name in _NAMING if node.get(name) is not None), ""))[:60]


def _describe_node(node: dict[str, Any]) -> str:
    return "\n".join(
        f"{name}: {str(node[name])[:80]}"
        for name in (*_NAMING, "created_at", "community")
        if node.get(name) is not None
    )
