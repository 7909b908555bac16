"""The petition verbs."""

from groundswell.analytics.petitions.quality import judge
from groundswell.analytics.petitions.recommender import ONLY_ACTIVE, Recommender
from groundswell.analytics.petitions.scoring import Scoring
from groundswell.analytics.result import Result
from groundswell.analytics.settings import PetitionSettings, RecommendSettings
from groundswell.api.job import Job, job
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import publish
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.predictions import PETITIONS, RECOMMENDATIONS
from groundswell.graph.progress import stage
from groundswell.report.reasons import describe_recommendation_reasons


def score(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        result = predict_success(work)
        # Undecided petitions come first, and those that have succeeded last.
        ranked = result.tables["petitions"].sort(
            "outcome", "success_probability", "id", descending=[False, True, False], nulls_last=[False, True, True]
        )
        tables = publish(work, "petitions", result.tables | {"petitions": ranked}, [PETITIONS])
    return work.outcome(tables)


def recommend(session: Session, request: Request) -> Outcome:
    settings = request[RecommendSettings]
    with job(session, request, tables_only=True) as work:
        if settings.petition or settings.user:
            scoring = _scoring(work)
            with stage("recommendations", "Ranking"):
                recommender = Recommender(scoring, settings)
                answer = {"people_to_ask": recommender.people_to_ask()} if settings.petition else {}
                answer |= {"recommendations": recommender.for_one(settings.user)} if settings.user else {}
            if (asked := answer.get("people_to_ask")) is not None:
                reasoned = (asked["reason"] != ONLY_ACTIVE).sum()
                says = f"These lean to whoever was active last; {reasoned} of {asked.height} have a further reason."
                work.summary["people_to_ask"] = {"says": [says]}
            answer = {name: describe_recommendation_reasons(table) for name, table in answer.items()}
            tables = publish(work, "recommendations", answer)
        else:
            predict_success(work)
            table = (
                predict_recommendations(work).tables["recommendations"].rename({"source": "user", "target": "petition"})
            )
            tables = publish(work, "recommendations", {"recommendations": table}, [RECOMMENDATIONS])
    return work.outcome(tables)


def _scoring(work: Job) -> Scoring:
    return work.once(
        Scoring,
        lambda: Scoring(work.activity_with_counts, work.request[PetitionSettings], work.lexicon, work.window.seed),
    )


def predict_success(work: Job) -> Result:
    return work.predict(PETITIONS, "Scoring petitions", lambda: _scoring(work).result())


def predict_recommendations(work: Job) -> Result:
    def compute() -> Result:
        recommender = Recommender(_scoring(work), work.request[RecommendSettings])
        tables = {
            "recommendations": describe_recommendation_reasons(recommender.for_everyone()).rename(
                {"user": "source", "petition": "target"}
            ),
            "users": recommender.activity.users.select("id", recommender.preferred_issues()),
        }
        return Result(tables, judge(recommender))

    return work.predict(RECOMMENDATIONS, "Recommending petitions", compute)
