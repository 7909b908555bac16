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

from groundswell.report import closing
from groundswell.report.parts import Chart, ReportData, Section

_OPENING_FINDINGS = 5


def render_report(data: ReportData, sections: list[Section], methods: list[str], missing_results: list[str]) -> str:
    """Return the whole report.

    Args:
        data: What it is made from.
        sections: The sections of the analyses.
        methods: Each analysis's account of its method.
        missing_results: A sentence for each result that the report doesn't show.
    """
    # A section that only says what is missing goes after those with something to show.
    ordered = sorted(sections, key=lambda section: all(block.kind == "missing" for block in section.blocks))
    ordered += [closing.build_gaps_section(data, missing_results), closing.build_methods_section(data, methods)]
    return _render_with_findings("Campaign report", data, ordered)


def render_part(data: ReportData, sections: list[Section]) -> str:
    """Return the page of one command, which is titled after its last section."""
    return _render_with_findings(sections[-1].title, data, sections)


def _render_with_findings(title: str, data: ReportData, sections: list[Section]) -> str:
    findings = [finding for section in sections for finding in section.findings]
    strongest = sorted(findings, reverse=True)[:_OPENING_FINDINGS]
    opening = [finding.text for finding in findings if finding in strongest]
    return render_page(
        title,
        sections,
        closing.describe_scope(data),
        opening,
        synthetic=data.synthetic,
        pseudonymised=data.pseudonymised,
    )


def render_page(
    title: str,
    sections: list[Section],
    subtitle: str = "",
    findings: Sequence[str] = (),
    *,
    synthetic: bool = False,
    pseudonymised: bool = False,
) -> str:
    """Return sections as one HTML page, under a title, a subtitle and the opening findings."""
    return (
        load_templates()
        .get_template("report.html")
        .render(
            title=title,
            subtitle=subtitle,
            sections=sections,
            findings=findings,
            synthetic=synthetic,
            pseudonymised=pseudonymised,
        )
    )


@cache
def load_templates() -> Environment:
    """Return the templates, in which all values are escaped."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"figure": encode_figure, "cell": _format_cell}
    environment.globals["plotly"] = read_plotly_script
    return environment


@cache
def read_plotly_script() -> str:
    """plotly.js, found without importing its Python package, which is slow."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def encode_figure(chart: Chart) -> str:
    """Return a chart as the JSON that plotly.js takes."""
    return json.dumps(_escape_markup({"data": chart.traces, "layout": chart.layout}), separators=(",", ":"))


def _escape_markup(value: Any) -> Any:
    """Plotly reads tags in any string, so each is escaped; a line break is the only markup."""
    match value:
        case str():
            return html.escape(value, quote=False).replace("\n", "<br>")
        case dict():
            return {name: _escape_markup(item) for name, item in value.items()}
        case list() | tuple() | pl.Series():
            return [_escape_markup(item) for item in value]
        case float():
            return float(f"{value:.6g}") if abs(value) < float("inf") else None
        case date():
            return str(value).removesuffix("+00:00")
    return _escape_markup(value.tolist()) if hasattr(value, "tolist") else value


def _format_cell(value: Any) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return _format_number(value)
        case datetime():
            return f"{value.day} {value:%b %Y, %H:%M}"
        case list():
            return ", ".join(map(str, value))
    return str(value)


def _format_number(value: float) -> str:
    """Return a number with three or more significant digits, but at most three decimals."""
    for least, decimals in ((100, 0), (10, 1), (1, 2)):
        if abs(value) >= least:
            return f"{value:,.{decimals}f}"
    return f"{value:.3f}"
