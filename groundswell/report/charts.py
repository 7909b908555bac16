"""The few kinds of chart that reports use, as plotly.js figures."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from groundswell.exports.networks import Drawing
from groundswell.report.parts import Chart

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
POSITIVE = COLOURS[0]
NEGATIVE = COLOURS[5]
GREY = "#b4bac2"
# The marker changes every third group, and the dash every second line, so that colour is not the only cue.
_SYMBOLS = ("circle", "diamond", "square", "circle")
_GROUPS_PER_SYMBOL = 3
_DASHES = ("solid", "dash", "dot", "dashdot")
_LINES_PER_DASH = 2
_MAX_MARKED_POINTS = 24
_MAX_EDGES = 3000
_MAX_LABELS = 9
_LABEL_CANDIDATES = 60
_LABEL_CHARACTERS = 28
# The room that a node's label needs, in the layout's coordinates.
_LABEL_WIDTH = 420
_LABEL_HEIGHT = 110


def make_axis(title: str, **more: Any) -> dict[str, Any]:
    """Return an axis with a title, and any more of plotly's settings."""
    return {"title": {"text": title}} | more


def make_share_axis(title: str, **more: Any) -> dict[str, Any]:
    """Return an axis of percentages from zero."""
    return make_axis(title, tickformat=".0%", rangemode="tozero", **more)


