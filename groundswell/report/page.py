"""Sections become one HTML file that asks the network for nothing."""

import html
import json
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from groundswell.report.parts import Chart, ReportData, Section
from groundswell.report.sections import DESCRIPTIVE, PREDICTIVE, closing

_OPENING_FINDINGS = 5


def render(data: ReportData, *, synthetic: bool = False, only: Sequence[str] = ()) -> str:
    """The whole report, or `only` the sections of the named analyses."""
    predicted = [
        build(data) for name, build in PREDICTIVE.items() if name in data.details and (not only or name in only)
    ]
    described = [] if only else [build(data) for build in DESCRIPTIVE]
    # A section that only says what is missing goes after those with something to show.
    sections = sorted([*described, *predicted], key=lambda each: all(block.kind == "missing" for block in each.blocks))
    sections += [] if only else [closing.gaps(data), closing.methods(data)]
    findings = [finding for section in sections for finding in section.findings]
    chosen = sorted(findings, reverse=True)[:_OPENING_FINDINGS]
    title = sections[0].title if only else "Campaign report"
    return page(
        title,
        sections,
        closing.scope(data),
        [finding[1] for finding in findings if finding in chosen],
        synthetic=synthetic,
    )


def page(
    title: str, sections: list[Section], subtitle: str = "", findings: Sequence[str] = (), *, synthetic: bool = False
) -> str:
    return (
        templates()
        .get_template("report.html")
        .render(title=title, subtitle=subtitle, sections=sections, findings=findings, synthetic=synthetic)
    )


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"figure": figure, "cell": _cell}
    environment.globals["plotly"] = plotly_script
    return environment


@cache
def plotly_script() -> str:
    """plotly.js, found without importing its Python package, which is slow."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def figure(chart: Chart) -> str:
    return json.dumps(_as_text({"data": chart.traces, "layout": chart.layout}), separators=(",", ":"))


def _as_text(value: Any) -> Any:
    """Plotly reads tags in any string, so each is escaped; a line break is the only markup."""
    match value:
        case str():
            return html.escape(value, quote=False).replace("\n", "<br>")
        case dict():
            return {name: _as_text(item) for name, item in value.items()}
        case list() | tuple() | pl.Series():
            return [_as_text(item) for item in value]
        case float():
            return float(f"{value:.6g}") if abs(value) < float("inf") else None
        case date():
            return str(value).removesuffix("+00:00")
    return _as_text(value.tolist()) if hasattr(value, "tolist") else value


def _cell(value: Any) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return (
                f"{value:,.0f}"
                if abs(value) >= 100
                else f"{value:.1f}"
                if abs(value) >= 10
                else f"{value:.2f}"
                if abs(value) >= 1
                else f"{value:.3f}"
            )
        case datetime():
            return f"{value.day} {value:%b %Y, %H:%M}"
        case list():
            return ", ".join(map(str, value))
    return str(value)
