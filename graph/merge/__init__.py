"""Merging datasets, so that each thing appears once, under the best id that any of them gives it.

The datasets of one command are merged by rules that don't depend on their order. Between commands, a value with a later
`observed_at` wins, and where that is equal or missing, the later command wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.merge.edges import number_events
from groundswell.graph.merge.loose_ends import Surroundings, add_missing_nodes, drop_orphans
from groundswell.graph.merge.petitions import add_shares, resolve_petitions
from groundswell.graph.merge.stacking import stack_datasets
from groundswell.graph.merge.steps import combine_nodes, drop_superseded_entities, drop_working_columns, rank_rows
from groundswell.graph.merge.tweets import resolve_tweets
from groundswell.graph.merge.users import resolve_users
from groundswell.graph.schema import Node


@dataclass(frozen=True)
class Merged:
    """The result of a merge.

    Attributes:
        dataset: The merged data.
        successors: For users, petitions and tweets, each `old` key that turned out to stand for a `new` one.
    """

    dataset: Dataset
    successors: dict[Node, pl.DataFrame]


def merge(*parts: Dataset) -> Merged:
    """Merge datasets of which none is later than another.

    Args:
        *parts: Datasets, which may repeat things, and may have relationships to nodes that they lack.
    """
    return merge_stacked(stack_datasets(parts), [0] * len(parts), Surroundings())


def merge_stacked(stacked: Dataset, ranks: Sequence[int], surroundings: Surroundings) -> Merged:
    """Merge what a series of commands loaded.

    Args:
        stacked: The rows of all their datasets, each with its `PART`. They may repeat things, and may have
            relationships to nodes that they lack.
        ranks: For each part, the place of its command in the series.
        surroundings: What lies outside these rows.
    """
    dataset = rank_rows(stacked, ranks).with_tables({model.INTERACTED: number_events(stacked.interactions)})
    dataset = drop_superseded_entities(dataset)
    dataset = combine_nodes(dataset, model.UPDATE, model.DELETED)
    dataset, petition_successors = resolve_petitions(dataset)
    # Tweets are matched by their authors, so users are resolved first.
    dataset, user_successors = resolve_users(dataset)
    dataset, tweet_successors = resolve_tweets(dataset)
    dataset = drop_orphans(drop_working_columns(dataset), stacked, surroundings)
    dataset = add_missing_nodes(dataset, surroundings)
    dataset = add_shares(dataset)
    users = dataset.users.with_columns(handle=pl.col("screen_name").str.to_lowercase())
    successors = {model.USER: user_successors, model.PETITION: petition_successors, model.TWEET: tweet_successors}
    return Merged(drop_working_columns(dataset.with_tables({model.USER: users})).spill(), successors)
