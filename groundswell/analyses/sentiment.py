"""The sentiment of tweets, segments and topics."""

from dataclasses import replace
from typing import TYPE_CHECKING

from groundswell.analyses import alignment, files
from groundswell.analyses.columns import TERMS, TWEET_ID
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import (
    Compare,
    SentimentSettings,
)
from groundswell.graph.model import TWEET
from groundswell.graph.schema import Column, Table
lazy from groundswell.analytics.events.sentiment import predict_sentiment
lazy from groundswell.report.sections import sentiment

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

SENTIMENT = (
    Column(
        "sentiment", "text", "`positive` or `negative`; for a segment or topic near to even, `mixed`", holds="public"
    ),
    Column("p_positive", "number", "Probability that it is positive"),
)
_LABELLED = Column("labelled", "flag", "Whether the sentiment is the user's own label")
_OF_GROUP = (
    TERMS,
    Column("tweets", "integer", "Tweets that count towards it"),
    *SENTIMENT,
    Column("socsent", "number", "The plain factorisation's positive share, for comparison: it varies much by seed"),
)


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    aligned = inputs.compute_needed(alignment.ANALYSIS)
    result = predict_sentiment(aligned.model, setup.files.get("labels"), setup.seed, compare=setup.get(Compare).compare)
    return replace(result, tables=aligned.tables | result.tables | {"tweets": result.tables["sentiment"]})


def _present() -> Presentation:
    return sentiment


ANALYSIS = Analysis(
    name="sentiment",
    title="sentiment scores",
    command="events sentiment",
    purpose="Give the sentiment of tweets, segments and topics.",
    order=90,
    compute=_compute,
    present=_present,
    settings=(SentimentSettings, Compare),
    files={"labels": files.read_labels},
    needs=(alignment.ANALYSIS,),
    tables=(
        Table("sentiment", (TWEET_ID, *SENTIMENT, _LABELLED)),
        Table("segment_sentiment", (Column("segment", "integer", "The segment's id"), *_OF_GROUP)),
        Table("topic_sentiment", (Column("topic", "integer", "The topic's number"), *_OF_GROUP)),
        alignment.SEGMENTS,
        alignment.ALIGNMENT,
    ),
    properties={TWEET: SENTIMENT},
    preview=("segment_sentiment", "segment", "terms", "tweets", "sentiment", "p_positive"),
    runs_if_given=("transcript", "labels"),
)
