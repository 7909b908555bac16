"""Events on a timeline and a map."""

from datetime import timedelta
from typing import Any

import polars as pl

from groundswell.analytics.collection import find_collection_hashtags
from groundswell.analytics.events.summary import EventSummary
from groundswell.report import charts
from groundswell.report.parts import Block, Chart, Finding, Missing, ReportData, Section, TableBlock, Text
from groundswell.report.phrases import format_day, format_moment
from groundswell.report.sections.activity import find_periods_to_draw

_EVENTS_DRAWN = 60
_EVENTS_LABELLED = 6
_EVENTS_LISTED = 12


def describe_findings(summary: EventSummary) -> list[str]:
    """Say how many events were found."""
    return [f"Found {summary['count']:,} events, in bins of {summary['bin']}."]


def describe_method(summary: EventSummary) -> str:
    """Say what counted as an event."""
    return (
        f"Events are groups of terms whose MACD histogram, in bins of {summary['bin']}, "
        f"had a z-score of {summary['min_novelty']:g} or more against its own past (DeMA)."
    )


def build_sections(data: ReportData, summary: EventSummary) -> list[Section]:
    """Return the section with the timeline, the most novel events, and where they happened."""
    events = data.tables["events"].sort("novelty", "id", descending=[True, False])
    if events.is_empty():
        return [Section("Events", [Missing("No group of terms rose clearly above its usual rhythm.")])]
    # The hashtags that the posts were collected by rise with every event, so they go last in each one's name.
    is_everywhere = pl.element().is_in(find_collection_hashtags(data.activity)["name"].to_list())
    events = events.with_columns(pl.col("terms").list.eval(pl.element().sort_by(is_everywhere, maintain_order=True)))
    events = events.with_columns(
        about=pl.col("terms").list.head(4).list.join(", "),
        dot_size=7 + 26 * (pl.col("tweets") / pl.col("tweets").max()).sqrt(),
    )
    drawn = events.head(_EVENTS_DRAWN)
    definition = "An event is a group of words that many people suddenly use, beyond their daily and weekly rhythm."
    blocks: list[Block] = [Text(" ".join([*describe_findings(summary), definition]))]
    periods = find_periods_to_draw(data)
    for start, end in periods:
        in_period = drawn.filter(pl.col("start").is_between(start, end, "left"))
        if in_period.height:
            blocks.append(_draw_timeline(f"The timeline from {format_day(start)}", in_period))
    if not periods:
        blocks.append(_draw_timeline("The timeline", drawn))
    listed = events.head(_EVENTS_LISTED).sort("id")
    listed = listed.select(Began="start", About="about", Posts="tweets", People="users", Novelty="novelty")
    blocks.append(TableBlock("The most novel events, in order (UTC)", listed))
    if "latitude" in drawn.columns and drawn["latitude"].count():
        blocks.append(_draw_map(drawn.drop_nulls("latitude")))

    top = events.row(0, named=True)
    when = format_day(top["start"]) if top["end"] - top["start"] >= timedelta(days=1) else format_moment(top["start"])
    finding = f"The most striking event began on {when}: {top['users']:,} people posted about {top['about']}."
    return [Section("Events", blocks, [Finding(92, finding)])]


def _make_dots(events: pl.DataFrame, x: str, y: str) -> dict[str, Any]:
    return {
        "mode": "markers",
        "x": events[x],
        "y": events[y],
        "hoverinfo": "text",
        "hovertext": events.select(pl.format("{}\n{} posts by {} people", "about", "tweets", "users")).to_series(),
        "marker": {"size": events["dot_size"], "color": charts.COLOURS[0], "opacity": 0.7},
    }


def _draw_timeline(title: str, events: pl.DataFrame) -> Chart:
    labels = [
        {"x": start, "y": novelty, "text": terms[0], "showarrow": False, "yshift": 12 + size / 2}
        for start, novelty, terms, size in events.select("start", "novelty", "terms", "dot_size")
        .head(_EVENTS_LABELLED)
        .rows()
    ]
    layout = {"yaxis": charts.make_axis("novelty", rangemode="tozero"), "annotations": labels}
    return Chart(f"{title}: larger dots drew more posts", [_make_dots(events, "start", "novelty")], layout)


def _draw_map(events: pl.DataFrame) -> Chart:
    labels = {
        "mode": "markers+text",
        "text": events["terms"].list.first(),
        "textposition": "top center",
        "cliponaxis": False,
    }
    layout = {
        "xaxis": charts.make_axis("longitude"),
        "yaxis": charts.make_axis("latitude", scaleanchor="x"),
        "height": 400,
    }
    return Chart("Where events happened", [_make_dots(events, "longitude", "latitude") | labels], layout)
