"""The rows of all the loads, stacked, so that all that any load says about a few keys is found at once."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import conform
from groundswell.graph.indexed.graph import Schemas
from groundswell.graph.indexed.segment import Lookup, Segment, append_segment
from groundswell.graph.merge.stacking import PART, PART_TYPE
from groundswell.graph.merge.users import restore_handles
from groundswell.graph.schema import GraphTable, Relationship


@dataclass(frozen=True, eq=False)
class IndexedRows:
    """The rows of some loads, as their files gave them.

    Attributes:
        segments: The rows. Each has in `PART` the number that stands for its load's rows.
        schemas: The other columns of each table, which are those of the loads' merge.
        numbers: That number for each name under which rows are kept.
    """

    segments: list[Segment]
    schemas: Schemas
    numbers: dict[str, int]

    def find(self, lookup: Lookup, keys: pl.Series) -> pl.DataFrame:
        """Return the rows that have one of some keys."""
        found = [segment.find(lookup.table.table, lookup, keys) for segment in self.segments if len(keys)]
        frames = [frame for frame in found if frame is not None]
        return pl.concat(frames) if frames else pl.DataFrame(schema=self.schemas[lookup.table] | {PART: PART_TYPE})

    @property
    def is_saved(self) -> bool:
        """Whether all its segments are in their files."""
        return all(segment.is_saved for segment in self.segments)

    def has_any(self, table: GraphTable) -> bool:
        """Say whether a table has rows."""
        return any(table.table in segment.tables for segment in self.segments)

    def keep(self, names: Collection[str], schemas: Schemas) -> IndexedRows:
        """Return those of the rows that have these names, or none if they have other columns than these."""
        if schemas != self.schemas:
            return IndexedRows([], schemas, {})
        numbers = {name: number for name, number in self.numbers.items() if name in names}
        dropped = [number for name, number in self.numbers.items() if name not in numbers]
        segments = [_drop_parts(segment, dropped) for segment in self.segments] if dropped else self.segments
        return IndexedRows([segment for segment in segments if segment.rows], schemas, numbers)

    def add(self, rows: dict[str, Dataset], *, combine: bool = True) -> IndexedRows:
        """Return these rows and some more.

        Args:
            rows: The further rows, by name.
            combine: Whether to combine small segments, which pays only if the result is kept.
        """
        if not rows:
            return self
        first = max(self.numbers.values(), default=-1) + 1
        numbers = {name: number for number, name in enumerate(rows, first)}
        tables = {}
        for table in model.TABLES:
            frames = [self._number_rows(rows[name], table, numbers[name]) for name in rows if rows[name][table].height]
            if frames:
                tables[table.table] = pl.concat(frames)
        new = Segment(tables)
        segments = append_segment(self.segments, new, _combine_segments) if combine else [*self.segments, new]
        return IndexedRows(segments, self.schemas, self.numbers | numbers)

    def _number_rows(self, dataset: Dataset, table: GraphTable, number: int) -> pl.DataFrame:
        frame = dataset[table]
        schema = self.schemas[table]
        if frame.schema != schema:
            frame = conform(frame, schema).select(*schema)
        if isinstance(table, Relationship):
            # The rows of format 1 come from the graph, where ids have taken the place of handles.
            frame = restore_handles(frame, [end for end, node in table.ends.items() if node is model.USER])
        return frame.with_columns(pl.lit(number, PART_TYPE).alias(PART))


def _combine_segments(older: Segment, newer: Segment) -> Segment:
    tables = older.tables | newer.tables
    for name in older.tables.keys() & newer.tables.keys():
        tables[name] = older.tables[name].vstack(newer.tables[name]).rechunk()
    return Segment(tables)


def _drop_parts(segment: Segment, numbers: list[int]) -> Segment:
    is_dropped = pl.col(PART).is_in(numbers)
    if not any(frame.select(is_dropped.any()).item() for frame in segment.tables.values()):
        return segment
    tables = {name: frame.filter(~is_dropped) for name, frame in segment.tables.items()}
    return Segment({name: frame for name, frame in tables.items() if frame.height})
