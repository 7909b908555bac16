"""Petitions for each user."""

from typing import TYPE_CHECKING

from groundswell.analyses import petitions
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import Compare, RecommendSettings
from groundswell.graph.model import PETITION, USER
from groundswell.graph.schema import Column, Relationship, Table
lazy from groundswell.analytics.petitions.comparison import compare_with_paper
lazy from groundswell.analytics.petitions.evaluation import evaluate_recommender
lazy from groundswell.analytics.petitions.recommender import Recommender
lazy from groundswell.report.reasons import describe_recommendation_reasons
lazy from groundswell.report.sections import recommendations

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

RECOMMENDED = Relationship(
    "recommendations",
    "RECOMMENDED",
    USER,
    PETITION,
    (
        Column("rank", "integer", "From 1"),
        Column("score", "number", "Higher is better; comparable within one run"),
        Column("reason", "text", "What speaks most for it", holds="public"),
    ),
    names=("user", "petition"),
)
PREFERENCES = (
    Column("preferred_issue", "integer", "The issue that the user and their closest contacts post most about"),
)
_PEOPLE_TO_ASK = Table(
    "people_to_ask",
    (
        Column("petition", "text", "The petition's id", holds="public"),
        Column("user", "text", "The user's id", holds="user"),
        *RECOMMENDED.columns,
        Column("seed_rank", "integer", "Place among the few whose audiences together cover most people"),
        Column("new_reach", "integer", "People in this user's audience and in no earlier seed's"),
    ),
    order_by=("rank",),
)


def _compute(inputs: Inputs) -> Result:
    model = inputs.compute_needed(petitions.ANALYSIS).model
    recommender = Recommender(model, inputs.setup.get(RecommendSettings))
    weights = recommender.fit()
    tables = {
        "recommendations": describe_recommendation_reasons(recommender.recommend_to_all(weights)),
        "users": model.activity.users.select("id", recommender.find_preferred_issues()),
    }
    comparison = compare_with_paper(model) if inputs.setup.get(Compare).compare else None
    return Result(tables, evaluate_recommender(recommender, weights, comparison))


def _present() -> Presentation:
    return recommendations


ANALYSIS = Analysis(
    name="recommendations",
    title="petition recommendations",
    command="petitions recommend",
    purpose="Recommend petitions to each user, or people to ask for one petition.",
    order=50,
    compute=_compute,
    present=_present,
    settings=(RecommendSettings, Compare),
    needs=(petitions.ANALYSIS,),
    tables=(Table.from_graph(RECOMMENDED, order_by=("user", "rank")), _PEOPLE_TO_ASK),
    properties={USER: PREFERENCES},
    relationships=(RECOMMENDED,),
    preview=("recommendations", "user", "petition", "rank", "reason"),
)
