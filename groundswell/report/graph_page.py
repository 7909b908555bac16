"""The page that draws the nodes and relationships in a query's answer."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from groundswell.exports.networks import lay_out
from groundswell.graph.errors import UsageError
from groundswell.graph.files import write_atomically
from groundswell.report import charts
from groundswell.report.page import render_page
from groundswell.report.parts import Chart, Missing, Section

if TYPE_CHECKING:
    from groundswell.graph.neo.answers import Answer

MOST_NODES = 5000
# A node is labelled with the first of these properties that it has.
_NAME_PROPERTIES = ("screen_name", "name", "title", "text", "url", "id")
_NAME_CHARACTERS = 60
_HOVER_CHARACTERS = 80
_CHECKSUM_START = b"\n<!-- Drawn by Groundswell: "


def draw_answer(answer: Answer) -> Chart:
    """Return the nodes and relationships in a query's answer as a network chart, coloured by label.

    Raises:
        UsageError: If the answer has no nodes, or more than `MOST_NODES`.
    """
    if not answer.nodes:
        raise UsageError(
            "There is nothing to draw: the query must return nodes, relationships or paths, as ego_network does."
        )
    if len(answer.nodes) > MOST_NODES:
        raise UsageError(
            f"The query returns {len(answer.nodes):,} nodes, and a page draws up to {MOST_NODES:,}. Add a LIMIT."
        )
    pairs = [(source, target) for source, target, _ in answer.relationships.values()]
    edges = pl.DataFrame(pairs, {"source": pl.String, "target": pl.String}, orient="row")
    kinds = sorted({_get_kind(node) for node in answer.nodes.values()})
    degrees = dict(pl.concat([edges["source"], edges["target"]]).value_counts().iter_rows())
    nodes = pl.DataFrame(
        {
            "id": key,
            "label": _name_node(node),
            "hover": _describe_node(node),
            "importance": degrees.get(key, 0) + 1,
            # Layout and colour go by community, so each kind of node is given as one.
            "community": kinds.index(_get_kind(node)),
        }
        for key, node in answer.nodes.items()
    ).sort("importance", descending=True, maintain_order=True)
    title = f"{nodes.height:,} nodes and {edges.height:,} relationships"
    drawing = lay_out(nodes, edges.with_columns(weight=1.0))
    return charts.draw_network(title, drawing, dict(enumerate(kinds)))


def write_graph_page(answer: Answer, query: str, notices: list[str], path: Path) -> None:
    """Write a page with the drawing of a query's answer.

    Args:
        answer: What the query returned.
        query: The query or its name, as the page's subtitle.
        notices: A sentence for each result that is out of date, shown above the drawing.
        path: The HTML file to write.
    """
    section = Section("Graph", [*map(Missing, notices), draw_answer(answer)])
    page = render_page("Query result", [section], query).encode()
    with write_atomically(path) as scratch:
        scratch.write_bytes(page + _make_checksum_comment(page))


def require_replaceable(path: Path) -> None:
    """Raise `UsageError` if a file is there, unless it is a page that `write_graph_page` wrote and nobody changed."""
    if not path.exists():
        return
    if path.is_file():
        page, start, checksum = path.read_bytes().rpartition(_CHECKSUM_START)
        if start + checksum == _make_checksum_comment(page):
            return
    raise UsageError(f"{path} exists, and isn't a drawing as Groundswell wrote it. Give --draw another name.")


def _make_checksum_comment(page: bytes) -> bytes:
    return _CHECKSUM_START + hashlib.sha256(page).hexdigest().encode() + b" -->\n"


def _get_kind(node: dict[str, Any]) -> str:
    """Return a node's first Neo4j label, or `Node` if it has none."""
    return node["_labels"][0] if node["_labels"] else "Node"


def _name_node(node: dict[str, Any]) -> str:
    for name in _NAME_PROPERTIES:
        if node.get(name) is not None:
            return str(node[name])[:_NAME_CHARACTERS]
    return ""


def _describe_node(node: dict[str, Any]) -> str:
    """Return a node's hover text, with a line for each of its main properties."""
    present = [name for name in (*_NAME_PROPERTIES, "created_at", "community") if node.get(name) is not None]
    return "\n".join(f"{name}: {str(node[name])[:_HOVER_CHARACTERS]}" for name in present)
