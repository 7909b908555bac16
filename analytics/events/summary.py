"""The summaries of the four analyses of events."""

from typing import Literal, NotRequired, TypedDict

from groundswell.analytics.learning.scores import Estimate, Scores


class EventSummary(TypedDict):
    """What `events detect` found."""

    bin: str
    count: int
    min_novelty: float


class Topic(TypedDict):
    """A topic, by its top terms."""

    terms: list[str]


class SpecificShare(TypedDict):
    """The share of tweets that are about a segment, in the stretch of tweets that begins `at` a time."""

    at: str
    share: float


class Forecast(TypedDict):
    """A forecast made halfway through the event for its next twentieth, beside the mean so far."""

    terms: list[str]
    topic_distance: dict[Literal["forecast", "mean_so_far"], float]
    tweets: dict[Literal["forecast", "mean_so_far", "actual"], float]


class AlignmentChecks(TypedDict):
    """An alignment beside simpler methods, and with part of the data. The last four need enough tweets."""

    coherence: dict[Literal["et_lda", "lda"], float | None]
    pk_from_ours: dict[Literal["equal_windows", "lexical_cohesion"], float]
    agreement_with_lda: NotRequired[float | None]
    pk_with_a_quarter_of_the_tweets: NotRequired[float]
    same_kind_with_half_the_transcript: NotRequired[float]
    forecast: NotRequired[Forecast | None]


class AlignmentSummary(TypedDict):
    """What `events align` found."""

    paragraphs: int
    segments: int
    tweets: int
    has_times: bool
    specific_share: float | None
    topics: list[Topic]
    specific_over_time: list[SpecificShare]
    # The shares of specific tweets whose segment was `past`, `current` and `coming`.
    references: dict[str, float] | None
    # None without `--compare`.
    checks: AlignmentChecks | None


class GroupSentiment(TypedDict):
    """The sentiment of the tweets nearest to a segment or topic."""

    terms: list[str]
    tweets: int
    sentiment: str | None
    p_positive: float | None


class MethodAccuracy(TypedDict):
    """A method's accuracy on labels that it didn't see: for tweets, and for the majorities of segments and topics."""

    method: str
    tweets: Estimate
    segments: float | None
    topics: float | None


class SentimentSummary(TypedDict):
    """What `events sentiment` found. With too few labels, `methods` is empty."""

    labels: int
    judged: int
    unjudged: int
    positive_share: float
    segments: list[GroupSentiment]
    topics: list[GroupSentiment]
    held_out: int
    held_out_positives: int
    methods: list[MethodAccuracy]


class JoiningWeight(TypedDict):
    """A feature's effect on the log odds of joining, for one standard deviation more."""

    group: str
    feature: str
    weight: float
    p_value: float


class VolumeScore(TypedDict):
    """How well none, few and many posts were told apart."""

    accuracy: float
    macro_f1: float


class EventEngagementSummary(TypedDict):
    """What `events engagement` found. Until a later event is over, `models` and `volume` are empty."""

    events: dict[Literal["earlier", "later"], int]
    weights: list[JoiningWeight]
    models: dict[str, Scores]
    volume: dict[str, VolumeScore]
