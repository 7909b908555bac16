"""A network as GEXF or GraphML. Whole columns are turned into markup at once, far faster than through an XML tree."""

from pathlib import Path
from typing import IO

import polars as pl

from groundswell.exports.networks import Drawing
from groundswell.exports.tables import ISO_TIME, join_lists
from groundswell.graph.dtypes import FLAG, INTEGER, NUMBER, TIME

_TYPES: dict[pl.DataType, str] = {INTEGER: "long", NUMBER: "double", FLAG: "boolean"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
# Gephi or NetworkX give these names a meaning of their own.
_RESERVED = {"type", "size", "color", "start", "end", "viz", "pid", "parents", "spells", "r", "g", "b"}
_ROWS_PER_WRITE = 50_000


def write_network(network: Drawing, path: Path) -> None:
    """Write a network as GEXF or GraphML, by the path's suffix."""
    write = _write_gexf if path.suffix == ".gexf" else _write_graphml
    direction = "directed" if network.directed else "undirected"
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        write(file, _prepare_attributes(network.nodes), _prepare_attributes(network.edges), direction)


def _prepare_attributes(frame: pl.DataFrame) -> pl.DataFrame:
    frame = join_lists(frame).with_columns(pl.col(TIME).dt.strftime(ISO_TIME))
    frame = frame.drop(column.name for column in frame if 0 < frame.height == column.null_count())
    return frame.rename({name: f"imported_{name}" for name in frame.columns if name.lower() in _RESERVED})


def _escape(frame: pl.DataFrame, name: str) -> pl.Expr:
    value = pl.col(name).cast(pl.String)
    return (
        value
        if frame.schema[name] in _TYPES
        else value.str.replace_all(_NOT_IN_XML, "\ufffd").str.replace_many(_ESCAPES)
    )


def _write_rows(file: IO[bytes], frame: pl.DataFrame, *parts: str | pl.Expr) -> None:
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
    values: dict[str, list[str | pl.Expr]] = {}
    for kind, frame, built_in in (
        ("node", nodes, ("id", "label", "x", "y")),
        ("edge", edges, ("source", "target", "weight")),
    ):
        names = [name for name in frame.columns if name not in built_in]
        declared = (
            f'<attribute id="{kind[0]}{i}" title="{name}" type="{_TYPES.get(frame.schema[name], "string")}"/>\n'
            for i, name in enumerate(names)
        )
        file.write(f'<attributes class="{kind}">\n{"".join(declared)}</attributes>\n'.encode())
        each = [
            pl.format(f'<attvalue for="{kind[0]}{i}" value="{{}}"/>', _escape(frame, name))
            for i, name in enumerate(names)
        ]
        values[kind] = ["<attvalues>", *each, "</attvalues>"] if each else []
    file.write(b"<nodes>\n")
    opening = pl.format('<node id="{}" label="{}">', _escape(nodes, "id"), _escape(nodes, "label"))
    _write_rows(
        file, nodes, opening, *values["node"], pl.format('<viz:position x="{}" y="{}" z="0.0"/></node>', "x", "y")
    )
    file.write(b"</nodes>\n<edges>\n")
    opening = pl.format('<edge id="{}" {} weight="{}">', "_number", _format_ends(edges), "weight")
    _write_rows(file, edges.with_row_index("_number"), opening, *values["edge"], "</edge>")
    file.write(b"</edges>\n</graph>\n</gexf>\n")


def _write_graphml(file: IO[bytes], nodes: pl.DataFrame, edges: pl.DataFrame, direction: str) -> None:
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    values: dict[str, list[pl.Expr]] = {"node": [], "edge": []}
    for kind, frame, built_in in (("node", nodes, ("id",)), ("edge", edges, ("source", "target"))):
        for i, name in enumerate(name for name in frame.columns if name not in built_in):
            declared = _TYPES.get(frame.schema[name], "string")
            file.write(f'<key id="{kind[0]}{i}" for="{kind}" attr.name="{name}" attr.type="{declared}"/>\n'.encode())
            values[kind].append(pl.format(f'<data key="{kind[0]}{i}">{{}}</data>', _escape(frame, name)))
    file.write(f'<graph edgedefault="{direction}">\n'.encode())
    _write_rows(file, nodes, pl.format('<node id="{}">', _escape(nodes, "id")), *values["node"], "</node>")
    _write_rows(file, edges, pl.format("<edge {}>", _format_ends(edges)), *values["edge"], "</edge>")
    file.write(b"</graph>\n</graphml>\n")
