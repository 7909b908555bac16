"""The polars types of declared columns."""

from collections.abc import Iterable

import polars as pl

from groundswell.graph.schema import Column, ColumnType

TEXT = pl.String()
INTEGER = pl.Int64()
NUMBER = pl.Float64()
FLAG = pl.Boolean()
TIME = pl.Datetime("ms", "UTC")
TEXTS = pl.List(pl.String)

DTYPES: dict[ColumnType, pl.DataType] = {
    "text": TEXT,
    "integer": INTEGER,
    "number": NUMBER,
    "flag": FLAG,
    "time": TIME,
    "list of text": TEXTS,
}
TYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def schema_of(columns: Iterable[Column]) -> dict[str, pl.DataType]:
    """Return the polars type of each column, by its name."""
    return {column.name: DTYPES[column.type] for column in columns}


def conform(frame: pl.DataFrame | None, schema: dict[str, pl.DataType]) -> pl.DataFrame:
    """Give a frame the declared columns.

    Args:
        frame: The frame, or None for an empty one.
        schema: The declared columns and their types.

    Returns:
        The declared columns in their order and types, null where the frame lacked one, and then its other columns.
    """
    if frame is None:
        return pl.DataFrame(schema=schema)
    if frame.columns == list(schema) and frame.dtypes == list(schema.values()):
        return frame
    declared = [
        pl.col(name).cast(dtype) if name in frame.columns else pl.lit(None, dtype).alias(name)
        for name, dtype in schema.items()
    ]
    others = sorted(set(frame.columns) - set(schema))
    return frame.with_columns(declared).select(*schema, *others)
