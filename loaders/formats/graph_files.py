"""GML, GraphML and GEXF. Nodes become users, with their attributes, and edges interactions."""

import io
import re
from typing import IO, Any

from groundswell.graph.dataset import Dataset
from groundswell.graph.model import UNDIRECTED
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import table_from_records
from groundswell.loaders.tables.load import load_table

_SIGNS = {
    "GraphML": r"^\s*<(?s:.*?)<?graphml[\s>]",
    "GEXF": r"^\s*<(?s:.*?)<?gexf[\s>]",
    "GML": r"""^(?:\s*(?:#|Creator\b|Version\b).*\n)*\s*graph\s*\[""",
}
# How a node is drawn says nothing of the person.
_DRAWING = {"viz", "graphics", "LabelGraphics", "spells", "x", "y", "size", "r", "g", "b"}


def detect_graph_format(head: str) -> str | None:
    return next((name for name, sign in _SIGNS.items() if re.match(sign, head)), None)


def read_graph_file(source: Source, name: str, ledger: Ledger) -> list[Dataset]:
    graph = _parse(source, name, ledger)
    mutual = {} if graph.is_directed() else {"kind": UNDIRECTED}
    nodes = [_plain(attributes) | {"id": node} for node, attributes in graph.nodes(data=True)]
    edges = [
        _edge(attributes) | mutual | {"source": one, "target": other}
        for one, other, attributes in graph.edges(data=True)
    ]
    if not nodes:
        raise ledger.error(f"this {name} file has no nodes.")
    ledger.records = len(nodes) + len(edges)
    parts = load_table(table_from_records(enumerate(nodes, 1)), source.base_name, ledger, kind="users")
    if edges:
        parts += load_table(table_from_records(enumerate(edges, 1)), source.base_name, ledger, kind="edges")
    ledger.format = name
    return parts


def _plain(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if name not in _DRAWING}


def _edge(attributes: dict[str, Any]) -> dict[str, Any]:
    # GML calls a weight `value`, and GEXF a time `start`.
    renamed = {"value": "weight", "start": "at"}
    return {renamed[name]: value for name, value in attributes.items() if name in renamed} | _plain(attributes)


def _parse(source: Source, name: str, ledger: Ledger) -> Any:
    import networkx as nx

    try:
        if name == "GML":
            with source.open_text(ledger.options.encoding) as stream:
                # Real files repeat edges without declaring a multigraph, which NetworkX would refuse.
                text = re.sub(
                    r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+\d", "", stream.read()), count=1
                )
            graph = nx.parse_gml(text.split("\n"), label="id")
            labels = [label for _, label in graph.nodes(data="label")]
            # NetworkX writes positions as ids, and the nodes' own names as labels.
            named = not text.lstrip().startswith("Creator") and None not in labels and len(set(labels)) == len(labels)
            return nx.relabel_nodes(graph, dict(graph.nodes(data="label"))) if named else graph
        with source.open() as stream:
            return (
                nx.read_graphml(stream, force_multigraph=True)
                if name == "GraphML"
                else nx.read_gexf(_as_gexf_1_2(stream))
            )
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError, AttributeError) as error:
        if isinstance(error, UnicodeError):
            raise
        raise ledger.error(
            f"this is not a valid {name} file: "
            f"{str(error).splitlines()[0][:200] if str(error) else type(error).__name__}"
        ) from error


def _as_gexf_1_2(stream: IO[bytes]) -> IO[bytes]:
    """Versions differ in their namespaces, and in nothing that is read here."""
    return io.BytesIO(
        re.sub(rb"https?://(?:www\.)?gexf\.net/1\.\d(?:draft)?", b"http://www.gexf.net/1.2draft", stream.read())
    )
