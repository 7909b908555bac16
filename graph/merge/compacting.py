"""Joining the parts of one file, and dropping what they repeat. Merging the result is the same as merging the parts.

Handles and stand-in ids stay as the file gave them, because what they stand for depends on the other files.
"""

from collections.abc import Iterable, Sequence
from itertools import batched, chain
from typing import IO, NamedTuple

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.mapped import open_spill_file, spill_columns
from groundswell.graph.merge.buckets import BUCKETS, decode_buckets
from groundswell.graph.merge.loose_ends import Surroundings, drop_orphans
from groundswell.graph.merge.stacking import stack_datasets
from groundswell.graph.merge.steps import combine_nodes, drop_superseded_entities, drop_working_columns, rank_rows
from groundswell.graph.merge.texts import TEXT_RELATIONSHIPS
from groundswell.graph.parallel import map_on_workers
from groundswell.graph.schema import GraphTable

# A partition is as many buckets as hold about this much, and at least one.
_BYTES_PER_PARTITION = 48 << 20
_THREADS = 2


class _Partition(NamedTuple):
    """The compacted rows of some keys.

    Attributes:
        rows: The rows, each once.
        superseded: The hashtags, mentions and links that came with a text which another has replaced.
    """

    rows: Dataset
    superseded: Dataset


def compact(parts: Sequence[Dataset]) -> Dataset:
    """Join the datasets that together hold one file."""
    whole = _compact_partition(stack_datasets(parts))
    return drop_orphans(whole.rows, whole.superseded, Surroundings())


def compact_buckets(divided: Iterable[list[bytes]]) -> Dataset:
    """Do as `compact` does, for a file that need not fit in memory. Its rows wait on disk, and are joined in turns.

    Args:
        divided: What `encode_buckets` made of each group of the file's parts.

    Returns:
        The rows, mapped from disk.
    """
    # For each bucket, where each of its pieces is in the file, and how long it is.
    places: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]
    with open_spill_file() as file:
        for pieces in divided:
            for bucket, piece in zip(places, pieces, strict=True):
                bucket.append((file.tell(), file.write(piece)))
        step = max(1, BUCKETS * _BYTES_PER_PARTITION // file.tell())
        partitions = (_read_pieces(file, chain(*buckets)) for buckets in batched(places, step, strict=False))
        return _join_partitions(map_on_workers(_decode_and_compact, partitions, threads=_THREADS))


def _read_pieces(file: IO[bytes], places: Iterable[tuple[int, int]]) -> list[bytes]:
    pieces = []
    for start, length in places:
        file.seek(start)
        pieces.append(file.read(length))
    return pieces


def _compact_partition(stacked: Dataset) -> _Partition:
    """Drop what some stacked rows repeat. They must have all the rows with each of their keys."""
    current = drop_superseded_entities(rank_rows(stacked, None))
    dataset = drop_working_columns(combine_nodes(current, model.USER, model.TWEET, model.UPDATE, model.DELETED))
    distinct: list[GraphTable] = [relationship for relationship in model.RELATIONSHIPS if not relationship.repeats]
    distinct.append(model.PETITION)
    superseded = {
        rel: stacked[rel].join(current[rel], on=["source", "target"], how="anti").select(*rel.schema)
        for rel in TEXT_RELATIONSHIPS
        if stacked[rel].height > current[rel].height
    }
    rows = dataset.with_tables({table: dataset[table].unique() for table in distinct if dataset[table].height})
    # A text that was dropped must not reach the workspace's cache, where `forget` wouldn't look for it.
    return _Partition(rows.copy_texts(), Dataset.of().with_tables(superseded))


def _join_partitions(partitions: Iterable[_Partition]) -> Dataset:
    """Return the rows of all of a file's partitions, mapped from disk. Each goes there as it comes."""
    superseded = []
    widths = []

    def list_columns() -> Iterable[pl.Series]:
        for partition in partitions:
            superseded.append(partition.superseded)
            for frame in partition.rows.tables().values():
                widths.append(frame.width)
                yield from frame

    columns = iter(spill_columns(list_columns()))
    frames = [pl.DataFrame([next(columns) for _ in range(width)]) for width in widths]
    step = len(model.TABLES)
    tables = {table: _concatenate(frames[number::step]) for number, table in enumerate(model.TABLES)}
    return drop_orphans(Dataset.of().with_tables(tables), stack_datasets(superseded), Surroundings())


def _decode_and_compact(contents: list[bytes]) -> _Partition:
    return _compact_partition(decode_buckets(contents))


def _concatenate(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed")
