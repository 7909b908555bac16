"""Segments: sets of tables that never change, in which rows are found through indexes.

Data that changes is a list of segments. Each change adds a small one, and small ones are combined as they pile up.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.graph.files import write_atomically
from groundswell.graph.mapped import map_file, release_pages, spill, write_mappable
from groundswell.graph.schema import GraphTable

# A table with fewer rows is scanned, and a segment with fewer takes in the next one.
SMALL_ROWS = 20_000
# Each segment has at least this many times the rows of the next, so there are only a few.
_GROWTH = 4
# An entry of an index has a key's hash in its upper bits, and a row's number in these.
_ROW_BITS = np.uint64(0xFFFF_FFFF)
_TABLE_SUFFIX = ".arrow"


@dataclass(frozen=True)
class Lookup:
    """A way to find rows.

    Attributes:
        table: The table that has them.
        column: The column that they are found by. If it holds lists, a row is found by each item.
        derive: Makes the keys from the column's values, if they are not the values themselves.
    """

    table: GraphTable
    column: str
    derive: Callable[[pl.Expr], pl.Expr] | None = None

    @property
    def key(self) -> pl.Expr:
        """The expression for a row's key, or for its list of keys."""
        return self.derive(pl.col(self.column)) if self.derive else pl.col(self.column)

    @property
    def has_lists(self) -> bool:
        """Whether a row has a list of keys."""
        return self.table.schema[self.column] == pl.List

    def filter(self, frame: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
        """Return the rows of a frame that have one of the keys, by looking at every row."""
        if self.has_lists:
            return frame.filter(self.key.list.eval(pl.element().is_in(keys.implode())).list.any())
        return frame.filter(self.key.is_in(keys.implode()))


class Segment:
    """Tables by name. An index is built when it is first needed, and is kept beside the tables if those are saved.

    Args:
        tables: The tables.
        folder: Where they are saved, if they are.
    """

    def __init__(self, tables: dict[str, pl.DataFrame], folder: Path | None = None) -> None:
        self.tables = dict(tables)
        self.folder = folder
        self._indexes: dict[str, NDArray[np.uint64]] = {}

    @classmethod
    def open(cls, folder: Path, names: list[str]) -> Self:
        """Return the segment that was saved in a folder, with the tables of these names."""
        return cls({name: map_file(folder / f"{name}{_TABLE_SUFFIX}") for name in names}, folder)

    @property
    def rows(self) -> int:
        """The number of rows in all its tables."""
        return sum(frame.height for frame in self.tables.values())

    @property
    def is_saved(self) -> bool:
        """Whether it was saved, and its folder is still there."""
        return self.folder is not None and self.folder.exists()

    def save(self, folder: Path) -> None:
        """Write the tables to a new folder. Large ones are from then on read from there, which frees their memory."""
        folder.mkdir()
        for name, frame in self.tables.items():
            path = folder / f"{name}{_TABLE_SUFFIX}"
            with path.open("wb") as file:
                write_mappable(spill(frame), file)
            if frame.height >= SMALL_ROWS:
                self.tables[name] = map_file(path)
                release_pages()
        self.folder = folder

    def find(self, name: str, lookup: Lookup, keys: pl.Series) -> pl.DataFrame | None:
        """Return the rows of a table that have one of some keys, or None if the segment lacks that table."""
        frame = self.tables.get(name)
        if frame is None:
            return None
        if frame.height >= SMALL_ROWS:
            # Other keys may have the same hash, so the rows are still compared.
            frame = frame[_search_index(self._get_index(name, lookup), keys)]
        return lookup.filter(frame, keys)

    def _get_index(self, name: str, lookup: Lookup) -> NDArray[np.uint64]:
        file_name = f"{name} {lookup.column} {lookup.derive.__name__ if lookup.derive else 'as is'}.npy"
        if file_name not in self._indexes and self.folder:
            with suppress(OSError, ValueError, EOFError):
                self._indexes[file_name] = np.asarray(np.load(self.folder / file_name, mmap_mode="r"))
        if file_name not in self._indexes:
            self._indexes[file_name] = _build_index(self.tables[name], lookup)
            if self.folder and self.is_saved:
                with suppress(OSError), write_atomically(self.folder / file_name) as path, path.open("wb") as file:
                    np.save(file, self._indexes[file_name])
        return self._indexes[file_name]


def append_segment(
    segments: list[Segment], new: Segment, combine: Callable[[Segment, Segment], Segment]
) -> list[Segment]:
    """Return the segments with a new one at the end, combined with the last ones if those are small beside it.

    Args:
        segments: The segments, the oldest first.
        new: The new one.
        combine: Makes one segment from an older and a newer one.
    """
    older = list(segments)
    while new.rows and older and older[-1].rows < max(SMALL_ROWS, _GROWTH * new.rows):
        new = combine(older.pop(), new)
    return [*older, new] if new.rows else older


def _hash_keys(keys: pl.Series) -> NDArray[np.uint64]:
    return keys.hash().to_numpy() & ~_ROW_BITS


def _build_index(frame: pl.DataFrame, lookup: Lookup) -> NDArray[np.uint64]:
    entries = frame.select(key=lookup.key).with_row_index("row")
    if lookup.has_lists:
        entries = entries.explode("key")
    entries = entries.drop_nulls()
    index = _hash_keys(entries["key"]) | entries["row"].to_numpy()
    index.sort()
    return index


def _search_index(index: NDArray[np.uint64], keys: pl.Series) -> NDArray[np.int64]:
    """Return the numbers of the rows whose key has the hash of one of the keys, in order."""
    hashes = _hash_keys(keys)
    starts = np.searchsorted(index, hashes)
    counts = np.searchsorted(index, hashes | _ROW_BITS, side="right") - starts
    places = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    return np.unique(index[places] & _ROW_BITS).astype(np.int64)
