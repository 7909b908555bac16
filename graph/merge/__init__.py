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
from groundswell.graph.merge.sightings import RANK, combine_sightings
from groundswell.graph.merge.stacking import PART, stack_datasets
from groundswell.graph.merge.texts import TEXT_RELATIONSHIPS, find_superseded
from groundswell.graph.merge.tweets import resolve_tweets
from groundswell.graph.merge.users import resolve_users
from groundswell.graph.schema import GraphTable, Node

# The tables in which the later of two commands can overrule the earlier.
_RANKED: tuple[GraphTable, ...] = (*model.NODES, model.POSTS, model.SIGNED, *model.RESPONSES.values())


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
    dataset = _rank_rows(stacked, ranks).with_tables({model.INTERACTED: number_events(stacked.interactions)})
    dataset = _drop_superseded_entities(dataset)
    dataset = _combine_nodes(dataset, model.UPDATE, model.DELETED)
    dataset, petition_successors = resolve_petitions(dataset)
    # Tweets are matched by their authors, so users are resolved first.
    dataset, user_successors = resolve_users(dataset)
    dataset, tweet_successors = resolve_tweets(dataset)
    dataset = drop_orphans(_drop_working_columns(dataset), stacked, surroundings)
    dataset = add_missing_nodes(dataset, surroundings)
    dataset = add_shares(dataset)
    users = dataset.users.with_columns(handle=pl.col("screen_name").str.to_lowercase())
    successors = {model.USER: user_successors, model.PETITION: petition_successors, model.TWEET: tweet_successors}
    return Merged(_drop_working_columns(dataset.with_tables({model.USER: users})), successors)


def compact(parts: Sequence[Dataset]) -> Dataset:
    """Join the parts of one file, and drop what they repeat. Merging the result is the same as merging the parts.

    Handles and stand-in ids stay as the file gave them, because what they stand for depends on the other files.

    Args:
        parts: The datasets that together hold the file.
    """
    stacked = stack_datasets(parts)
    dataset = _drop_superseded_entities(_rank_rows(stacked, [0] * len(parts)))
    dataset = _combine_nodes(dataset, model.USER, model.TWEET, model.UPDATE, model.DELETED)
    dataset = drop_orphans(_drop_working_columns(dataset), stacked, Surroundings())
    distinct: list[GraphTable] = [relationship for relationship in model.RELATIONSHIPS if not relationship.repeats]
    distinct.append(model.PETITION)
    return dataset.with_tables({table: dataset[table].unique() for table in distinct})


def _rank_rows(stacked: Dataset, ranks: Sequence[int]) -> Dataset:
    """Give the rows their `RANK` where that matters, and leave them their `PART` only where it does."""
    rank_by_part = pl.Series(RANK, ranks, pl.UInt32)
    tables: dict[GraphTable, pl.DataFrame] = {}
    for table, frame in stacked.tables().items():
        if table in _RANKED:
            frame = frame.hstack([rank_by_part.gather(frame[PART])])
        tables[table] = frame if table is model.TWEET or table in TEXT_RELATIONSHIPS else frame.drop(PART)
    return stacked.with_tables(tables)


def _drop_superseded_entities(stacked: Dataset) -> Dataset:
    """Remove the hashtags, mentions and links that came with a text which another has replaced."""
    superseded = find_superseded(stacked.tweets).select(PART, source="id")
    tables: dict[GraphTable, pl.DataFrame] = {model.TWEET: stacked.tweets.drop(PART)}
    for relationship in TEXT_RELATIONSHIPS:
        tables[relationship] = stacked[relationship].join(superseded, on=[PART, "source"], how="anti").drop(PART)
    return stacked.with_tables(tables)


def _combine_nodes(dataset: Dataset, *nodes: Node) -> Dataset:
    return dataset.with_tables({node: combine_sightings(dataset[node], node) for node in nodes})


def _drop_working_columns(dataset: Dataset) -> Dataset:
    """Drop `RANK`, and put the other columns in their usual order."""
    return Dataset.of(**{table.table: frame.drop(RANK, strict=False) for table, frame in dataset.tables().items()})
