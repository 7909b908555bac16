"""The columns of exported tables: their order, and their meanings."""

from collections.abc import Mapping

import polars as pl

from groundswell.graph import model
from groundswell.graph.dtypes import TYPE_NAMES
from groundswell.graph.schema import Table

_INTERNAL = {column.name for node in model.NODES for column in node.columns if column.internal}


def order_columns(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """Return a frame with its declared columns in their order and types, then any that the user's files added."""
    declared = [pl.col(column.name).cast(column.dtype) for column in table.columns if column.name in frame.columns]
    return frame.select(*declared, pl.exclude(*(column.name for column in table.columns), *_INTERNAL))


def build_dictionary(declared: Mapping[str, Table], frames: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Return the table `dictionary`, with the type and meaning of every column of the frames."""
    rows = []
    for name, frame in frames.items():
        meanings = {column.name: column.meaning for column in declared[name].columns}
        for column, dtype in frame.schema.items():
            rows.append(
                (name, column, TYPE_NAMES.get(dtype, "text"), meanings.get(column, "Imported from a loaded file"))
            )
    return pl.DataFrame(rows, ["table", "column", "type", "meaning"], orient="row")
