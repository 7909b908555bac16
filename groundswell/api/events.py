"""The event verbs."""

from groundswell.analytics.activity import Activity
from groundswell.analytics.events import detection, joining
from groundswell.analytics.events.alignment import Alignment
from groundswell.analytics.events.sentiment import read_crowd
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.result import Result
from groundswell.analytics.settings import AlignSettings, DetectSettings, JoinSettings, SentimentSettings
from groundswell.api.job import Job, job
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import publish
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.predictions import ALIGNMENT, EVENTS, PARTICIPATION, SENTIMENT
from groundswell.loaders.option_tables import read_events, read_labels
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.transcripts import read_transcript


def detect(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        found = predict_events(work).tables
        tables = publish(
            work,
            "events",
            found | {"event_tweets": found["event_tweets"].select(tweet="source", event="target")},
            [EVENTS],
        )
    return work.outcome(tables)


def align(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True, may_be_empty="transcript" in request.given) as work:
        found = predict_alignment(work).tables
        tables = publish(work, "alignment", {name: found[name] for name in ("segments", "alignment")}, [ALIGNMENT])
    return work.outcome(tables)


def sentiment(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        found = predict_sentiment(work).tables | predict_alignment(work).tables
        tables = publish(
            work,
            "sentiment",
            {
                name: found[name]
                for name in ("sentiment", "segment_sentiment", "topic_sentiment", "segments", "alignment")
            },
            [ALIGNMENT],
        )
    return work.outcome(tables)


def engagement(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        found = {"event_engagement": predict_joining(work).tables["event_engagement"]}
        tables = publish(
            work,
            "event_engagement",
            found | ({"events": work.results[EVENTS].tables["events"]} if EVENTS in work.results else {}),
            [PARTICIPATION],
        )
    return work.outcome(tables)


def _stream(work: Job) -> Stream:
    return work.once(Stream, lambda: Stream(work.activity))


def predict_events(work: Job) -> Result:
    return work.results.get(EVENTS) or work.predict(
        EVENTS,
        "Detecting events",
        lambda: detection.detect(_stream(work), work.request[DetectSettings].bin, work.window.seed),
    )


def predict_joining(work: Job) -> Result:
    if (listed := work.request[JoinSettings].events) is None:
        width = _stream(work).bin_width(work.request[DetectSettings].bin)
        events = predict_events(work).tables["events"]
    else:
        events, width = read_events(listed, work.request[LoadOptions]), None

    def compute() -> Result:
        return joining.predict_joining(
            _stream(work), joining.occasions_of(_stream(work), events, width), work.lexicon, work.window.seed
        )

    return work.predict(PARTICIPATION, "Predicting who joins events", compute)


def _alignment(work: Job) -> Alignment:
    def make(activity: Activity) -> Alignment:
        settings = work.request[AlignSettings]
        transcript = (
            None
            if settings.transcript is None
            else read_transcript(settings.transcript, settings.starts_at, work.request[LoadOptions])
        )
        return Alignment.of(activity, transcript, settings.topics, work.window.seed)

    return work.once(Alignment, lambda: make(work.activity))


def predict_alignment(work: Job) -> Result:
    return work.predict(ALIGNMENT, "Aligning tweets with segments", lambda: _alignment(work).result(work.window.seed))


def predict_sentiment(work: Job) -> Result:
    given = work.request[SentimentSettings].labels
    labels = None if given is None else read_labels(given, work.request[LoadOptions])
    return work.predict(
        SENTIMENT, "Reading the crowd's sentiment", lambda: read_crowd(_alignment(work), labels, work.window.seed)
    )