def draw_bars(
    title: str,
    labels: Iterable[str],
    values: Iterable[float],
    unit: str,
    *,
    colours: Any = COLOURS[0],
    style: str = ",.1f",
) -> Chart:
    """Return a chart of horizontal bars, the first on top. Each label sits above its bar, to have room on a phone.

    Args:
        title: The chart's title.
        labels: Each bar's label.
        values: Each bar's length.
        unit: The title of the value axis.
        colours: One colour for all bars, or one for each.
        style: The format specification of the value that is printed beside each bar.
    """
    labels = list(labels)
    values = list(values)
    positions = list(range(len(labels)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": positions,
        "x": values,
        "width": 0.36,
        "marker": {"color": colours},
        "hoverinfo": "skip",
        "text": [f"{value:{style}}" for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
    }
    annotations = [
        {"x": 0, "xref": "paper", "y": position - 0.45, "text": label, "showarrow": False, "xanchor": "left"}
        for position, label in zip(positions, labels, strict=True)
    ]
    layout = {
        "height": 70 + 38 * len(labels),
        "annotations": annotations,
        "yaxis": {"visible": False, "range": [len(labels) - 0.6, -0.8]},
        "xaxis": make_axis(unit, showgrid=False, showticklabels=False),
        "margin": {"l": 4, "r": 48, "t": 4, "b": 30},
    }
    return Chart(title, [trace], layout)


def draw_lines(
    title: str, series: dict[str, tuple[Any, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Chart:
    """Return a chart with a line for each series.

    Args:
        title: The chart's title.
        series: Each line's x values and y values, by its name.
        x: The horizontal axis, as from `make_axis`.
        y: The vertical axis.
        **layout: Any more of plotly's layout settings.
    """
    traces = []
    for number, (name, (x_values, y_values)) in enumerate(series.items()):
        mode = "lines+markers" if len(x_values) <= _MAX_MARKED_POINTS else "lines"
        colour = COLOURS[number % len(COLOURS)]
        dash = _DASHES[number // _LINES_PER_DASH % len(_DASHES)]
        line = {"color": colour, "dash": dash}
        traces.append({"name": name, "x": x_values, "y": y_values, "mode": mode, "line": line})
    return Chart(title, traces, {"xaxis": x, "yaxis": y, "showlegend": len(series) > 1} | layout)


def draw_stacked_bars(title: str, times: pl.Series, series: dict[str, pl.Series], unit: str) -> Chart:
    """Return a chart with a bar for each time, on which the series are stacked.

    Args:
        title: The chart's title.
        times: Each bar's time.
        series: The values at those times, by name, from the bottom of the stack up.
        unit: The title of the value axis.
    """
    traces = [
        {"type": "bar", "name": name, "x": times, "y": values, "marker": {"color": colour, "line": {"width": 0}}}
        for colour, (name, values) in zip(COLOURS, series.items(), strict=False)
    ]
    layout = {
        "barmode": "stack",
        "bargap": 0.08,
        "yaxis": make_axis(unit),
        "showlegend": len(series) > 1,
        "hovermode": "x unified",
    }
    return Chart(title, traces, layout)


def draw_network(title: str, drawing: Drawing, groups: dict[Any, str]) -> Chart:
    """Return a searchable chart of a network, with its nodes sized by importance and coloured by community.

    Args:
        title: The chart's title.
        drawing: The network. Its nodes also have `community`, `importance` and `hover` text. The most important
            come first.
        groups: The name of each community that gets a colour. Other nodes are grey.
    """
    relative_importance = pl.col("importance") / pl.col("importance").max()
    nodes = drawing.nodes.with_columns(radius=5 + 22 * relative_importance.sqrt().fill_nan(0))
    traces = [_make_edge_trace(drawing.edges, nodes)]
    others = nodes.filter(~pl.col("community").is_in(list(groups)).fill_null(False))
    if others.height:
        traces.append(_make_node_trace(others, "Others", GREY, "circle"))
    for number, (community, colour) in enumerate(zip(groups, COLOURS, strict=False)):
        members = nodes.filter(community=community)
        if members.height:
            symbol = _SYMBOLS[number // _GROUPS_PER_SYMBOL]
            traces.append(_make_node_trace(members, groups[community], colour, symbol))
    hidden_axis = {"visible": False, "fixedrange": False}
    layout = {
        "height": 680,
        "xaxis": hidden_axis,
        "yaxis": hidden_axis,
        "showlegend": bool(groups),
        "dragmode": "zoom",
        "annotations": _place_labels(nodes),
        "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        "margin": {"l": 0, "r": 0, "t": 10, "b": 0},
    }
    return Chart(title, traces, layout, searchable=True)


def _make_edge_trace(edges: pl.DataFrame, nodes: pl.DataFrame) -> dict[str, Any]:
    """Return the heaviest edges as a single line, which a null breaks after each edge."""
    heaviest = edges.sort("weight", descending=True, maintain_order=True).head(_MAX_EDGES)

    def list_coordinates(axis: str) -> pl.Series:
        start = pl.col("source").replace_strict(nodes["id"], nodes[axis])
        end = pl.col("target").replace_strict(nodes["id"], nodes[axis])
        return heaviest.select(pl.concat_list(start, end, None).explode()).to_series()

    return {
        "x": list_coordinates("x"),
        "y": list_coordinates("y"),
        "mode": "lines",
        "line": {"color": "rgba(110,120,135,0.2)", "width": 0.6},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _make_node_trace(nodes: pl.DataFrame, name: str, colour: str, symbol: str) -> dict[str, Any]:
    """Return the markers of one group of nodes. The grey group comes last in the legend."""
    marker = {
        "color": colour,
        "symbol": symbol,
        "size": nodes["radius"].round(1),
        "opacity": 0.9,
        "line": {"color": "white", "width": 0.6},
    }
    return {
        "x": nodes["x"],
        "y": nodes["y"],
        "mode": "markers",
        "name": name,
        "marker": marker,
        "legendrank": 2 if colour == GREY else 1,
        "customdata": nodes["label"],
        "hovertext": nodes["hover"],
        "hoverinfo": "text",
    }


def _place_labels(nodes: pl.DataFrame) -> list[dict[str, Any]]:
    """Return annotations that name the most important nodes, leaving out any that would overlap an earlier one."""
    placed: list[dict[str, Any]] = []
    for label, x, y in nodes.select("label", "x", "y").head(_LABEL_CANDIDATES).iter_rows():
        has_room = all(abs(x - other["x"]) > _LABEL_WIDTH or abs(y - other["y"]) > _LABEL_HEIGHT for other in placed)
        if has_room and len(placed) < _MAX_LABELS:
            annotation = {
                "x": x,
                "y": y,
                "text": label[:_LABEL_CHARACTERS],
                "showarrow": False,
                "yshift": 17,
                "bgcolor": "rgba(255,255,255,0.8)",
                "font": {"size": 11},
            }
            placed.append(annotation)
    return placed
