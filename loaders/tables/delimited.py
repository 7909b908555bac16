"""Reading CSV, TSV and edge lists, whatever their separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError
from groundswell.loaders import limits
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.data_rows import collect_data_rows
from groundswell.loaders.tables.frames import RawTable
from groundswell.loaders.tables.layout import SAMPLE_ROWS, Layout, NumberedRow, find_layout
from groundswell.loaders.tables.load import load_table, make_unknown_format_error

_FORMAT_BY_SEPARATOR = {",": "CSV", "\t": "TSV", ";": "CSV", "|": "CSV", " ": "space-separated"}
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
# A stray quote that swallows more lines than this stops the load. Fewer are only rejected.
_MOST_SWALLOWED_LINES = 20
_LONGEST_LINE = 16 * limits.CELL_CHARACTERS


class DelimitedTable(NamedTuple):
    """A table that was read from delimited text.

    Attributes:
        table: Its cells.
        layout: What its columns mean.
        format_name: "CSV", "TSV" or "space-separated".
    """

    table: RawTable
    layout: Layout
    format_name: str


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True

    def split_rows(self, lines: Iterable[str], ledger: Ledger) -> Iterator[NumberedRow]:
        """Yield each row with the line on which it starts. After a quoting error, carry on with the next line."""
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
        first_line = 1
        while True:
            try:
                for cells in reader:
                    if cells:
                        yield first_line, cells
                    first_line = reader.line_num + 1
                return
            except csv.Error as error:
                _reject_misquoted_lines(error, first_line, reader.line_num, ledger)
                first_line = reader.line_num + 1


def _reject_misquoted_lines(error: csv.Error, first_line: int, last_line: int, ledger: Ledger) -> None:
    """Reject the lines that the CSV reader gave up on, or refuse the whole file if too much would be lost."""
    if "limit" in str(error):
        raise ledger.error(
            f"a cell on line {first_line} is over {limits.CELL_CHARACTERS:,} characters, or its quote is never closed."
        ) from None
    if last_line - first_line > _MOST_SWALLOWED_LINES:
        raise ledger.error(f"a quote on line {first_line} is never closed.") from None
    for line in range(first_line, last_line + 1):
        ledger.records += 1
        ledger.reject(line, "a quote is out of place or never closed")


def read_delimited(source: Source, head: str, ledger: Ledger) -> list[Dataset]:
    """Read a file of delimited text into datasets.

    Args:
        source: The file.
        head: The start of its text.
        ledger: Records what was read and what was left out.
    """
    table, layout, format_name = read_delimited_table(source, head, ledger)
    parts = load_table(table, source.base_name, ledger, columns=layout.columns)
    ledger.format = f"{layout.columns.collector or format_name} table of {ledger.format}"
    return parts


def read_delimited_table(source: Source, head: str, ledger: Ledger, kind: str | None = None) -> DelimitedTable:
    """Find a file's separator and header, and read its cells.

    Args:
        source: The file.
        head: The start of its text.
        ledger: Counts the records, and records the rows that are left out.
        kind: The kind of table to look for. By default it is inferred.

    Raises:
        UnknownFormatError: If no separator gives a table that Groundswell reads.
    """
    layout, dialect = _detect_dialect(head, source.base_name, ledger, kind)
    encoding = ledger.options.encoding
    if dialect.separator == "\t" and _is_unquoted_tsv(source, layout, encoding):
        dialect = _Dialect("\t", quoted=False)
    with source.open_text(encoding) as stream:
        rows = dialect.split_rows(_read_bounded_lines(stream, ledger), ledger)
        table = collect_data_rows(rows, layout, ledger)
    return DelimitedTable(table, layout, _FORMAT_BY_SEPARATOR[dialect.separator])


def _detect_dialect(head: str, file_name: str, ledger: Ledger, kind: str | None) -> tuple[Layout, _Dialect]:
    """Try each separator on the start of the file, and choose the one that gives the best layout."""
    lines = io.StringIO(head).readlines()
    candidates = {}
    for dialect in map(_Dialect, _FORMAT_BY_SEPARATOR):
        # A wrong separator's errors are not the file's, so they go to a ledger that is thrown away.
        trial_ledger = Ledger(ledger.file, LoadOptions())
        sample: list[NumberedRow] = []
        with suppress(InputError):
            sample.extend(islice(dialect.split_rows(lines, trial_ledger), SAMPLE_ROWS))
        layout = find_layout(sample, file_name, ledger.options, kind)
        # Split at spaces, any sentence with a word like "text" in it would pass for a header.
        if layout and (dialect.separator != " " or _rows_match_header(sample, layout)):
            candidates[dialect] = layout
    if not candidates:
        first_line = next((line.strip() for line in lines if line.strip()), "")
        likeliest_header = max((first_line.split(separator) for separator in ",\t;|"), key=len)
        raise make_unknown_format_error(ledger, likeliest_header)
    best = max(candidates, key=lambda dialect: candidates[dialect].score)
    return candidates[best], best


def _rows_match_header(sample: list[NumberedRow], layout: Layout) -> bool:
    """Tell whether most data rows have as many cells as the header."""
    widths = [len(cells) for line, cells in sample if line > layout.last_line_before_data]
    return widths.count(len(layout.header)) >= 0.8 * len(widths) - 1


def _is_unquoted_tsv(source: Source, layout: Layout, encoding: str) -> bool:
    """Tell whether quotes are just text, as in much TSV: every line is a whole row, and some cell is misquoted."""
    has_stray_quote = False
    with source.open_text(encoding) as stream:
        for line in islice(stream, layout.last_line_before_data, None):
            if '"' in line:
                cells = line.rstrip("\n").split("\t")
                if len(cells) != len(layout.header):
                    return False
                if not has_stray_quote:
                    has_stray_quote = any(cell.startswith('"') and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
            elif line.strip() and line.count("\t") != len(layout.header) - 1:
                return False
    return has_stray_quote


def _read_bounded_lines(stream: IO[str], ledger: Ledger) -> Iterator[str]:
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise ledger.error(f"a line is over {_LONGEST_LINE:,} characters.")
        yield line
