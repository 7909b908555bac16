"""The network analysis, on which exports and reports are built."""

from dataclasses import replace
from typing import TYPE_CHECKING

from groundswell.analyses import network_columns as columns
from groundswell.analyses.columns import USER_ID
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import (
    Horizon,
    NetworkSettings,
)
from groundswell.graph.model import HASHTAG, PETITION, TWEET, USER
from groundswell.graph.schema import Column, Table
lazy from groundswell.analytics.network.analysis import analyze_network
lazy from groundswell.report.reasons import name_communities
lazy from groundswell.report.sections import network

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

PANEL = Table(
    "panel",
    (Column("as_of", "time", "The row uses only what happened before this"), USER_ID, *columns.USER_FEATURES),
    order_by=("as_of", "id"),
)
# While the stored result is of a window, this attachment keeps the communities of the last analysis of all the data.
_WHOLE_DATA_MEMBERS = "whole_data_members"


def _compute(inputs: Inputs) -> Result:
    earlier_members = inputs.store.read_attachments(ANALYSIS.name).get(_WHOLE_DATA_MEMBERS)
    if earlier_members is None:
        earlier_members = inputs.store.read_tables(ANALYSIS.layer)[columns.MEMBER_OF]
    setup = inputs.setup
    horizon = setup.get(Horizon).horizon
    result = analyze_network(inputs.data.activity, setup.get(NetworkSettings), horizon, setup.seed, earlier_members)
    tables = result.tables | {"communities": name_communities(result.tables["communities"])}
    window = inputs.data.window
    attachments = {_WHOLE_DATA_MEMBERS: earlier_members} if window.since or window.as_of else {}
    return replace(result, tables=tables, attachments=attachments)


def _present() -> Presentation:
    return network


ANALYSIS: Analysis = Analysis(
    name="network",
    title="network measures",
    command="analyze",
    purpose="Compute centrality, communities, neighbourhood churn and closeness, and store them.",
    order=0,
    compute=_compute,
    present=_present,
    settings=(Horizon, NetworkSettings),
    tables=(
        Table.from_graph(USER, *columns.USER_FEATURES),
        Table.from_graph(TWEET, *columns.TWEET_FEATURES),
        Table.from_graph(HASHTAG, *columns.HASHTAG_FEATURES),
        Table.from_graph(columns.COMMUNITY),
        Table.from_graph(PETITION, *columns.PETITION_FEATURES),
        Table("ties", columns.TIES),
        Table("suggestions", columns.SUGGESTIONS, order_by=("source", "rank")),
        Table("hashtag_ties", columns.HASHTAG_TIES),
        PANEL,
    ),
    properties={USER: columns.USER_FEATURES, HASHTAG: columns.HASHTAG_FEATURES},
    nodes=(columns.COMMUNITY,),
    relationships=(columns.MEMBER_OF, columns.CLOSE_TO),
    keeps_tables=True,
)
