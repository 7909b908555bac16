"""Each active user's risk of leaving."""

from dataclasses import replace
from typing import TYPE_CHECKING

from groundswell.analyses import files
from groundswell.analyses.columns import USER_ID
from groundswell.analyses.declaration import Analysis, Presentation, Tables
from groundswell.analytics.result import Result
from groundswell.analytics.settings import (
    ChurnSettings,
    Horizon,
    TextSettings,
    parse_duration,
)
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.model import USER
from groundswell.graph.schema import Column, Table
lazy from groundswell.analytics.churn.analysis import predict_churn
lazy from groundswell.report.reasons import describe_churn_reasons
lazy from groundswell.report.sections import churn

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

CHURN_FEATURES = (
    Column("churn_risk", "number", "Probability of leaving in the next horizon, for a user active in the last"),
    Column("reasons", "text", "What most raises that risk", holds="public"),
    Column("contact", "text", "Id of the closest tie who is active and at lower risk", holds="user"),
    Column("influence", "number", "PageRank among the ties of the last four horizons: how much their leaving matters"),
)
TABLE = Table("churn", (USER_ID, USER.column("screen_name"), *CHURN_FEATURES))


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    settings = setup.get(ChurnSettings)
    if settings.label == "hashtag" and settings.campaign:
        settings = replace(settings, campaign=fold_hashtag(settings.campaign) or settings.campaign)
    horizon = setup.get(Horizon).horizon
    departures = setup.files.get("departures")
    risks, summary = predict_churn(inputs.data.activity, settings, horizon, setup.lexicon, setup.seed, departures)
    risks = risks.with_columns(reasons=describe_churn_reasons(parse_duration(summary["horizon"])))
    table = risks.select(column.name for column in TABLE.columns)
    return Result({"churn": table, "users": table}, summary)


def _derive_tables(tables: Tables) -> Tables:
    at_risk = tables["users"].drop_nulls("churn_risk").select(column.name for column in TABLE.columns)
    return {"churn": at_risk.sort("churn_risk", "id", descending=[True, False])}


def _present() -> Presentation:
    return churn


ANALYSIS = Analysis(
    name="churn",
    title="churn risks",
    command="churn",
    purpose="Give each active user's risk of leaving, with reasons and a backtest.",
    order=10,
    compute=_compute,
    present=_present,
    settings=(Horizon, ChurnSettings, TextSettings),
    files={"departures": files.read_departures, "dic": files.read_word_lists},
    tables=(TABLE,),
    properties={USER: CHURN_FEATURES},
    derive_tables=_derive_tables,
    preview=("churn", "id", "screen_name", "churn_risk", "reasons"),
)
