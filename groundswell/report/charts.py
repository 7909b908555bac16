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
_SYMBOLS = ("circle", "diamond", "square", "circle")
_DASHES = ("solid", "dash", "dot", "dashdot")
_LABELLED_NODES = 9
_LABEL_WIDTH = 420
_LABEL_HEIGHT = 110
_MOST_EDGES = 3000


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
    """Horizontal bars, the first on top. Each label sits above its bar, so it has room on a phone."""
    labels = list(labels)
    values = list(values)
    places = list(range(len(labels)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": places,
        "x": values,
        "width": 0.36,
        "marker": {"color": colours},
        "hoverinfo": "skip",
    }
    trace |= {
        "text": [f"{value:{style}}" for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
    }
    notes = [
        {"x": 0, "xref": "paper", "y": place - 0.45, "text": label, "showarrow": False, "xanchor": "left"}
        for place, label in zip(places, labels, strict=True)
    ]
    layout = {
        "height": 70 + 38 * len(labels),
        "annotations": notes,
        "yaxis": {"visible": False, "range": [len(labels) - 0.6, -0.8]},
        "xaxis": make_axis(unit, showgrid=False, showticklabels=False),
        "margin": {"l": 4, "r": 48, "t": 4, "b": 30},
    }
    return Chart(title, [trace], layout)


def draw_lines(
    title: str, series: dict[str, tuple[Any, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Chart:
    """Return a chart with a line for each series of x and y values. `x` and `y` are its axes."""
    traces = [
        {
            "name": name,
            "x": xs,
            "y": ys,
            "mode": "lines+markers" if len(xs) < 25 else "lines",
            "line": {"color": COLOURS[number % len(COLOURS)], "dash": _DASHES[number // 2 % len(_DASHES)]},
        }
        for number, (name, (xs, ys)) in enumerate(series.items())
    ]
    return Chart(title, traces, {"xaxis": x, "yaxis": y, "showlegend": len(series) > 1} | layout)


def draw_stacked_bars(title: str, times: pl.Series, series: dict[str, pl.Series], unit: str) -> Chart:
    """Return a chart with a bar for each time, on which the series are stacked."""
    traces = [
        {"type": "bar", "name": name, "x": times, "y": values, "marker": {"color": colour, "line": {"width": 0}}}
        for colour, (name, values) in zip(COLOURS, series.items(), strict=False)
    ]
    return Chart(
        title,
        traces,
        {
            "barmode": "stack",
            "bargap": 0.08,
            "yaxis": make_axis(unit),
            "showlegend": len(series) > 1,
            "hovermode": "x unified",
        },
    )


def draw_network(title: str, drawing: Drawing, groups: dict[Any, str]) -> Chart:
    """Nodes carry `importance` and `hover`, most important first.

    The communities in `groups` get a colour and a name.
    """
    nodes = drawing.nodes.with_columns(
        radius=5 + 22 * (pl.col("importance") / pl.col("importance").max()).sqrt().fill_nan(0)
    )
    ends = drawing.edges.sort("weight", descending=True, maintain_order=True).head(_MOST_EDGES)
    path = {
        name: ends.select(
            pl.concat_list(
                *(pl.col(end).replace_strict(nodes["id"], nodes[name]) for end in ("source", "target")), None
            ).explode()
        ).to_series()
        for name in "xy"
    }
    traces = [
        path
        | {
            "mode": "lines",
            "line": {"color": "rgba(110,120,135,0.2)", "width": 0.6},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    styles = [(nodes.filter(~pl.col("community").is_in(list(groups)).fill_null(False)), "Others", GREY, "circle")]
    styles += [
        (nodes.filter(community=group), name, colour, _SYMBOLS[number // 3])
        for number, ((group, name), colour) in enumerate(zip(groups.items(), COLOURS, strict=False))
    ]
    for members, name, colour, symbol in styles:
        if members.height:
            marker = {
                "color": colour,
                "symbol": symbol,
                "size": members["radius"].round(1),
                "opacity": 0.9,
                "line": {"color": "white", "width": 0.6},
            }
            trace = {
                "x": members["x"],
                "y": members["y"],
                "mode": "markers",
                "name": name,
                "marker": marker,
                "legendrank": 2 if colour == GREY else 1,
            }
            traces.append(trace | {"customdata": members["label"], "hovertext": members["hover"], "hoverinfo": "text"})
    hidden = {"visible": False, "fixedrange": False}
    layout = {
        "height": 680,
        "xaxis": hidden,
        "yaxis": hidden,
        "showlegend": bool(groups),
        "dragmode": "zoom",
        "annotations": _place_labels(nodes),
    }
    return Chart(
        title,
        traces,
        layout
        | {
            "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
            "margin": {"l": 0, "r": 0, "t": 10, "b": 0},
        },
        searchable=True,
    )


def _place_labels(nodes: pl.DataFrame) -> list[dict[str, Any]]:
    """Names on the most important nodes, as far as they don't overlap."""
    placed: list[dict[str, Any]] = []
    for label, x, y in nodes.select("label", "x", "y").head(60).iter_rows():
        if len(placed) < _LABELLED_NODES and all(
            abs(x - other["x"]) > _LABEL_WIDTH or abs(y - other["y"]) > _LABEL_HEIGHT for other in placed
        ):
            placed.append(
                {
                    "x": x,
                    "y": y,
                    "text": label[:28],
                    "showarrow": False,
                    "yshift": 17,
                    "bgcolor": "rgba(255,255,255,0.8)",
                    "font": {"size": 11},
                }
            )
    return placed
