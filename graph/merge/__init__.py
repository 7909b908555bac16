"""Merging datasets by rules that don't depend on order: `merge(a, b)` equals `merge(merge(b), a)`."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import conform
from groundswell.graph.merge.edges import number_repeats
from groundswell.graph.merge.petitions import add_shares, resolve_petitions
from groundswell.graph.merge.sightings import combine_sightings
from groundswell.graph.merge.tweets import resolve_tweets
from groundswell.graph.merge.users import resolve_users
from groundswell.graph.schema import GraphTable, Node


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
    """Make one dataset in which each thing appears once, under the best id that any part gives it.

    Args:
        *parts: Datasets, which may repeat things, and may have relationships to nodes that they lack.
    """
    stacked = _stack_datasets(parts)
    dataset = stacked.with_tables(
        {node: combine_sightings(stacked[node], node) for node in (model.TWEET, model.UPDATE, model.DELETED)}
    )
    dataset, petition_successors = resolve_petitions(dataset)
    # Tweets are matched by their authors, so users are resolved first.
    dataset, user_successors = resolve_users(dataset)
    dataset, tweet_successors = resolve_tweets(dataset)
    dataset = _drop_orphans(dataset, stacked)
    dataset = _add_missing_nodes(dataset)
    dataset = add_shares(dataset)
    users = dataset.users.with_columns(handle=pl.col("screen_name").str.to_lowercase())
    successors = {model.USER: user_successors, model.PETITION: petition_successors, model.TWEET: tweet_successors}
    return Merged(dataset.with_tables({model.USER: users}), successors)


def _stack_datasets(parts: tuple[Dataset, ...]) -> Dataset:
    """Put the rows of all the parts in one dataset, duplicates included."""
    tables: dict[GraphTable, pl.DataFrame] = {}
    for node in model.NODES:
        tables[node] = _stack_frames([part[node] for part in parts], node.schema)
    for relationship in model.RELATIONSHIPS:
        frames = [number_repeats(part[relationship], relationship) for part in parts]
        tables[relationship] = _stack_frames(frames, relationship.schema)
    return Dataset.of().with_tables(tables)


def _stack_frames(frames: list[pl.DataFrame], schema: dict[str, pl.DataType]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed") if frames else conform(None, schema)


def _drop_orphans(dataset: Dataset, before_merge: Dataset) -> Dataset:
    """Remove the hashtags, links and users known only by handle whose last relationship the merge removed."""
    tables = {}
    for node in (model.HASHTAG, model.LINK, model.USER):
        frame = dataset[node]
        removable = frame.filter(pl.col("id").str.starts_with(model.HANDLE)) if node is model.USER else frame
        if removable.is_empty():
            continue
        unconnected = removable.filter(~among(node.key, dataset.referred(node)))
        if unconnected.is_empty():
            continue
        orphans = unconnected.filter(among(node.key, before_merge.referred(node)))[node.key]
        tables[node] = frame.filter(~among(node.key, orphans))
    return dataset.with_tables(tables)


def _add_missing_nodes(dataset: Dataset) -> Dataset:
    """Add a node for each end of a relationship that has none, and keep each hashtag and link once."""
    tables = {}
    for node in model.NODES:
        has_only_key = dataset[node].width == 1
        known = dataset[node].unique() if has_only_key else dataset[node]
        ends = dataset.referred(node).to_frame(node.key)
        missing = ends.filter(~among(node.key, known[node.key])).unique()
        if node is model.USER:
            missing = missing.with_columns(screen_name=pl.col("id").str.extract(f"^{model.HANDLE}(.+)"))
        tables[node] = pl.concat([known, missing], how="diagonal")
    return dataset.with_tables(tables)
