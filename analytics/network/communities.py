"""Communities: ids that last, and what each is like."""

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints, safe_divide
from groundswell.analytics.network.kernels.communities import sum_internal_weights
from groundswell.analytics.network.kernels.csr import Adjacency

_LISTED = 5
_IN_NAME = 3
_EVERYWHERE, _MANY = 0.3, 100


def match_community_ids(labels: Ints, earlier: pl.DataFrame) -> Ints:
    """An id for each label. Largest overlap first, a community takes the id of an earlier one; the rest get new ids.

    `earlier` holds `user` and `community`.
    """
    ids = np.full(labels.max(initial=-1) + 1, -1, np.int64)
    overlaps = (
        earlier.select("community", label=pl.Series(labels[earlier["user"].to_numpy()]))
        .group_by("label", "community")
        .len()
    )
    taken = set()
    for label, community, _ in overlaps.sort("len", "label", "community", descending=[True, False, False]).iter_rows():
        if ids[label] < 0 and community not in taken:
            ids[label] = community
            taken.add(community)
    first_free = earlier["community"].to_numpy().max(initial=-1) + 1
    ids[ids < 0] = first_free + np.arange(np.count_nonzero(ids < 0))
    return ids


def describe_communities(activity: Activity, rows: Adjacency, labels: Ints, users: pl.DataFrame) -> pl.DataFrame:
    """A row for each community. `users` holds each user's `id`, `community`, `clustering`, `pagerank` and `churned`."""
    sizes, volumes = np.bincount(labels), np.bincount(labels, rows.strengths())
    inner_ties = np.bincount(
        labels, sum_internal_weights(rows.offsets, rows.neighbours, np.ones(len(rows.weights)), labels)
    )
    leaving = np.maximum(volumes - np.bincount(labels, sum_internal_weights(*rows, labels)), 0)
    shape = pl.DataFrame(
        {
            "label": np.arange(len(sizes), dtype=labels.dtype),
            "size": sizes,
            "density": safe_divide(inner_ties, sizes * (sizes - 1)),
            "conductance": safe_divide(leaving, np.minimum(volumes, volumes.sum() - volumes)),
            "clustering": np.bincount(labels, users["clustering"].to_numpy()) / sizes,
        }
    ).fill_nan(None)
    called = activity.users.select(pl.coalesce("@" + pl.col("screen_name"), "name", "id")).to_series()
    members = (
        users.select("id", "community", "pagerank", "churned", label=pl.Series(labels), called=called)
        .sort("pagerank", descending=True, maintain_order=True)
        .group_by("label")
        .agg(
            pl.col("community", "called").first(),
            leaders=pl.col("id").head(_LISTED),
            churn_rate=pl.col("churned").mean(),
        )
    )
    return (
        shape.join(members, on="label")
        .join(_distinctive_hashtags(activity, labels), on="label", how="left")
        .with_columns(
            id="community",
            name=pl.coalesce(
                "#" + pl.col("hashtags").list.head(_IN_NAME).list.join(" #"), "around " + pl.col("called")
            ),
        )
        .sort("label")
        .drop("label", "community", "called")
    )


def _distinctive_hashtags(activity: Activity, labels: Ints) -> pl.DataFrame:
    """The hashtags that most set a community's members apart: their share of its users, times the log of its lift."""
    uses = activity.tag_uses.select("user", "hashtag", label=pl.Series(labels[activity.tag_uses["user"].to_numpy()]))
    taggers = uses.unique("user").group_by("label").len("taggers")
    counts = uses.group_by("label", "hashtag").len("users").join(taggers, on="label")
    inside, overall = (
        pl.col("users") / pl.col("taggers"),
        pl.col("users").sum().over("hashtag") / taggers["taggers"].sum(),
    )
    return (
        counts.with_columns(score=inside * (inside / overall).log())
        # In a large collection, the hashtags that it was collected by would be in every name.
        .filter((overall < _EVERYWHERE) | (taggers["taggers"].sum() < _MANY))
        .filter(pl.col("score") > 0, (pl.col("users") > 1) | (pl.col("taggers") <= _IN_NAME))
        .sort("score", "hashtag", descending=[True, False])
        .join(activity.hashtags, on="hashtag", maintain_order="left")
        .group_by("label")
        .agg(hashtags=pl.col("name").head(_LISTED))
    )
