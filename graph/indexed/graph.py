"""A dataset together with the patches that were made to it since it was last whole."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from weakref import WeakValueDictionary

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Patch
from groundswell.graph.checksum import Checksum, make_fingerprint
from groundswell.graph.dataset import Dataset
from groundswell.graph.indexed.segment import Lookup, Segment, append_segment
from groundswell.graph.mapped import spill
from groundswell.graph.schema import ENDS, GraphTable, Node

Schemas = dict[GraphTable, dict[str, pl.DataType]]


@dataclass(frozen=True, eq=False)
class IndexedGraph:
    """The graph's data. Finding a few rows, or applying a small patch, takes no longer if there is more of it.

    Attributes:
        segments: The data, the oldest first. A segment has rows for each table, and lists the nodes and the pairs of
            ends whose older rows those replace.
        schemas: The columns of each table.
        checksums: The checksum of each table.
    """

    segments: list[Segment]
    schemas: Schemas
    checksums: dict[GraphTable, Checksum]
    _in_use: WeakValueDictionary[str, Dataset] = field(default_factory=WeakValueDictionary)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Return the graph that holds a dataset."""
        tables = dataset.tables()
        segments = (
            [Segment({table.table: frame for table, frame in tables.items() if frame.height})] if dataset.rows else []
        )
        return cls(segments, {table: dict(frame.schema) for table, frame in tables.items()}, dataset.checksums)

    @property
    def rows(self) -> int:
        """The number of nodes and relationships."""
        return sum(checksum.rows for checksum in self.checksums.values())

    @cached_property
    def fingerprint(self) -> str:
        """The fingerprint of its dataset."""
        return make_fingerprint(self.checksums.values())

    def to_dataset(self) -> Dataset:
        """Return all the data. Callers share one dataset for as long as any of them holds it."""
        dataset = self._in_use.get("dataset")
        if dataset is None:
            dataset = Dataset.of().with_tables({table: spill(self.read_table(table)) for table in model.TABLES})
            # This fills the cached property, which would otherwise read every value.
            vars(dataset)["checksums"] = self.checksums
            self._in_use["dataset"] = dataset
        return dataset

    def find(self, lookup: Lookup, keys: pl.Series) -> pl.DataFrame:
        """Return the rows that have one of some keys, in the column that identifies a node or at one end."""
        table = lookup.table
        found = None
        for segment in self.segments if len(keys) else []:
            replaced = None if found is None else segment.find(_name_replaced(table), lookup, keys)
            found = _overlay(table, found, replaced, segment.find(table.table, lookup, keys))
        return pl.DataFrame(schema=self.schemas[table]) if found is None else found

    def apply(self, patch: Patch) -> IndexedGraph:
        """Return the graph after a patch whose earlier rows are just this graph's, and which adds no column."""
        changes = patch.list_changes()
        tables = {}
        for table, change in changes:
            tables[table.table] = change.after
            tables[_name_replaced(table)] = change.before.select(_list_identity(table))
        segments = append_segment(
            self.segments, Segment({name: frame for name, frame in tables.items() if frame.height}), _combine_segments
        )
        patched = IndexedGraph(segments, self.schemas, dict(self.checksums))
        for table, change in changes:
            checksum = self.checksums[table].apply(change.before, change.after)
            patched.checksums[table] = checksum or Checksum.of(patched.read_table(table))
        return patched

    def read_table(self, table: GraphTable) -> pl.DataFrame:
        """Return all the rows of one table."""
        frame = None
        for segment in self.segments:
            frame = _overlay(table, frame, segment.tables.get(_name_replaced(table)), segment.tables.get(table.table))
        return pl.DataFrame(schema=self.schemas[table]) if frame is None else frame


def _name_replaced(table: GraphTable) -> str:
    return f"replaced {table.table}"


def _list_identity(table: GraphTable) -> list[str]:
    return [table.key] if isinstance(table, Node) else list(ENDS)


def _overlay(
    table: GraphTable, older: pl.DataFrame | None, replaced: pl.DataFrame | None, newer: pl.DataFrame | None
) -> pl.DataFrame | None:
    """Return the older rows that were not replaced, and the newer ones. None stands for no rows."""
    if older is None:
        return newer
    if replaced is not None and replaced.height:
        identity = _list_identity(table)
        is_replaced = older.select(identity).with_row_index().join(replaced, on=identity, how="semi")["index"]
        older = older.filter(pl.repeat(True, older.height, eager=True).scatter(is_replaced, False))
    return older if newer is None else older.vstack(newer)


def _combine_segments(older: Segment, newer: Segment) -> Segment:
    tables = {}
    for table in model.TABLES:
        replaced = newer.tables.get(_name_replaced(table))
        rows = _overlay(table, older.tables.get(table.table), replaced, newer.tables.get(table.table))
        tables[table.table] = rows
        tables[_name_replaced(table)] = _overlay(table, older.tables.get(_name_replaced(table)), replaced, replaced)
    return Segment({name: frame.rechunk() for name, frame in tables.items() if frame is not None and frame.height})
