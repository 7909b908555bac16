"""`petitions recommend`, which also answers questions about one petition or one user."""

from groundswell.analyses import petitions, recommendations
from groundswell.analyses.declaration import Tables
from groundswell.analytics.petitions.recommender import Recommender
from groundswell.analytics.settings import RecommendSettings
from groundswell.api.analysing import run_analysis
from groundswell.api.job import Job, run_job
from groundswell.api.options import Output, RecommendationQuestion
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import write_own_results
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.progress import stage
from groundswell.report.reasons import describe_recommendation_reasons
from groundswell.report.sections.recommendations import describe_people_to_ask


def recommend(session: Session, request: Request) -> Outcome:
    """Store recommendations for everyone, or with `petition` or `user` answer that question and store nothing."""
    question = request.get(RecommendationQuestion)
    if not (question.petition or question.user):
        return run_analysis(session, request, recommendations.ANALYSIS)
    request.get(Output).require_tables()
    return run_job(session, request, lambda job: _answer(job, question))


def _answer(job: Job, question: RecommendationQuestion) -> Tables:
    runner = job.make_runner()
    model = runner.compute(petitions.ANALYSIS, keep_settings=True).result.model
    tables = {}
    with stage(recommendations.ANALYSIS.name, "Ranking"):
        recommender = Recommender(model, job.request.get(RecommendSettings), question.petition)
        weights = recommender.fit()
        if question.petition:
            tables["people_to_ask"] = recommender.find_people_to_ask(weights)
            job.summary["people_to_ask"] = {"says": describe_people_to_ask(tables["people_to_ask"])}
        if question.user:
            tables["recommendations"] = recommender.recommend_to_one(question.user, weights)
    tables = job.presenter.present_tables(
        {name: describe_recommendation_reasons(table) for name, table in tables.items()}
    )
    if job.request.get(Output).out:
        write_own_results(job, runner, recommendations.ANALYSIS.name, tables)
    return tables
