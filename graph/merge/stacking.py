"""Putting the rows of several datasets in one, so that each step of a merge sees them all at once."""

from collections.abc import Sequence

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.schema import GraphTable

# The temporary column that says which dataset, or which row, something came from.
PART = "_part"
PART_TYPE = pl.UInt32()


def stack_datasets(parts: Sequence[Dataset]) -> Dataset:
    """Put all the rows in one dataset, duplicates included, each with its dataset's position in `PART`."""
    tables: dict[GraphTable, pl.DataFrame] = {}
    for table in model.TABLES:
        frames = [
            part[table].with_columns(pl.lit(number, PART_TYPE).alias(PART))
            for number, part in enumerate(parts or [Dataset.of()])
            if number == 0 or part[table].height
        ]
        tables[table] = pl.concat(frames, how="diagonal_relaxed")
    return Dataset.of().with_tables(tables)
