"""Checksums of tables, which don't depend on the order of rows and can follow a change without reading the rest."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from groundswell.graph.mapped import release_pages

_MODULUS = 2**64
_ROWS_PER_SLICE = 500_000


@dataclass(frozen=True)
class Checksum:
    """The checksum of one table. It may change with the version of polars.

    Attributes:
        rows: The number of rows.
        counts: The number of values in each column that has any. The other columns don't count.
        total: The sum of the rows' hashes.
    """

    rows: int
    counts: dict[str, int]
    total: int

    @classmethod
    def of(cls, frame: pl.DataFrame) -> Self:
        """Compute the checksum of a table."""
        counts = {column.name: column.count() for column in frame if column.count()}
        return cls(frame.height, counts, _sum_hashes(frame, list(counts)))

    def apply(self, removed: pl.DataFrame, added: pl.DataFrame) -> Checksum | None:
        """Return the checksum after a change, or None if a column gets its first value or loses its last.

        Args:
            removed: The rows that go.
            added: The rows that come, with all the table's columns.
        """
        counts = {
            each.name: self.counts.get(each.name, 0) - removed[each.name].count() + each.count() for each in added
        }
        counts = {name: count for name, count in counts.items() if count}
        if counts.keys() != self.counts.keys():
            return None
        total = self.total - _sum_hashes(removed, list(counts)) + _sum_hashes(added, list(counts))
        return Checksum(self.rows - removed.height + added.height, counts, total % _MODULUS)


def make_fingerprint(checksums: Iterable[Checksum]) -> str:
    """Return one hash for the checksums of a dataset's tables, in the order of the model."""
    sums = [(list(checksum.counts), checksum.total) for checksum in checksums]
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:32]


def _sum_hashes(frame: pl.DataFrame, columns: list[str]) -> int:
    if not columns:
        return 0
    total = 0
    for rows in frame[columns].iter_slices(_ROWS_PER_SLICE):
        total += int(rows.hash_rows().sum())
        if frame.height > _ROWS_PER_SLICE:
            release_pages()
    return total % _MODULUS
