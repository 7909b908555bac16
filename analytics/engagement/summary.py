"""The summaries of the engagement models, of their explanation, and of the advice on a draft."""

from typing import Literal, NotRequired, TypedDict

from groundswell.analytics.learning.scores import CalibrationCurve, PrecisionRecallCurve, Scores

EditKind = Literal["add_hashtag", "post_at", "add_picture", "ask_question", "open_with_text", "drop_link", "add_link"]


class ClassCounts(TypedDict):
    """How many posts are known to have got a response, and how many to have got none."""

    positives: int
    negatives: int


class HeldOutTest(TypedDict):
    """How a model did on the latest fifth of the posts."""

    # `model` knows no outcome after the split, and `updated_history` learns each as it becomes known.
    scores: dict[Literal["model", "metadata_alone", "updated_history", "unseen_authors"], Scores]
    calibration: CalibrationCurve


class ResponseRate(TypedDict):
    """How often the posts of one period of the day or week got a response."""

    # The first of three hours, or the weekday from 0 for Monday.
    period: int
    rate: float
    posts: int


class EngagementSummary(TypedDict):
    """What `engagement train` found. Its dictionaries are keyed by the columns of `scores`."""

    posts: int
    outcomes_from: dict[str, str]
    left_out: dict[str, ClassCounts]
    tests: dict[str, HeldOutTest | None]
    uses_collected_counts: bool
    by_hour: list[ResponseRate]
    by_weekday: list[ResponseRate]


class SchemeScore(TypedDict):
    """A row of the table `schemes`."""

    scheme: str
    accounts: str
    accuracy: float
    low: float
    high: float
    f1: float
    mcnemar_p: float | None
    cases: int


class GroupScore(TypedDict):
    """A row of the table `feature_groups`."""

    experiment: str
    features: str
    auc: float
    low: float
    high: float
    average_precision: float


# The groups whose features are named by words from the data.
SUBJECT_GROUPS = ("topic", "soft_cluster", "hard_cluster")


class FeatureWeight(TypedDict):
    """A row of the table `weights`."""

    group: str
    name: str
    weight: float
    standard_error: float
    p_value: float


class ExplanationSummary(TypedDict):
    """What `engagement explain` found."""

    target: str
    schemes: list[SchemeScore]
    # Differences in accuracy between schemes, such as `all_over_user`.
    margins: dict[str, float]
    groups: list[GroupScore]
    # The curve after each group of features is added.
    curves: dict[str, PrecisionRecallCurve]
    # The strongest weights that differ from zero at p < 0.05, from most helpful to most harmful.
    weights: list[FeatureWeight]


class Factor(TypedDict):
    """A feature, or a whole group of them, that moved a draft's log odds."""

    group: str
    log_odds: float
    feature: NotRequired[str]
    value: NotRequired[float]
    # For a topic or a cluster of hashtags.
    terms: NotRequired[list[str]]


class Suggestion(TypedDict):
    """An edit of a draft, and the change in its probability."""

    kind: EditKind
    # The hashtag to add, or the hour in UTC to post at.
    value: str | int | None
    change: float


class Advice(TypedDict):
    """What helps and hurts a draft's `target`, and the edits that go with doing better."""

    target: str
    helps: list[Factor]
    hurts: list[Factor]
    suggestions: list[Suggestion]
