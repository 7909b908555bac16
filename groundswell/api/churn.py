"""The churn verb."""

from dataclasses import replace

from groundswell.analytics.churn.analysis import predict_churn
from groundswell.analytics.result import Result
from groundswell.analytics.settings import ChurnSettings
from groundswell.api.job import Job, job
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import publish
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.predictions import CHURN
from groundswell.loaders.option_tables import read_departures
from groundswell.loaders.options import LoadOptions


def predict(work: Job) -> Result:
    settings = work.request[ChurnSettings]
    departures = (
        None if settings.departures is None else read_departures(settings.departures, work.request[LoadOptions])
    )
    if settings.label == "hashtag" and settings.campaign:
        settings = replace(settings, campaign=fold_hashtag(settings.campaign) or settings.campaign)
    return work.predict(
        CHURN, "Predicting churn", lambda: predict_churn(work.activity, work.window, settings, work.lexicon, departures)
    )


def churn(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        tables = publish(work, "churn", {"churn": predict(work).tables["churn"]}, [CHURN])
    return work.outcome(tables)
