"""Who will post about an event, and how much."""

from dataclasses import replace
from typing import TYPE_CHECKING

from groundswell.analyses import events, files
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import (
    Compare,
    EventListSettings,
    TextSettings,
    parse_duration,
)
from groundswell.graph.model import USER
from groundswell.graph.schema import Column, Table
lazy from groundswell.analytics.events.event_cases import target_detected_events, target_listed_events
lazy from groundswell.analytics.events.event_engagement import predict_event_engagement
lazy from groundswell.analytics.events.stream import Stream
lazy from groundswell.analytics.timeline import to_milliseconds
lazy from groundswell.report.sections import event_engagement

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

JOINING = (Column("p_join", "number", "Probability of posting about the latest event, as known at its start"),)
_TABLE = Table(
    "event_engagement",
    (
        Column("event", "integer", "The event's number"),
        Column("user", "text", "The user's id", holds="user"),
        Column("probability", "number", "That the user posts about it, from what preceded it"),
        Column("expected_posts", "number", "How many posts they were expected to make"),
        Column("volume", "text", "The likeliest of `none`, `few` and `many`", holds="public"),
        Column("rank_in_event", "integer", "Whom to alert first"),
        Column("rank_for_user", "integer", "The event's place among those listed for this user"),
        Column("posts", "integer", "How many posts they made; null for an event still to come"),
    ),
    order_by=("event", "rank_in_event"),
)


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    tables = {}
    if "events" in setup.files:
        stream = Stream(inputs.data.activity)
        targets = target_listed_events(stream, setup.files["events"])
    else:
        detected = inputs.compute_needed(events.ANALYSIS)
        stream = detected.model
        tables["events"] = detected.tables["events"]
        bin_width = to_milliseconds(parse_duration(detected.summary["bin"]))
        targets = target_detected_events(stream, tables["events"], bin_width)
    result = predict_event_engagement(stream, targets, setup.lexicon, setup.seed, compare=setup.get(Compare).compare)
    return replace(result, tables=result.tables | tables)


def _present() -> Presentation:
    return event_engagement


ANALYSIS = Analysis(
    name="event_engagement",
    title="predictions of who joins events",
    command="events engagement",
    purpose="Predict who will post about an event, and how much.",
    order=70,
    compute=_compute,
    present=_present,
    settings=(EventListSettings, TextSettings, Compare),
    files={"events": files.read_events, "dic": files.read_word_lists},
    needs=(events.ANALYSIS,),
    tables=(_TABLE, Table.from_graph(events.EVENT)),
    properties={USER: JOINING},
    preview=("event_engagement", "event", "user", "probability", "volume"),
)
