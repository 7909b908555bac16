"""Reading Excel and OpenDocument workbooks."""

import io
from typing import Any

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.data_rows import collect_data_rows
from groundswell.loaders.tables.layout import SAMPLE_ROWS, NumberedRow, find_layout
from groundswell.loaders.tables.load import load_table, make_unknown_format_error

# A spreadsheet keeps 15 digits. Larger numbers are written with an exponent, so that `parse_ids` sees them as rounded.
_ROUNDED_FROM = 1e15


def read_workbook(source: Source, ledger: Ledger) -> list[Dataset]:
    """Read into datasets every visible sheet that holds a known kind of table.

    Args:
        source: The workbook.
        ledger: Records what was read, and notes the sheets that were passed over.

    Raises:
        UnknownFormatError: If no sheet holds such a table.
    """
    parts = []
    kinds = []
    sheets = read_sheets(source, ledger)
    for name, rows in sheets.items():
        # With several sheets, the file's name can't hint at the kind of each.
        name_hint = f"{source.base_name} {name}" if len(sheets) == 1 else name
        if layout := find_layout(rows[:SAMPLE_ROWS], name_hint, ledger.options):
            table = collect_data_rows(rows, layout, ledger)
            parts += load_table(table, name_hint, ledger, columns=layout.columns)
            kinds.append(ledger.format)
        elif len(sheets) > 1:
            ledger.note(f"sheet {name!r} holds no table that Groundswell reads and was passed over")
    if not kinds:
        first_row = next((cells for rows in sheets.values() for _, cells in rows if any(cells)), [])
        raise make_unknown_format_error(ledger, first_row)
    ledger.format = f"workbook of {' and '.join(dict.fromkeys(kinds))}"
    return parts


def read_sheets(source: Source, ledger: Ledger) -> dict[str, list[NumberedRow]]:
    """Read a workbook's cells as text.

    Args:
        source: The workbook.
        ledger: Names the file in an error.

    Returns:
        The rows of each sheet that is visible and not empty, by the sheet's name.
    """
    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in visible}
        return {name: _list_rows(sheet) for name, sheet in sheets.items() if sheet.start}
    except CalamineError as error:
        raise UnknownFormatError(f"{ledger.file} is not a workbook that can be opened: {error}") from error


def _list_rows(sheet: Any) -> list[NumberedRow]:
    rows_above, _ = sheet.start
    numbered = enumerate(sheet.to_python(), rows_above + 1)
    return [(line, [_format_cell(cell) for cell in row]) for line, row in numbered]


def _format_cell(cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell)
    if abs(cell) >= _ROUNDED_FROM:
        return f"{cell:.14E}"
    return str(int(cell) if cell == int(cell) else cell)
