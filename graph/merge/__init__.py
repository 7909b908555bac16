"""Merging datasets by rules that don't depend on order: `merge(a, b)` equals `merge(merge(b), a)`."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import conform
from groundswell.graph.merge import people, petitions, posts
from groundswell.graph.merge.edges import number_repeats
from groundswell.graph.merge.sightings import combine
from groundswell.graph.schema import Node


@dataclass(frozen=True)
class Merged:
    dataset: Dataset
    # Nodes that turned out to be another, as `old` and `new` keys.
    successors: dict[Node, pl.DataFrame]


def merge(*parts: Dataset) -> Merged:
    """One dataset in which each thing appears once, under the best id that any part gives it."""
    stacked = Dataset.of().with_tables(
        {node: _stack([part[node] for part in parts], node.schema) for node in model.NODES}
        | {rel: _stack([number_repeats(part[rel], rel) for part in parts], rel.schema) for rel in model.RELATIONSHIPS}
    )
    dataset = stacked.with_tables(
        {node: combine(stacked[node], node) for node in (model.TWEET, model.UPDATE, model.DELETED)}
    )
    dataset, same_petitions = petitions.identify(dataset)
    dataset, same_users = people.identify(dataset)
    dataset, same_tweets = posts.settle(dataset)
    dataset = _drop_orphans(dataset, stacked)
    dataset = petitions.add_shares(_add_missing_ends(dataset))
    dataset = dataset.with_tables(
        {model.USER: dataset.users.with_columns(handle=pl.col("screen_name").str.to_lowercase())}
    )
    return Merged(dataset, {model.USER: same_users, model.PETITION: same_petitions, model.TWEET: same_tweets})


def _stack(frames: list[pl.DataFrame], schema: dict[str, pl.DataType]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed") if frames else conform(None, schema)


def _drop_orphans(dataset: Dataset, before: Dataset) -> Dataset:
    """Remove the hashtags, links and bare handles whose last relationship the merge removed."""
    frames = {}
    for node in (model.HASHTAG, model.LINK, model.USER):
        frame = dataset[node]
        dependent = frame.filter(pl.col("id").str.starts_with(model.HANDLE)) if node is model.USER else frame
        if not dependent.is_empty():
            idle = dependent.filter(~among(node.key, dataset.referred(node)))
            if not idle.is_empty():
                orphans = idle.filter(among(node.key, before.referred(node)))[node.key]
                frames[node] = frame.filter(~among(node.key, orphans))
    return dataset.with_tables(frames)


def _add_missing_ends(dataset: Dataset) -> Dataset:
    frames = {}
    for node in model.NODES:
        known = dataset[node].unique() if dataset[node].width == 1 else dataset[node]
        ends = dataset.referred(node).to_frame(node.key)
        missing = ends.filter(~among(node.key, known[node.key])).unique()
        if node is model.USER:
            missing = missing.with_columns(screen_name=pl.col("id").str.extract(f"^{model.HANDLE}(.+)"))
        frames[node] = pl.concat([known, missing], how="diagonal")
    return dataset.with_tables(frames)
