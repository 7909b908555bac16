"""The main analysis: every feature of users, tweets, hashtags, communities, ties and petitions."""

from typing import Any

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints
from groundswell.analytics.network import communities, counts, social_closeness
from groundswell.analytics.network.centrality import compute_centralities, compute_participation
from groundswell.analytics.network.hashtags import build_hashtag_tables
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.neighbourhood import compute_neighbourhood_churn, label_churned
from groundswell.analytics.network.ties import Network
from groundswell.analytics.result import Result
from groundswell.analytics.settings import NetworkSettings, Window, format_duration
from groundswell.analytics.silence import horizon_for
from groundswell.graph import features
from groundswell.graph.dtypes import conform, schema_of
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.schema import ENDS


def analyze(
    activity: Activity, window: Window, settings: NetworkSettings, members: pl.DataFrame | None = None
) -> Result:
    """`members` holds an earlier analysis's memberships, whose community ids are kept where they overlap."""
    network = Network.from_activity(activity, settings.edges)
    rows = network.graph.undirected
    measures, methods = compute_centralities(network.graph, network.overlap, settings.pivots, window.seed)
    labels, modularity = detect_communities(rows, settings.communities, settings.resolution, window.seed)
    earlier = activity.with_user_numbers(conform(members, features.MEMBER_OF.schema), "source").select(
        user="source", community="target"
    )
    measures |= {
        "community": communities.match_community_ids(labels, earlier)[labels],
        "participation": compute_participation(rows, labels),
    }
    users = pl.concat(
        [activity.users, counts.count_user_activity(activity), pl.DataFrame(measures, nan_to_null=True)],
        how="horizontal",
    )
    users, churn = _with_churn(users, activity, network, labels, window)

    scores, tag_vectors = (
        social_closeness.compute_social_closeness(network),
        social_closeness.build_hashtag_vectors(activity.user_count, activity.tag_uses),
    )
    suggested = social_closeness.suggest_contacts(network, settings.closest, tag_vectors)
    people = (
        activity.with_user_ids(suggested.table, "target")
        .group_by(user=pl.col("source").cast(pl.UInt32))
        .agg(suggested="target")
    )
    users = users.with_columns(activity.align_to_users(people)).drop("user")
    tweets = counts.add_response_counts(activity)
    hashtags, hashtag_ties = build_hashtag_tables(activity, tweets, settings, window.seed)
    tables = {
        "users": conform(users, schema_of(features.USER_FEATURES)),
        "tweets": counts.build_tweet_table(activity, tweets),
        "hashtags": hashtags,
        "communities": communities.describe_communities(activity, rows, labels, users),
        "ties": activity.with_user_ids(social_closeness.build_tie_table(network, scores, tag_vectors), *ENDS),
        "suggestions": activity.with_user_ids(suggested.table, *ENDS),
        "hashtag_ties": hashtag_ties,
        "petitions": counts.build_petition_table(activity),
        "members": users.select(source="id", target="community"),
        "closest": activity.with_user_ids(
            social_closeness.select_closest_ties(network, scores, settings.closest), *ENDS
        ),
    }
    sizes = tables["communities"]["size"]
    found = (
        f"Found {(sizes > 1).sum():,} communities (modularity {modularity:.2f})."
        if network.ties.height
        else "There are no ties between users."
    )
    silent = (
        f"{churn['rate']:.1%} of those who acted have been silent for {churn['horizon']}."
        if churn["horizon"]
        else churn["reason"]
    )
    details = {
        "says": [f"{found} {silent}"],
        "edges": list(network.kinds),
        "modularity": modularity,
        "churn": churn,
        "methods": methods
        | {
            "suggestions": suggested.method,
            "communities": {"method": settings.communities, "resolution": settings.resolution, "seed": window.seed},
        },
    }
    return Result(tables, details)


def _with_churn(
    users: pl.DataFrame, activity: Activity, network: Network, labels: Ints, window: Window
) -> tuple[pl.DataFrame, dict[str, Any]]:
    try:
        horizon = horizon_for(activity, window.horizon)
    except NotEnoughDataError as reason:
        return users.with_columns(churned=pl.lit(None, pl.Boolean)), {"horizon": None, "reason": str(reason)}
    assert activity.end
    status = label_churned(users["last_active"], activity.end - horizon)
    shares = pl.DataFrame(compute_neighbourhood_churn(network.graph.undirected, status, labels), nan_to_null=True)
    return users.with_columns(status, *shares), {
        "horizon": format_duration(horizon),
        "chosen": window.horizon is None,
        "rate": status.mean(),
    }
