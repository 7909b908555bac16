"""Communities: ids that last, and what each is like."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.collection import find_collection_hashtags
from groundswell.analytics.compiled import Ints, safe_divide
from groundswell.analytics.network.kernels.communities import sum_internal_weights
from groundswell.analytics.network.kernels.csr import Adjacency

_LISTED = 5
# In a community with so few users of hashtags, one person's hashtag may stand for it.
_FEW_TAGGERS = 3


def match_community_ids(labels: Ints, earlier: pl.DataFrame) -> Ints:
    """Give each community an id. Largest overlap first, each takes that of an earlier one; the rest get new ids.

    Args:
        labels: Each user's community, numbered from 0.
        earlier: The number of each `user` of an earlier analysis, with the id of their `community`.

    Returns:
        The id for each label.
    """
    ids = np.full(labels.max(initial=-1) + 1, -1, np.int64)
    overlaps = (
        earlier.select("community", label=pl.Series(labels[earlier["user"].to_numpy()]))
        .group_by("label", "community")
        .len()
        .sort("len", "label", "community", descending=[True, False, False])
    )
    taken = set()
    for label, community, _ in overlaps.iter_rows():
        if ids[label] < 0 and community not in taken:
            ids[label] = community
            taken.add(community)
    first_free = earlier["community"].to_numpy().max(initial=-1) + 1
    ids[ids < 0] = first_free + np.arange(np.count_nonzero(ids < 0))
    return ids


def describe_communities(activity: Activity, adjacency: Adjacency, labels: Ints, users: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each community, with its shape, leaders, hashtags and the `leader_name` of its first leader.

    Args:
        activity: The data.
        adjacency: The undirected network.
        labels: Each user's community, numbered from 0.
        users: Each user's `id`, `community`, `clustering`, `pagerank` and `churned`.
    """
    sizes = np.bincount(labels)
    volumes = np.bincount(labels, adjacency.strengths())
    unweighted = np.ones(len(adjacency.weights))
    inner_ties = np.bincount(labels, sum_internal_weights(adjacency.offsets, adjacency.neighbours, unweighted, labels))
    cut_weights = np.maximum(volumes - np.bincount(labels, sum_internal_weights(*adjacency, labels)), 0)
    shapes = pl.DataFrame(
        {
            "label": np.arange(len(sizes), dtype=labels.dtype),
            "size": sizes,
            "density": safe_divide(inner_ties, sizes * (sizes - 1)),
            "conductance": safe_divide(cut_weights, np.minimum(volumes, volumes.sum() - volumes)),
            "clustering": np.bincount(labels, users["clustering"].to_numpy()) / sizes,
        }
    ).fill_nan(None)
    names = activity.users.select(pl.coalesce("@" + pl.col("screen_name"), "name", "id")).to_series()
    members = (
        users.select("id", "community", "pagerank", "churned", label=pl.Series(labels), leader_name=names)
        .sort("pagerank", descending=True, maintain_order=True)
        .group_by("label")
        .agg(
            pl.col("community", "leader_name").first(),
            leaders=pl.col("id").head(_LISTED),
            churn_rate=pl.col("churned").mean(),
        )
    )
    return (
        shapes.join(members, on="label")
        .join(_find_distinctive_hashtags(activity, labels), on="label", how="left")
        .sort("label")
        .drop("label")
        .rename({"community": "id"})
    )


def _find_distinctive_hashtags(activity: Activity, labels: Ints) -> pl.DataFrame:
    """Rank each community's hashtags by the share of its members who use them, times the log of their lift."""
    uses = activity.tag_uses.select("user", "hashtag", label=pl.Series(labels[activity.tag_uses["user"].to_numpy()]))
    taggers = uses.unique("user").group_by("label").len("taggers")
    share_inside = pl.col("users") / pl.col("taggers")
    share_overall = pl.col("users").sum().over("hashtag") / taggers["taggers"].sum()
    return (
        uses.join(find_collection_hashtags(activity), on="hashtag", how="anti")
        .group_by("label", "hashtag")
        .len("users")
        .join(taggers, on="label")
        .with_columns(score=share_inside * (share_inside / share_overall).log())
        .filter(pl.col("score") > 0, (pl.col("users") > 1) | (pl.col("taggers") <= _FEW_TAGGERS))
        .sort("score", "hashtag", descending=[True, False])
        .join(activity.hashtags, on="hashtag", maintain_order="left")
        .group_by("label")
        .agg(hashtags=pl.col("name").head(_LISTED))
    )
