"""An event's segments, and the segment that each tweet is about."""

from typing import TYPE_CHECKING

from groundswell.analyses import files
from groundswell.analyses.columns import TERMS, TWEET_ID
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import AlignmentSettings, Compare
from groundswell.graph.model import TWEET
from groundswell.graph.schema import Column, Node, Relationship, Table
lazy from groundswell.analytics.events.alignment import build_alignment_tables, fit_alignment, summarise_alignment
lazy from groundswell.analytics.events.checks import check_alignment
lazy from groundswell.report.sections import alignment

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

SEGMENT = Node(
    "segments",
    "Segment",
    (
        Column("id", "integer", "From 0, in order"),
        Column(
            "first_paragraph",
            "integer",
            "Its first paragraph, from 0; without a transcript, its first slice of the stream",
        ),
        Column("last_paragraph", "integer", "Its last paragraph"),
        Column("start", "time", "When it began, where times are known"),
        Column("end", "time", "When it ended, where times are known"),
        TERMS,
        Column("opening", "text", "Its first words"),
        Column("tweets", "integer", "Specific tweets that refer to it"),
    ),
)
ALIGNED = (
    Column("segment", "integer", "The segment to which it most likely refers"),
    Column("p_specific", "number", "Probability that it is about a segment rather than the event at large"),
)
REFERS_TO = Relationship("segment_tweets", "REFERS_TO", TWEET, SEGMENT, names=("tweet", "segment"))
_TIMING = Column("timing", "text", "Whether its segment was `past`, `current` or `coming`", holds="public")
SEGMENTS = Table.from_graph(SEGMENT)
ALIGNMENT = Table("alignment", (TWEET_ID, *ALIGNED, _TIMING))


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    topics = setup.get(AlignmentSettings).topics
    alignment = fit_alignment(inputs.data.activity, setup.files.get("transcript"), topics, setup.seed)
    tables = build_alignment_tables(alignment)
    checks = check_alignment(alignment.texts, alignment.fit, setup.seed) if setup.get(Compare).compare else None
    summary = summarise_alignment(alignment, tables["alignment"]["timing"], checks)
    return Result(tables | {"tweets": tables["alignment"]}, summary, alignment)


def _present() -> Presentation:
    return alignment


ANALYSIS = Analysis(
    name="alignment",
    title="segments",
    command="events align",
    purpose="Segment a transcript, or the stream itself, and find the segment that each tweet is about.",
    order=80,
    compute=_compute,
    present=_present,
    settings=(AlignmentSettings, Compare),
    files={"transcript": files.read_transcript},
    tables=(SEGMENTS, ALIGNMENT, Table.from_graph(REFERS_TO)),
    properties={TWEET: ALIGNED},
    nodes=(SEGMENT,),
    relationships=(REFERS_TO,),
    preview=("segments", "first_paragraph", "terms", "tweets"),
    runs_if_given=("transcript",),
    works_without_data=True,
)
