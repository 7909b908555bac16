"""The steps that merging loads and compacting a file have in common."""

from collections.abc import Sequence

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.mapped import spill
from groundswell.graph.merge.sightings import RANK, combine_sightings
from groundswell.graph.merge.stacking import PART
from groundswell.graph.merge.texts import TEXT_RELATIONSHIPS, find_superseded
from groundswell.graph.schema import GraphTable, Node

# The tables in which the later of two commands can overrule the earlier.
_RANKED: tuple[GraphTable, ...] = (*model.NODES, model.POSTS, model.SIGNED, *model.RESPONSES.values())


def rank_rows(stacked: Dataset, ranks: Sequence[int] | None) -> Dataset:
    """Give the rows their `RANK` where that matters, and leave them their `PART` only where it does.

    Args:
        stacked: The rows.
        ranks: The rank of each part, or None if all are of one command.
    """
    rank_by_part = pl.Series(RANK, ranks or [], pl.UInt32)
    tables: dict[GraphTable, pl.DataFrame] = {}
    for table, frame in stacked.tables().items():
        if table in _RANKED:
            is_one_command = rank_by_part.n_unique() <= 1
            rank = pl.zeros(frame.height, pl.UInt32, eager=True) if is_one_command else rank_by_part.gather(frame[PART])
            frame = frame.hstack([rank.alias(RANK)])
        tables[table] = frame if table is model.TWEET or table in TEXT_RELATIONSHIPS else frame.drop(PART)
    return stacked.with_tables(tables)


def drop_superseded_entities(ranked: Dataset) -> Dataset:
    """Remove the hashtags, mentions and links that came with a text which another has replaced."""
    superseded = find_superseded(ranked.tweets).select(PART, source="id")
    tables: dict[GraphTable, pl.DataFrame] = {model.TWEET: ranked.tweets.drop(PART)}
    for relationship in TEXT_RELATIONSHIPS:
        frame = ranked[relationship]
        if superseded.height:
            frame = spill(frame.join(superseded, on=[PART, "source"], how="anti"))
        tables[relationship] = frame.drop(PART)
    return ranked.with_tables(tables)


def combine_nodes(ranked: Dataset, *nodes: Node) -> Dataset:
    """Reduce the tables of some types of node to one row for each key."""
    return ranked.with_tables({node: combine_sightings(ranked[node], node) for node in nodes})


def drop_working_columns(dataset: Dataset) -> Dataset:
    """Drop `RANK`, and put the other columns in their usual order."""
    tables = {table.table: frame.drop(RANK) if RANK in frame else frame for table, frame in dataset.tables().items()}
    return Dataset.of(**tables)
