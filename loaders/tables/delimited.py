"""CSV, TSV and edge lists, whatever their separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError
from groundswell.loaders import limits
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import RawTable
from groundswell.loaders.tables.grid import SAMPLE_ROWS, Layout, Rows, find_layout, gather
from groundswell.loaders.tables.load import load_table, unrecognised

_SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV", "|": "CSV", " ": "space-separated"}
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True

    def rows(self, lines: Iterable[str], ledger: Ledger) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line on which it starts."""
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
        start = 1
        while True:
            try:
                for cells in reader:
                    if cells:
                        yield start, cells
                    start = reader.line_num + 1
                return
            except csv.Error as error:
                if "limit" in str(error):
                    raise ledger.error(
                        f"a cell on line {start} is over {limits.CELL_CHARACTERS:,} characters, "
                        "or its quote is never closed."
                    ) from None
                # One row is a small loss; rows swallowed by a stray quote are not.
                if reader.line_num - start > 20:
                    raise ledger.error(f"a quote on line {start} is never closed.") from None
                for line in range(start, start + 1 if "end of data" in str(error) else reader.line_num + 1):
                    ledger.records += 1
                    ledger.reject(line, "a quote is out of place or never closed")
                start = reader.line_num + 1


def read_delimited(source: Source, head: str, ledger: Ledger) -> list[Dataset]:
    table, layout, name = delimited_table(source, head, ledger)
    parts = load_table(table, source.base_name, ledger, columns=layout.columns)
    ledger.format = f"{layout.columns.collector or name} table of {ledger.format}"
    return parts


def delimited_table(source: Source, head: str, ledger: Ledger, kind: str | None = None) -> tuple[RawTable, Layout, str]:
    """The cells, their meaning, and the name of the separator's format."""
    lines = io.StringIO(head).readlines()
    options = ledger.options
    candidates = []
    for dialect in map(_Dialect, _SEPARATORS):
        sample: Rows = []
        with suppress(InputError):
            sample.extend(islice(dialect.rows(lines, Ledger(ledger.file, LoadOptions())), SAMPLE_ROWS))
        if layout := find_layout(sample, source.base_name, options, kind):
            # Split at spaces, any sentence may have a word like "text" in it.
            wordy = (
                dialect.separator == " "
                and sum(len(cells) == len(layout.header) for line, cells in sample if line > layout.after)
                < 0.8 * sum(line > layout.after for line, _ in sample) - 1
            )
            if not wordy:
                candidates.append((layout, dialect))
    if not candidates:
        first = next((line for line in lines if line.strip()), "")
        raise unrecognised(ledger, max((first.strip().split(separator) for separator in ",\t;|"), key=len))
    layout, dialect = max(candidates, key=lambda candidate: candidate[0].strength)
    if dialect.separator == "\t" and _has_bare_quotes(source, layout, options.encoding):
        dialect = _Dialect("\t", quoted=False)
    with source.open_text(options.encoding) as stream:
        table = gather(dialect.rows(_bounded_lines(stream, ledger), ledger), layout, ledger)
    return table, layout, _SEPARATORS[dialect.separator]


def _has_bare_quotes(source: Source, layout: Layout, encoding: str) -> bool:
    """Many programs write TSV without quoting. There every line is a whole row, and a quote is just text."""
    stray = False
    with source.open_text(encoding) as stream:
        for line in islice(stream, layout.after, None):
            if '"' in line:
                cells = line.rstrip("\n").split("\t")
                if len(cells) != len(layout.header):
                    return False
                stray = stray or any(cell.startswith('"') and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
            elif line.strip() and line.count("\t") != len(layout.header) - 1:
                return False
    return stray


def _bounded_lines(stream: IO[str], ledger: Ledger) -> Iterator[str]:
    longest = 16 * limits.CELL_CHARACTERS
    while line := stream.readline(longest):
        if len(line) == longest:
            raise ledger.error(f"a line is over {longest:,} characters.")
        yield line
