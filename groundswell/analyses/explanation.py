"""What goes with engagement. Only its summary is stored."""

from typing import TYPE_CHECKING

from groundswell.analyses import files
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import EngagementSettings, TextSettings
from groundswell.graph.schema import Column, Table
lazy from groundswell.analytics.engagement.examples import build_examples
lazy from groundswell.analytics.engagement.explanation import explain_engagement
lazy from groundswell.report.sections import explanation

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

_INTERVAL = (Column("low", "number", "Lower end of its 95% interval"), Column("high", "number", "Upper end"))
_FEATURES = Column("features", "text", "Which features the model had", holds="public")
_SCHEMES = Table(
    "schemes",
    (
        Column("scheme", "text", "Which groups of features the SVM had", holds="public"),
        Column("accounts", "text", "`all` or `verified`", holds="public"),
        Column("accuracy", "number", "On balanced classes from the latest fifth of posts"),
        *_INTERVAL,
        Column("f1", "number", "F1 of the retweeted class"),
        Column("mcnemar_p", "number", "McNemar's test against the scheme All"),
        Column("cases", "integer", "Test posts"),
    ),
)
_FEATURE_GROUPS = Table(
    "feature_groups",
    (
        Column("experiment", "text", "`added`, `left out` or `model`", holds="public"),
        _FEATURES,
        Column("auc", "number", "On the latest fifth of posts"),
        *_INTERVAL,
        Column("average_precision", "number", "On the same posts"),
    ),
)
_PRECISION_RECALL = Table(
    "precision_recall",
    (
        _FEATURES,
        Column("recall", "number", "Share of responses found"),
        Column("precision", "number", "At that recall"),
    ),
)
_WEIGHTS = Table(
    "weights",
    (
        Column("group", "text", "The group of features", holds="public"),
        Column("name", "text", "The feature; a topic or cluster by its top terms", holds="words"),
        Column("weight", "number", "Change in log odds for one standard deviation more"),
        Column("standard_error", "number", "Of the weight"),
        Column("p_value", "number", "Wald's test that the weight is zero"),
    ),
)


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    within = setup.get(EngagementSettings).within
    examples = build_examples(inputs.data.activity_with_outcomes, setup.lexicon, within, setup.seed)
    return explain_engagement(examples, setup.seed)


def _present() -> Presentation:
    return explanation


ANALYSIS = Analysis(
    name="explanation",
    title="explanations of engagement",
    command="engagement explain",
    purpose="Show which groups of features, words, topics and hashtags go with engagement.",
    order=30,
    compute=_compute,
    present=_present,
    settings=(EngagementSettings, TextSettings),
    files={"dic": files.read_word_lists},
    tables=(_WEIGHTS, _SCHEMES, _FEATURE_GROUPS, _PRECISION_RECALL),
    preview=("schemes", "scheme", "accuracy", "f1", "mcnemar_p"),
    runs_if_given=(),
)
