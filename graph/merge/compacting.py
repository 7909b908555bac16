"""Joining the parts of one file, and dropping what they repeat. Merging the result is the same as merging the parts.

Handles and stand-in ids stay as the file gave them, because what they stand for depends on the other files.
"""

from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.mapped import open_spill_file, spill_columns
from groundswell.graph.merge.buckets import BUCKETS, decode_buckets, encode_buckets
from groundswell.graph.merge.loose_ends import Surroundings, drop_orphans
from groundswell.graph.merge.stacking import stack_datasets
from groundswell.graph.merge.steps import combine_nodes, drop_superseded_entities, drop_working_columns, rank_rows
from groundswell.graph.merge.texts import TEXT_RELATIONSHIPS
from groundswell.graph.parallel import map_on_threads
from groundswell.graph.schema import GraphTable

# About this many rows are in memory at a time, unless one bucket has more.
ROWS_PER_PARTITION = 400_000
_THREADS = 2


class Partition(NamedTuple):
    """The compacted rows of some keys.

    Attributes:
        rows: The rows, each once.
        superseded: The hashtags, mentions and links that came with a text which another has replaced.
    """

    rows: Dataset
    superseded: Dataset


class Compactor:
    """Takes a file's parts as they are read. Those of a large file wait on disk, and are joined in partitions."""

    def __init__(self) -> None:
        self._held: list[Dataset] = []
        self._parts_set_aside = 0
        self._rows_set_aside = 0
        self._file: IO[bytes] | None = None
        # For each bucket, where each of its pieces is in the file, and how long it is.
        self._pieces: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]

    def add(self, part: Dataset) -> None:
        """Take the next part."""
        if sum(each.rows for each in self._held) > ROWS_PER_PARTITION:
            self._set_aside()
        self._held.append(part)

    def finish(self) -> Dataset:
        """Return the rows of all the parts, each once."""
        if self._file is None:
            whole = compact_partition(stack_datasets(self._held))
            return drop_orphans(whole.rows, whole.superseded, Surroundings())
        self._set_aside()
        step = max(1, BUCKETS * ROWS_PER_PARTITION // self._rows_set_aside)
        with self._file:
            contents = (self._read_buckets(slice(start, start + step)) for start in range(0, BUCKETS, step))
            return join_partitions(map_on_threads(_decode_and_compact, contents, _THREADS))

    def _set_aside(self) -> None:
        self._file = self._file or open_spill_file()
        for pieces, content in zip(self._pieces, encode_buckets(self._held, self._parts_set_aside), strict=True):
            pieces.append((self._file.tell(), self._file.write(content)))
        self._parts_set_aside += len(self._held)
        self._rows_set_aside += sum(each.rows for each in self._held)
        self._held = []

    def _read_buckets(self, buckets: slice) -> list[bytes]:
        assert self._file
        contents = []
        for pieces in self._pieces[buckets]:
            for start, length in pieces:
                self._file.seek(start)
                contents.append(self._file.read(length))
        return contents


def compact(parts: Iterable[Dataset]) -> Dataset:
    """Join the datasets that together hold one file."""
    compactor = Compactor()
    for part in parts:
        compactor.add(part)
    return compactor.finish()


def compact_partition(stacked: Dataset) -> Partition:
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
    return Partition(rows, Dataset.of().with_tables(superseded))


def join_partitions(partitions: Iterable[Partition]) -> Dataset:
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


def _decode_and_compact(contents: list[bytes]) -> Partition:
    return compact_partition(decode_buckets(contents))


def _concatenate(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed")
