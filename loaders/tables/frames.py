"""A table of text cells, and how one is made from a polars frame, a pandas frame or JSON records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
import polars as pl

from groundswell.graph.errors import InputError
from groundswell.loaders import limits
from groundswell.loaders.ledger import LINE

_RECORDS_PER_FRAME = 50_000
# From here on a float may have lost digits. It is written with an exponent, so that `parse_ids` sees it as rounded.
_INEXACT_FROM = 2**53


@dataclass(frozen=True)
class RawTable:
    """A table as its file gives it, before its columns are recognised or its values parsed.

    Attributes:
        header: The columns' names, which may be blank or repeated.
        cells: The rows as text, with their `line`. Each column is named by its position in the header: "0", "1"…
    """

    header: list[str]
    cells: pl.DataFrame


def table_from_frame(frame: Any) -> RawTable:
    """Turn a polars or pandas frame into text cells."""
    return table_from_polars(frame) if isinstance(frame, pl.DataFrame) else _table_from_pandas(frame)


def table_from_polars(frame: pl.DataFrame) -> RawTable:
    """Turn a polars frame into text cells. A struct column gives columns like `user.name`, and a list gives JSON."""
    while structs := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.Struct)]:
        frame = frame.unnest(structs, separator=".")
    cells = pl.DataFrame([_format_column(column).alias(str(position)) for position, column in enumerate(frame)])
    return RawTable(frame.columns, cells.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE)))


def _table_from_pandas(frame: Any) -> RawTable:
    """Turn a pandas frame into text cells. A named index becomes a column, unless a column has its name."""
    keep_index = any(frame.index.names) and set(frame.index.names).isdisjoint(frame.columns)
    frame = frame.reset_index(drop=not keep_index)
    columns = [
        _convert_pandas_column(column).alias(str(position)) for position, (_, column) in enumerate(frame.items())
    ]
    cells = table_from_polars(pl.DataFrame(columns)).cells
    return RawTable([str(name) for name in frame.columns], cells)


def _convert_pandas_column(column: Any) -> pl.Series:
    if column.dtype == object:
        # It may mix Python types, which polars would refuse.
        return pl.Series([_format_value(value) for value in column.where(column.notna(), None)], dtype=pl.String)
    return pl.Series(column)


def _format_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([_format_value(value) for value in column.to_list()], dtype=pl.String)
    if not column.dtype.is_float():
        return column.cast(pl.String)
    column = column.cast(pl.Float64).fill_nan(None)
    text = column.cast(pl.String)
    is_inexact = (column.abs() >= _INEXACT_FROM).fill_null(False)
    if is_inexact.any():
        text = text.scatter(is_inexact.arg_true(), [f"{value:.14E}" for value in column.filter(is_inexact)])
    return text


def _format_value(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.14E}" if abs(value) >= _INEXACT_FROM else repr(float(value))
    if isinstance(value, list | tuple | dict) or getattr(value, "ndim", 0) > 0:
        return msgspec.json.encode(value, enc_hook=_make_encodable).decode()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _make_encodable(value: Any) -> Any:
    """Turn a NumPy value into a Python one, and anything else that JSON can't hold into text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


class RawTableBuilder:
    """Collects JSON objects as the rows of a table. Nested objects give columns like `user.name`.

    Attributes:
        lines: The line of each row that has been added.
    """

    def __init__(self) -> None:
        self.lines: list[int] = []
        self._positions: dict[str, str] = {}
        self._pending_rows: list[dict[str, str | None]] = []
        self._frames: list[pl.DataFrame] = []

    def add(self, line: int, record: dict[str, Any]) -> None:
        """Add a row.

        Args:
            line: Where the record starts in its file.
            record: The decoded JSON object.
        """
        row: dict[str, str | None] = {}
        self._flatten(record, "", row, 0)
        self.lines.append(line)
        self._pending_rows.append(row)
        if len(self._pending_rows) >= _RECORDS_PER_FRAME:
            self._flush()

    def build(self) -> RawTable:
        """Return the table of every row added, with a column for each field that any record had."""
        self._flush()
        cells = pl.concat(self._frames, how="diagonal").with_columns(pl.Series(LINE, self.lines))
        return RawTable(list(self._positions), cells)

    def _flatten(self, record: dict[str, Any], prefix: str, row: dict[str, str | None], depth: int) -> None:
        if depth > limits.NESTING:
            raise RecursionError
        for name, value in record.items():
            if isinstance(value, dict):
                self._flatten(value, f"{prefix}{name}.", row, depth + 1)
            else:
                position = self._positions.setdefault(f"{prefix}{name}", str(len(self._positions)))
                row[position] = _format_value(value)
        if len(self._positions) > limits.COLUMNS:
            raise InputError(f"The records have over {limits.COLUMNS} different fields, so they are no table.")

    def _flush(self) -> None:
        # A frame needs a column to have rows, even if every record is empty.
        schema = dict.fromkeys(self._positions.values(), pl.String) or {"0": pl.String}
        self._frames.append(pl.DataFrame(self._pending_rows, schema=schema))
        self._pending_rows = []


def table_from_records(records: Iterable[tuple[int, dict[str, Any]]]) -> RawTable:
    """Make a table from pairs of a line number and a record."""
    builder = RawTableBuilder()
    for line, record in records:
        builder.add(line, record)
    return builder.build()
