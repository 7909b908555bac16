"""The main analysis: every feature of users, tweets, hashtags, communities, ties and petitions."""

from datetime import timedelta
from typing import Any

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints
from groundswell.analytics.network import communities, counts, social_closeness
from groundswell.analytics.network.centrality import compute_centralities, compute_participation
from groundswell.analytics.network.hashtags import build_hashtag_tables
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.neighbourhood import compute_neighbourhood_churn, label_churned
from groundswell.analytics.network.summary import ChurnStatus, NetworkSummary
from groundswell.analytics.network.ties import Network
from groundswell.analytics.result import Result
from groundswell.analytics.settings import NetworkSettings, format_duration
from groundswell.analytics.silence import choose_horizon
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.mapped import spill
from groundswell.graph.schema import ENDS


def analyze_network(
    activity: Activity,
    settings: NetworkSettings,
    horizon: timedelta | None = None,
    seed: int = 0,
    earlier_members: pl.DataFrame | None = None,
) -> Result:
    """Compute centrality, communities, neighbourhood churn and social closeness.

    Args:
        activity: The data.
        settings: Which ties count, and how communities are found.
        horizon: The silence that counts as leaving, or None to choose one from the data.
        seed: The seed of every random choice.
        earlier_members: An earlier analysis's users as `source` and communities as `target`, whose ids are kept.

    Returns:
        The tables, and a `NetworkSummary`.
    """
    network = Network.from_activity(activity, settings.edges)
    adjacency = network.graph.undirected
    measures, methods = compute_centralities(network.graph, network.overlap, settings.pivots, seed)
    labels, modularity = detect_communities(adjacency, settings.communities, settings.resolution, seed)
    measures["participation"] = compute_participation(adjacency, labels)
    measures["community"] = labels
    if earlier_members is not None:
        earlier = activity.with_user_numbers(earlier_members, "source").select(user="source", community="target")
        measures["community"] = communities.match_community_ids(labels, earlier)[labels]
    churn_columns, churn_status = _measure_churn(activity, network, labels, horizon)

    tie_tables, suggested_ids, methods["suggestions"] = _measure_ties(activity, network, settings.closest)
    users = activity.users.drop("user").with_columns(
        *counts.count_user_activity(activity),
        *pl.DataFrame(measures, nan_to_null=True),
        *churn_columns,
        *activity.align_to_users(suggested_ids),
    )
    users = spill(users)
    tweets = counts.add_response_counts(activity)
    hashtags, hashtag_ties = build_hashtag_tables(activity, tweets, settings, seed)
    tables = {
        "users": users,
        "tweets": counts.build_tweet_table(activity, tweets),
        "hashtags": hashtags,
        "communities": communities.describe_communities(activity, adjacency, labels, users),
        **tie_tables,
        "hashtag_ties": hashtag_ties,
        "petitions": counts.build_petition_table(activity),
        "members": users.select(source="id", target="community"),
    }
    methods["communities"] = {"method": settings.communities, "resolution": settings.resolution, "seed": seed}
    summary: NetworkSummary = {
        "edges": list(network.kinds),
        "ties": network.ties.height,
        "communities": int((tables["communities"]["size"] > 1).sum()),
        "modularity": modularity,
        "churn": churn_status,
        "methods": methods,
    }
    return Result(tables, summary)


def _measure_ties(
    activity: Activity, network: Network, top: int
) -> tuple[dict[str, pl.DataFrame], pl.DataFrame, dict[str, Any]]:
    """Return the tables about pairs of users, the ids `suggested` to each `user`, and how those were searched for."""

    def name_ends(pairs: pl.DataFrame) -> pl.DataFrame:
        return spill(activity.with_user_ids(pairs, *ENDS))

    closeness = social_closeness.compute_social_closeness(network)
    hashtag_vectors = social_closeness.build_hashtag_vectors(activity.user_count, activity.tag_uses)
    tables = {
        "ties": name_ends(social_closeness.build_tie_table(network, closeness, hashtag_vectors)),
        "closest": name_ends(social_closeness.select_closest_ties(network, closeness, top)),
    }
    suggested = social_closeness.suggest_contacts(network, top, hashtag_vectors)
    tables["suggestions"] = name_ends(suggested.table)
    by_user = pl.DataFrame(
        {"user": suggested.table["source"].cast(pl.UInt32), "suggested": tables["suggestions"]["target"]}
    )
    return tables, by_user.group_by("user").agg("suggested"), suggested.method


def _measure_churn(
    activity: Activity, network: Network, labels: Ints, given_horizon: timedelta | None
) -> tuple[pl.DataFrame, ChurnStatus]:
    """Return who has churned, with the shares of churned users around each; and how many have."""
    try:
        horizon = choose_horizon(activity, given_horizon)
    except NotEnoughDataError as error:
        unknown = pl.repeat(None, activity.user_count, dtype=pl.Boolean, eager=True)
        return unknown.to_frame("churned"), {"horizon": None, "reason": str(error)}
    assert activity.end
    last_actions = activity.actions.group_by("user").agg(pl.col("at").max())
    churned = label_churned(activity.align_to_users(last_actions)["at"], activity.end - horizon).alias("churned")
    shares = pl.DataFrame(compute_neighbourhood_churn(network.graph.undirected, churned, labels), nan_to_null=True)
    status: ChurnStatus = {
        "horizon": format_duration(horizon),
        "chosen": given_horizon is None,
        "rate": int(churned.sum()) / churned.count(),
    }
    return shares.with_columns(churned), status
