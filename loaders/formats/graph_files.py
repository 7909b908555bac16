"""GML, GraphML and GEXF. Nodes become users, with their attributes, and edges become interactions."""

import io
import re
from typing import IO, Any

lazy import networkx as nx

from groundswell.graph.dataset import Dataset
from groundswell.graph.model import UNDIRECTED
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import table_from_records
from groundswell.loaders.tables.load import load_table

_START_PATTERNS = {
    "GraphML": r"^\s*<(?s:.*?)<?graphml[\s>]",
    "GEXF": r"^\s*<(?s:.*?)<?gexf[\s>]",
    "GML": r"""^(?:\s*(?:#|Creator\b|Version\b).*\n)*\s*graph\s*\[""",
}
# How a node is drawn says nothing of the person.
_DRAWING_ATTRIBUTES = {"viz", "graphics", "LabelGraphics", "spells", "x", "y", "size", "r", "g", "b"}
# GML calls a weight `value`, and GEXF calls a time `start`.
_EDGE_ATTRIBUTE_ALIASES = {"value": "weight", "start": "at"}
_LONGEST_ERROR_DETAIL = 200


def detect_graph_format(head: str) -> str | None:
    """Return `GraphML`, `GEXF` or `GML` if a file that starts with the text `head` is one of them, or else None."""
    return next((name for name, pattern in _START_PATTERNS.items() if re.match(pattern, head)), None)


def read_graph_file(source: Source, format_name: str, ledger: Ledger) -> list[Dataset]:
    """Read a graph file as a table of users and a table of edges.

    Args:
        source: The file.
        format_name: Its format, from `detect_graph_format`.
        ledger: Holds the load's options, and receives the format and the records left out.

    Returns:
        Datasets that together hold the file, not yet merged.
    """
    graph = _parse_graph(source, format_name, ledger)
    kind = {} if graph.is_directed() else {"kind": UNDIRECTED}
    nodes = [_drop_drawing_attributes(attributes) | {"id": node} for node, attributes in graph.nodes(data=True)]
    edges = [
        _normalise_edge_attributes(attributes) | kind | {"source": start, "target": end}
        for start, end, attributes in graph.edges(data=True)
    ]
    if not nodes:
        raise ledger.error(f"this {format_name} file has no nodes.")
    ledger.records = len(nodes) + len(edges)
    parts = load_table(table_from_records(enumerate(nodes, 1)), source.base_name, ledger, kind="users")
    if edges:
        parts += load_table(table_from_records(enumerate(edges, 1)), source.base_name, ledger, kind="edges")
    ledger.format = format_name
    return parts


def _drop_drawing_attributes(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if name not in _DRAWING_ATTRIBUTES}


def _normalise_edge_attributes(attributes: dict[str, Any]) -> dict[str, Any]:
    """Add `weight` and `at` from their aliases, unless the edge has them already, and drop how it is drawn."""
    aliased = {
        _EDGE_ATTRIBUTE_ALIASES[name]: value for name, value in attributes.items() if name in _EDGE_ATTRIBUTE_ALIASES
    }
    return aliased | _drop_drawing_attributes(attributes)


def _parse_graph(source: Source, format_name: str, ledger: Ledger) -> Any:
    """Return the file as a NetworkX graph."""
    try:
        if format_name == "GML":
            with source.open_text(ledger.options.encoding) as stream:
                return _parse_gml(stream.read())
        with source.open() as stream:
            if format_name == "GraphML":
                return nx.read_graphml(stream, force_multigraph=True)
            return nx.read_gexf(_convert_to_gexf_1_2(stream))
    except UnicodeError:
        # The caller explains this one, and names --encoding.
        raise
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError, AttributeError) as error:
        message = str(error) or type(error).__name__
        detail = message.splitlines()[0][:_LONGEST_ERROR_DETAIL]
        raise ledger.error(f"this is not a valid {format_name} file: {detail}") from error


def _parse_gml(text: str) -> Any:
    # Real files repeat edges without declaring a multigraph, which NetworkX would refuse.
    text = re.sub(r"\bmultigraph\s+\d", "", text)
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    graph = nx.parse_gml(text.split("\n"), label="id")
    # NetworkX writes positions as ids, and the nodes' own names as labels. Unlike other tools, it writes no `Creator`.
    has_creator = text.lstrip().startswith("Creator")
    labels = [label for _, label in graph.nodes(data="label")]
    if not has_creator and None not in labels and len(set(labels)) == len(labels):
        return nx.relabel_nodes(graph, dict(graph.nodes(data="label")))
    return graph


def _convert_to_gexf_1_2(stream: IO[bytes]) -> IO[bytes]:
    """Versions differ in their namespaces, and in nothing that is read here."""
    any_namespace = rb"https?://(?:www\.)?gexf\.net/1\.\d(?:draft)?"
    return io.BytesIO(re.sub(any_namespace, b"http://www.gexf.net/1.2draft", stream.read()))
