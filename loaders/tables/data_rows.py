"""Collecting the data rows of a text file or sheet, without its comments, totals and repeated headers."""

from collections.abc import Iterable
from itertools import islice

import polars as pl

from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.tables.frames import RawTable
from groundswell.loaders.tables.layout import Layout, NumberedRow, is_comment

_ROWS_PER_FRAME = 50_000
_TOTALS_LABEL = r"(?i)^(grand )?(totals?|sum):?$"


def collect_data_rows(rows: Iterable[NumberedRow], layout: Layout, ledger: Ledger) -> RawTable:
    """Collect the rows below the header into a table, with only the columns that will be loaded.

    Args:
        rows: Every row of the file or sheet.
        layout: Where the data starts, and what its columns mean.
        ledger: Counts the records, and records the rows that are left out.
    """
    if layout.columns.keeps_extra_columns:
        kept_positions = list(range(len(layout.header)))
    else:
        kept_positions = sorted(set(layout.columns.positions.values()))
    schema = pl.Schema({str(position): pl.String() for position in kept_positions} | {LINE: pl.Int64()})
    frames = [pl.DataFrame(schema=schema)]
    short_lines = []
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_PER_FRAME)):
        data_rows, padded_lines = _fit_rows_to_header(batch, layout, ledger)
        short_lines += padded_lines
        columns = {str(position): [cells[position] for _, cells in data_rows] for position in kept_positions}
        frames.append(pl.DataFrame(columns | {LINE: [line for line, _ in data_rows]}, schema=schema))
    frame = pl.concat(frames).filter(pl.any_horizontal(pl.exclude(LINE).str.strip_chars() != ""))
    ledger.records += frame.height
    frame = _skip_totals_and_headers(frame, layout, ledger)
    return RawTable(layout.header, _reject_cut_off_row(frame, short_lines, ledger))


def _fit_rows_to_header(rows: list[NumberedRow], layout: Layout, ledger: Ledger) -> tuple[list[NumberedRow], list[int]]:
    """Drop the rows that are not data, reject the long ones, and pad the short ones.

    Returns:
        The data rows, and the lines of those that were padded.
    """
    width = len(layout.header)
    data_rows = []
    padded_lines = []
    for line, cells in rows:
        if line <= layout.last_line_before_data:
            continue
        # A quick test that lets most rows past the checks below.
        if len(cells) != width or cells[0][:1] in "#%`":
            if not "".join(cells).strip():
                continue
            # Under a header, a row of the right width is data even if it starts like a comment.
            if is_comment(cells) and (len(cells) != width or not layout.has_header):
                continue
            if "".join(cells[width:]).strip():
                ledger.records += 1
                ledger.reject(line, "the row has more cells than the header: a separator in a cell lacks its quotes")
                continue
            if len(cells) < width:
                padded_lines.append(line)
                cells = cells + [""] * (width - len(cells))
        data_rows.append((line, cells))
    return data_rows, padded_lines


def _is_last_row() -> pl.Expr:
    return pl.col(LINE) == pl.col(LINE).max()


def _skip_totals_and_headers(frame: pl.DataFrame, layout: Layout, ledger: Ledger) -> pl.DataFrame:
    """Leave out a last row of totals, and the headers that joining several files has repeated."""
    cells = {int(name): pl.col(name).str.strip_chars(' \ufeff"') for name in frame.columns if name != LINE}
    has_totals_label = pl.any_horizontal(cell.str.contains(_TOTALS_LABEL) for cell in cells.values())
    has_empty_cell = pl.any_horizontal(cell == "" for cell in cells.values())
    is_totals = _is_last_row() & has_totals_label & (has_empty_cell | (layout.columns.kind == "edges"))
    frame = ledger.skip_rows(frame, is_totals, "a row of totals")
    if layout.has_header:
        is_header = pl.all_horizontal(cell == layout.header[position] for position, cell in cells.items())
        frame = ledger.skip_rows(frame, is_header, "the header again")
    return frame


def _reject_cut_off_row(frame: pl.DataFrame, short_lines: list[int], ledger: Ledger) -> pl.DataFrame:
    """Reject the last row if it is the only short one. Where several are short, the file just omits empty cells."""
    if len(short_lines) != 1 or frame.height <= 1:
        return frame
    is_cut_off = _is_last_row() & pl.col(LINE).is_in(short_lines)
    return ledger.reject_rows(frame, is_cut_off, "the file ends in the middle of a row")
