"""A network as GEXF or GraphML. Whole columns are turned into markup at once, far faster than through an XML tree."""

from pathlib import Path
from typing import IO, NamedTuple

import polars as pl

from groundswell.exports.networks import Drawing
from groundswell.exports.tables import ISO_TIME, join_lists
from groundswell.graph.dtypes import FLAG, INTEGER, NUMBER, TIME

_XML_TYPES: dict[pl.DataType, str] = {INTEGER: "long", NUMBER: "double", FLAG: "boolean"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
# Gephi or NetworkX give these names a meaning of their own.
_RESERVED_NAMES = {"type", "size", "color", "start", "end", "viz", "pid", "parents", "spells", "r", "g", "b"}
_ROWS_PER_WRITE = 50_000


class _Attribute(NamedTuple):
    """A column as the file declares it."""

    id: str
    name: str
    type: str


def write_network(network: Drawing, path: Path) -> None:
    """Write a network as GEXF or GraphML, by the path's suffix."""
    write = _write_gexf if path.suffix == ".gexf" else _write_graphml
    direction = "directed" if network.directed else "undirected"
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        write(file, _prepare_attributes(network.nodes), _prepare_attributes(network.edges), direction)


def _prepare_attributes(frame: pl.DataFrame) -> pl.DataFrame:
    """Turn lists and times into text, drop the columns that are all null, and rename those with reserved names."""
    frame = join_lists(frame).with_columns(pl.col(TIME).dt.strftime(ISO_TIME))
    if frame.height:
        frame = frame.drop(column.name for column in frame if column.null_count() == frame.height)
    return frame.rename({name: f"imported_{name}" for name in frame.columns if name.lower() in _RESERVED_NAMES})


def _escape(frame: pl.DataFrame, name: str) -> pl.Expr:
    """Return a column as text that is safe in XML. Characters that XML forbids become U+FFFD."""
    value = pl.col(name).cast(pl.String)
    if frame.schema[name] in _XML_TYPES:
        return value
    return value.str.replace_all(_NOT_IN_XML, "\ufffd").str.replace_many(_ESCAPES)


def _list_attributes(frame: pl.DataFrame, kind: str, built_in: tuple[str, ...]) -> list[_Attribute]:
    """Return an attribute for each column that isn't `built_in`. Ids are n0, n1... for nodes and e0... for edges."""
    names = [name for name in frame.columns if name not in built_in]
    return [
        _Attribute(f"{kind[0]}{number}", name, _XML_TYPES.get(frame.schema[name], "string"))
        for number, name in enumerate(names)
    ]


def _write_rows(file: IO[bytes], frame: pl.DataFrame, *parts: str | pl.Expr) -> None:
    """Write a line for each row, made of the parts. A part that is null, such as a missing value, is left out."""
    line = pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in parts], ignore_nulls=True)
    for rows in frame.iter_slices(_ROWS_PER_WRITE):
        rows.select(line).write_csv(file, include_header=False, quote_style="never")


def _format_ends(edges: pl.DataFrame) -> pl.Expr:
    return pl.format('source="{}" target="{}"', _escape(edges, "source"), _escape(edges, "target"))


def _write_gexf(file: IO[bytes], nodes: pl.DataFrame, edges: pl.DataFrame, direction: str) -> None:
    file.write(
        b'<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n'
    )
    file.write(f'<graph defaultedgetype="{direction}" mode="static">\n'.encode())
    node_values = _declare_gexf_attributes(file, nodes, "node", built_in=("id", "label", "x", "y"))
    edge_values = _declare_gexf_attributes(file, edges, "edge", built_in=("source", "target", "weight"))
    file.write(b"<nodes>\n")
    node_tag = pl.format('<node id="{}" label="{}">', _escape(nodes, "id"), _escape(nodes, "label"))
    position = pl.format('<viz:position x="{}" y="{}" z="0.0"/>', "x", "y")
    _write_rows(file, nodes, node_tag, *node_values, position, "</node>")
    file.write(b"</nodes>\n<edges>\n")
    edge_tag = pl.format('<edge id="{}" {} weight="{}">', "_number", _format_ends(edges), "weight")
    _write_rows(file, edges.with_row_index("_number"), edge_tag, *edge_values, "</edge>")
    file.write(b"</edges>\n</graph>\n</gexf>\n")


def _declare_gexf_attributes(
    file: IO[bytes], frame: pl.DataFrame, kind: str, built_in: tuple[str, ...]
) -> list[str | pl.Expr]:
    """Write the declarations of the nodes' or edges' attributes, and return the markup of a row's values."""
    values = []
    file.write(f'<attributes class="{kind}">\n'.encode())
    for attribute in _list_attributes(frame, kind, built_in):
        file.write(f'<attribute id="{attribute.id}" title="{attribute.name}" type="{attribute.type}"/>\n'.encode())
        values.append(pl.format(f'<attvalue for="{attribute.id}" value="{{}}"/>', _escape(frame, attribute.name)))
    file.write(b"</attributes>\n")
    return ["<attvalues>", *values, "</attvalues>"] if values else []


def _write_graphml(file: IO[bytes], nodes: pl.DataFrame, edges: pl.DataFrame, direction: str) -> None:
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    node_values = _declare_graphml_attributes(file, nodes, "node", built_in=("id",))
    edge_values = _declare_graphml_attributes(file, edges, "edge", built_in=("source", "target"))
    file.write(f'<graph edgedefault="{direction}">\n'.encode())
    _write_rows(file, nodes, pl.format('<node id="{}">', _escape(nodes, "id")), *node_values, "</node>")
    _write_rows(file, edges, pl.format("<edge {}>", _format_ends(edges)), *edge_values, "</edge>")
    file.write(b"</graph>\n</graphml>\n")


def _declare_graphml_attributes(
    file: IO[bytes], frame: pl.DataFrame, kind: str, built_in: tuple[str, ...]
) -> list[pl.Expr]:
    """Write the declarations of the nodes' or edges' attributes, and return the markup of a row's values."""
    values = []
    for attribute in _list_attributes(frame, kind, built_in):
        key = f'<key id="{attribute.id}" for="{kind}" attr.name="{attribute.name}" attr.type="{attribute.type}"/>\n'
        file.write(key.encode())
        values.append(pl.format(f'<data key="{attribute.id}">{{}}</data>', _escape(frame, attribute.name)))
    return values
