"""Excel and OpenDocument workbooks. Every visible sheet that holds a table we know is read."""

import io
from typing import Any

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.grid import SAMPLE_ROWS, Rows, find_layout, gather
from groundswell.loaders.tables.load import load_table, unrecognised

# A spreadsheet keeps 15 digits of a number.
_ROUNDED_FROM = 1e15


def read_workbook(source: Source, ledger: Ledger) -> list[Dataset]:
    parts, kinds = [], []
    sheets = sheets_of(source, ledger)
    for name, rows in sheets.items():
        hint = f"{source.base_name} {name}" if len(sheets) == 1 else name
        if layout := find_layout(rows[:SAMPLE_ROWS], hint, ledger.options):
            parts += load_table(gather(rows, layout, ledger), hint, ledger, columns=layout.columns)
            kinds.append(ledger.format)
        elif len(sheets) > 1:
            ledger.note(f"sheet {name!r} holds no table that Groundswell reads and was passed over")
    if not kinds:
        raise unrecognised(ledger, next((cells for rows in sheets.values() for _, cells in rows if any(cells)), []))
    ledger.format = f"workbook of {' and '.join(dict.fromkeys(kinds))}"
    return parts


def sheets_of(source: Source, ledger: Ledger) -> dict[str, Rows]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in visible}
        return {
            name: [
                (line, [_text(cell) for cell in row]) for line, row in enumerate(sheet.to_python(), sheet.start[0] + 1)
            ]
            for name, sheet in sheets.items()
            if sheet.start
        }
    except CalamineError as error:
        raise UnknownFormatError(f"{ledger.file} is not a workbook that can be opened: {error}") from error


def _text(cell: Any) -> str:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return f"{cell:.14E}" if abs(cell) >= _ROUNDED_FROM else str(int(cell) if cell == int(cell) else cell)
    return str(cell)
