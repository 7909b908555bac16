"""Bursts of related terms."""

from typing import TYPE_CHECKING

from groundswell.analyses.columns import TERMS
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import DetectSettings
from groundswell.graph.model import TWEET
from groundswell.graph.schema import Column, Node, Relationship, Table
lazy from groundswell.analytics.events.detection import detect_events
lazy from groundswell.analytics.events.stream import Stream
lazy from groundswell.report.sections import events

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

EVENT = Node(
    "events",
    "Event",
    (
        Column("id", "integer", "From 0, in order of start"),
        Column("start", "time", "Start of its first bin"),
        Column("end", "time", "End of its last bin"),
        TERMS,
        Column("novelty", "number", "The highest z-score of its terms' MACD histogram against their own past"),
        Column("tweets", "integer", "Posts in its span that carry its terms"),
        Column("users", "integer", "Their distinct authors"),
        Column("growth", "number", "Posts that were expected after its first bin, from earlier events"),
        Column("latitude", "number", "The centre of its located posts, if they gather in one place", holds="private"),
        Column("longitude", "number", "The centre of its located posts, if they gather in one place", holds="private"),
        Column("density", "number", "Share of its located posts within 25 km of their centre"),
    ),
)
ABOUT = Relationship("event_tweets", "ABOUT", TWEET, EVENT, names=("tweet", "event"))


def _compute(inputs: Inputs) -> Result:
    return detect_events(Stream(inputs.data.activity), inputs.setup.get(DetectSettings).bin, inputs.setup.seed)


def _present() -> Presentation:
    return events


ANALYSIS = Analysis(
    name="events",
    title="events",
    command="events detect",
    purpose="Find bursts of related terms.",
    order=60,
    compute=_compute,
    present=_present,
    settings=(DetectSettings,),
    tables=(Table.from_graph(EVENT), Table.from_graph(ABOUT)),
    nodes=(EVENT,),
    relationships=(ABOUT,),
    preview=("events", "start", "end", "terms", "novelty", "tweets"),
)
