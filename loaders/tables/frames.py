"""Tables that have their column names apart from their rows: Parquet, pandas frames and JSON records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
import polars as pl

from groundswell.graph.errors import InputError
from groundswell.loaders import limits
from groundswell.loaders.ledger import LINE

_RECORDS_PER_FRAME = 50_000


@dataclass(frozen=True)
class RawTable:
    """Cells as text, in columns named by their position in the header, and each row's `line`."""

    header: list[str]
    cells: pl.DataFrame


def frame_table(frame: pl.DataFrame) -> RawTable:
    while structs := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.Struct)]:
        frame = frame.unnest(structs, separator=".")
    cells = pl.DataFrame([_as_text(column).alias(str(position)) for position, column in enumerate(frame)])
    return RawTable(frame.columns, cells.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE)))


def pandas_table(frame: Any) -> RawTable:
    """A named index is a column too. Columns of mixed Python objects are read value by value."""
    frame = frame.reset_index(drop=not any(frame.index.names) or bool(set(frame.index.names) & set(frame.columns)))
    columns = [
        pl.Series([_cell(value) for value in column.where(column.notna(), None)], dtype=pl.String)
        if column.dtype == object
        else pl.Series(column)
        for _, column in frame.items()
    ]
    cells = frame_table(pl.DataFrame([column.alias(str(position)) for position, column in enumerate(columns)])).cells
    return RawTable([str(name) for name in frame.columns], cells)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([_cell(value) for value in column.to_list()], dtype=pl.String)
    if column.dtype.is_float():
        column = column.cast(pl.Float64).fill_nan(None)
        # Past 2^53 a float has lost digits, which the exponent form tells the id rules.
        lossy = (column.abs() >= 2**53).fill_null(False)
        text = column.cast(pl.String)
        return (
            text.scatter(lossy.arg_true(), [f"{value:.14E}" for value in column.filter(lossy)]) if lossy.any() else text
        )
    return column.cast(pl.String)


def _cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.14E}" if abs(value) >= 2**53 else repr(float(value))
    if isinstance(value, list | tuple | dict) or getattr(value, "ndim", 0) > 0:
        return msgspec.json.encode(
            value, enc_hook=lambda other: other.tolist() if hasattr(other, "tolist") else str(other)
        ).decode()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


class RawTableBuilder:
    """Gathers JSON objects as rows. Nested objects give columns like `user.name`."""

    def __init__(self) -> None:
        self.lines: list[int] = []
        self._positions: dict[str, str] = {}
        self._waiting: list[dict[str, str | None]] = []
        self._frames: list[pl.DataFrame] = []

    def add(self, line: int, record: dict[str, Any]) -> None:
        row: dict[str, str | None] = {}
        self._flatten(record, "", row, 0)
        self.lines.append(line)
        self._waiting.append(row)
        if len(self._waiting) >= _RECORDS_PER_FRAME:
            self._flush()

    def build(self) -> RawTable:
        self._flush()
        return RawTable(
            list(self._positions), pl.concat(self._frames, how="diagonal").with_columns(pl.Series(LINE, self.lines))
        )

    def _flatten(self, record: dict[str, Any], prefix: str, row: dict[str, str | None], depth: int) -> None:
        if depth > limits.NESTING:
            raise RecursionError
        for name, value in record.items():
            if isinstance(value, dict):
                self._flatten(value, f"{prefix}{name}.", row, depth + 1)
            else:
                row[self._positions.setdefault(f"{prefix}{name}", str(len(self._positions)))] = _cell(value)
        if len(self._positions) > limits.COLUMNS:
            raise InputError(f"The records have over {limits.COLUMNS} different fields, so they are no table.")

    def _flush(self) -> None:
        schema = dict.fromkeys(self._positions.values(), pl.String) or {"0": pl.String}
        self._frames.append(pl.DataFrame(self._waiting, schema=schema))
        self._waiting = []


def table_from_records(records: Iterable[tuple[int, dict[str, Any]]]) -> RawTable:
    table = RawTableBuilder()
    for line, record in records:
        table.add(line, record)
    return table.build()
