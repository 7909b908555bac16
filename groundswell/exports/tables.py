"""Tables as Parquet, which keeps text exactly, or as CSV and xlsx, in which no text can run as a formula."""

from pathlib import Path
from typing import Any

import polars as pl
lazy import xlsxwriter

from groundswell.exports import FORMULA_START
from groundswell.graph.dtypes import TEXT, TEXTS, TIME
from groundswell.graph.mapped import write_parquet

ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
# Excel's limits. One more row holds the headings.
_ROWS_PER_SHEET = 1_048_575
_MAX_CELL_CHARACTERS = 32_767


def write_table(frame: pl.DataFrame, path: Path, suffix: str) -> None:
    """Write a table in the format that `suffix` names: `parquet`, `csv` or `xlsx`."""
    writers: dict[str, Any] = {"parquet": write_parquet, "csv": _write_csv, "xlsx": _write_workbook}
    writers[suffix](frame, path)


def _write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Write CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    text = pl.col(TEXT)
    guarded = pl.when(text.str.contains(FORMULA_START)).then("'" + text).otherwise(text).name.keep()
    join_lists(frame).with_columns(guarded).write_csv(path, datetime_format=ISO_TIME, quote_style="non_numeric")


def join_lists(frame: pl.DataFrame) -> pl.DataFrame:
    """Return a frame with each list of texts as one text, joined by `|`."""
    return frame.with_columns(pl.col(TEXTS).list.join("|").replace("", None))


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    """Write an xlsx workbook, with as many sheets as the rows need."""
    # A spreadsheet's times have no zone: these are UTC.
    frame = join_lists(frame).with_columns(
        pl.col(TIME).dt.replace_time_zone(None), pl.col(TEXT).str.head(_MAX_CELL_CHARACTERS)
    )
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True, "tmpdir": str(path.parent)}
    with xlsxwriter.Workbook(path, options) as book:
        heading_style = book.add_format({"bold": True})
        text_style = book.add_format({"num_format": "@"})
        time_style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # An empty table still gets a sheet, with its headings.
        first_rows = range(0, max(frame.height, 1), _ROWS_PER_SHEET)
        for number, first_row in enumerate(first_rows, 1):
            sheet = book.add_worksheet(path.stem if number == 1 else f"{path.stem} {number}")
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, frame.width - 1, width=20)
            for column, name in enumerate(frame.columns):
                sheet.write_string(0, column, name, heading_style)
            _write_cells(sheet, frame.slice(first_row, _ROWS_PER_SHEET), text_style, time_style)


def _write_cells(sheet: Any, frame: pl.DataFrame, text_style: Any, time_style: Any) -> None:
    """Write a table's rows under a worksheet's headings."""
    writers = []
    for dtype in frame.dtypes:
        if dtype == TEXT:
            # `write` would take text that starts with = for a formula.
            writers.append((sheet.write_string, text_style))
        elif dtype.is_temporal():
            writers.append((sheet.write, time_style))
        else:
            writers.append((sheet.write, None))
    for row, values in enumerate(frame.iter_rows(), 1):
        for column, (value, (write, style)) in enumerate(zip(values, writers, strict=True)):
            if value is not None:
                write(row, column, value, style)
