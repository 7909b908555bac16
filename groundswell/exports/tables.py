"""Tables as Parquet, which keeps text exactly, or as CSV and xlsx, in which no text can run as a formula."""

from pathlib import Path
from typing import Any

import polars as pl

from groundswell.exports import FORMULA_START
from groundswell.graph.dtypes import TEXT, TEXTS, TIME

ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
_ROWS_PER_SHEET = 1_048_575
_LONGEST_CELL = 32_767


def write_table(frame: pl.DataFrame, path: Path, suffix: str) -> None:
    """Write a table in the format that `suffix` names: `parquet`, `csv` or `xlsx`."""
    writers: dict[str, Any] = {"parquet": pl.DataFrame.write_parquet, "csv": _write_csv, "xlsx": _write_workbook}
    writers[suffix](frame, path)


def _write_csv(frame: pl.DataFrame, path: Path) -> None:
    text = pl.col(TEXT)
    guarded = pl.when(text.str.contains(FORMULA_START)).then("'" + text).otherwise(text).name.keep()
    join_lists(frame).with_columns(guarded).write_csv(path, datetime_format=ISO_TIME, quote_style="non_numeric")


def join_lists(frame: pl.DataFrame) -> pl.DataFrame:
    """Return a frame with each list of texts as one text, joined by `|`."""
    return frame.with_columns(pl.col(TEXTS).list.join("|").replace("", None))


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    # A spreadsheet's times have no zone: these are UTC.
    frame = join_lists(frame).with_columns(
        pl.col(TIME).dt.replace_time_zone(None), pl.col(TEXT).str.head(_LONGEST_CELL)
    )
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True, "tmpdir": str(path.parent)}
    with xlsxwriter.Workbook(path, options) as book:
        bold, text, time = (
            book.add_format(style)
            for style in ({"bold": True}, {"num_format": "@"}, {"num_format": "yyyy-mm-dd hh:mm:ss"})
        )
        for number, start in enumerate(range(0, max(frame.height, 1), _ROWS_PER_SHEET)):
            sheet = book.add_worksheet(f"{path.stem} {number + 1}" if number else path.stem)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, frame.width - 1, 20)
            writers = [
                (sheet.write_string, text) if dtype == TEXT else (sheet.write, time if dtype.is_temporal() else None)
                for dtype in frame.dtypes
            ]
            for column, name in enumerate(frame.columns):
                sheet.write_string(0, column, name, bold)
            for row, values in enumerate(frame.slice(start, _ROWS_PER_SHEET).iter_rows(), 1):
                for column, (value, (write, style)) in enumerate(zip(values, writers, strict=True)):
                    if value is not None:
                        write(row, column, value, style)
