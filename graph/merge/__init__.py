"""Merging datasets, so that each thing appears once, under the best id that any of them gives it.

The datasets of one command are merged by rules that don't depend on their order. Between commands, a value with a later
`observed_at` wins, and where that is equal or missing, the later command wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.merge.edges import number_events
from groundswell.graph.merge.petitions import add_shares, resolve_petitions
from groundswell.graph.merge.sightings import RANK, combine_sightings
from groundswell.graph.merge.texts import PART, TEXT_RELATIONSHIPS, find_superseded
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
    return merge_in_order([parts])


def merge_in_order(commands: Sequence[Sequence[Dataset]]) -> Merged:
    """Merge what a series of commands loaded.

    Args:
        commands: Each command's datasets, the earliest command first.
    """
    stacked = _stack_datasets(commands)
    events = number_events([part.interactions for parts in commands for part in parts])
    dataset = _drop_superseded_entities(stacked).with_tables({model.INTERACTED: events})
    dataset = _combine_nodes(dataset, model.UPDATE, model.DELETED)
    dataset, petition_successors = resolve_petitions(dataset)
    # Tweets are matched by their authors, so users are resolved first.
    dataset, user_successors = resolve_users(dataset)
    dataset, tweet_successors = resolve_tweets(dataset)
    dataset = _drop_orphans(_drop_working_columns(dataset), stacked)
    dataset = _add_missing_nodes(dataset)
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
    stacked = _stack_datasets([parts])
    dataset = _combine_nodes(_drop_superseded_entities(stacked), model.USER, model.TWEET, model.UPDATE, model.DELETED)
    dataset = _drop_orphans(_drop_working_columns(dataset), stacked)
    distinct: list[GraphTable] = [relationship for relationship in model.RELATIONSHIPS if not relationship.repeats]
    distinct.append(model.PETITION)
    return dataset.with_tables({table: dataset[table].unique() for table in distinct})


def _stack_datasets(commands: Sequence[Sequence[Dataset]]) -> Dataset:
    """Put all the rows in one dataset, duplicates included, with their `RANK` and `PART` where those matter."""
    ranked_parts = [(rank, part) for rank, parts in enumerate(commands) for part in parts] or [(0, Dataset.of())]
    tables: dict[GraphTable, pl.DataFrame] = {}
    for table in model.TABLES:
        frames = []
        for number, (rank, part) in enumerate(ranked_parts):
            frame = part[table]
            if number and frame.is_empty():
                continue
            if table in _RANKED:
                frame = frame.with_columns(pl.lit(rank, pl.UInt32).alias(RANK))
            if table is model.TWEET or table in TEXT_RELATIONSHIPS:
                frame = frame.with_columns(pl.lit(number, pl.UInt32).alias(PART))
            frames.append(frame)
        tables[table] = pl.concat(frames, how="diagonal_relaxed")
    return Dataset.of().with_tables(tables)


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


def _drop_orphans(dataset: Dataset, before_merge: Dataset) -> Dataset:
    """Remove the hashtags, links and bare handles whose last relationship the merge removed."""
    tables = {}
    for node in (model.HASHTAG, model.LINK, model.USER):
        frame = dataset[node]
        removable = _select_bare_handles(frame) if node is model.USER else frame
        if removable.is_empty():
            continue
        unconnected = removable.filter(~among(node.key, dataset.referred(node)))
        if unconnected.is_empty():
            continue
        orphans = unconnected.filter(among(node.key, before_merge.referred(node)))[node.key]
        tables[node] = frame.filter(~among(node.key, orphans))
    return dataset.with_tables(tables)


def _select_bare_handles(users: pl.DataFrame) -> pl.DataFrame:
    """Return the users of whom only a handle is known."""
    has_no_profile = pl.all_horizontal(pl.exclude("id", "screen_name", "handle").is_null())
    return users.filter(pl.col("id").str.starts_with(model.HANDLE), has_no_profile)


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
