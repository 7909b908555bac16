"""Finding the table in rows of cells, which may have a title above the header, or no header at all."""

import re
from dataclasses import dataclass

from groundswell.loaders.options import LoadOptions
from groundswell.loaders.tables.columns import ColumnMapping, find_mapped_field, recognise_columns

# A row's line in its file, and its cells.
NumberedRow = tuple[int, list[str]]

SAMPLE_ROWS = 200  # how many rows `find_layout` should be shown
_HEADER_SEARCH_ROWS = 40
_WIDEST_EDGE_LIST = 8
_NUMERIC_ID = re.compile(r"x?\d+(\.0|[.,]\d+[eE]\+\d+)?")
_USER_NAME = re.compile(r"@?[\w.:/@-]{1,100}")
_TIME = re.compile(
    r"[1-9]\d{8,9}(\d{3}|\d{6})?([.,]\d+)?"  # an epoch time
    r"|\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([T ].*)?"  # a date in numbers
    r"|.*[A-Za-z]{3}.* \d{4}.*"  # a date with words
)
_TIME_OF_DAY = re.compile(r"\d{1,2}:\d{2}.*")


@dataclass(frozen=True)
class Layout:
    """Where a table's data starts, and what its columns mean.

    Attributes:
        header: The columns' names. Without a header they are "1", "2" and so on.
        columns: The kind of table, and the column of each field.
        last_line_before_data: The line of the header, or of whatever else comes just before the data.
        has_header: Whether the names come from the file.
    """

    header: list[str]
    columns: ColumnMapping
    last_line_before_data: int
    has_header: bool = True

    @property
    def score(self) -> tuple[bool, int]:
        """A key for choosing between layouts: one with a header is better, and then one with more fields."""
        return self.has_header, len(self.columns.positions)


def is_comment(cells: list[str]) -> bool:
    """Tell whether a row is a `#` or `%` comment or a Markdown fence. A hashtag is not a comment."""
    return bool(re.match(r"[#%](\s|$|[#%])|```", cells[0]))


def find_layout(
    sample: list[NumberedRow], file_name: str, options: LoadOptions, kind: str | None = None
) -> Layout | None:
    """Find the header, which is the row that names the most fields, or else see whether the rows are an edge list.

    Args:
        sample: The first rows of the file or sheet.
        file_name: The name of the file or sheet, which may hint at the kind of table.
        options: The user's `--map` and `--as`.
        kind: The kind of table to look for, which then must have a header. By default the kind is inferred.

    Returns:
        The layout, or None if the rows are no table that Groundswell reads.
    """
    rows = [(line, cells) for line, cells in sample if any(cell.strip() for cell in cells)]
    width = _find_commonest_width([cells for _, cells in rows if not is_comment(cells)])
    candidates = []
    for line, cells in rows[:_HEADER_SEARCH_ROWS]:
        if cells[0].strip() in ("#", "%") and len(cells) > width:
            cells = cells[1:]  # a header in a comment, as SNAP writes it
        if 2 * len(cells) <= width:
            continue  # a row much narrower than the data is a title or a remark
        if columns := recognise_columns(cells, file_name, options, kind):
            candidates.append(Layout([cell.strip() for cell in cells], columns, line))
    if candidates:
        return max(candidates, key=lambda layout: layout.score)
    if kind:
        return None
    return _find_headerless_layout(rows, file_name, options)


def _find_commonest_width(rows: list[list[str]]) -> int:
    widths = [len(cells) for cells in rows]
    return max(set(widths), key=widths.count, default=0)


def _find_headerless_layout(sample: list[NumberedRow], file_name: str, options: LoadOptions) -> Layout | None:
    """Read the rows as the table that `--map` describes by column numbers, or else as an edge list."""
    rows = [(line, _trim_cells(cells)) for line, cells in sample if not is_comment(cells)]
    width = _find_commonest_width([cells for _, cells in rows])
    body = [(line, cells) for line, cells in rows if len(cells) == width]
    is_regular = len(body) >= 0.8 * len(rows) - 2
    if not (2 <= width <= _WIDEST_EDGE_LIST and is_regular):
        return None
    header = [str(number) for number in range(1, width + 1)]
    first_line, _ = body[0]
    if options.map and (columns := recognise_columns(header, file_name, options)):
        return Layout(header, columns, first_line - 1, has_header=False)
    if options.kind not in (None, "follows", "interactions"):
        return None

    data = [cells for _, cells in body]
    has_unknown_header = _has_words_above_numbers(data)
    # A header that we don't know could be that of any table, so only `--as` makes it an edge list.
    if options.kind is None and (has_unknown_header or not _looks_like_edge_list(data)):
        return None
    if has_unknown_header:
        data = data[1:]
    columns = ColumnMapping("edges", _find_edge_columns(data, header, options))
    last_line_before_data = first_line if has_unknown_header else first_line - 1
    return Layout(header, columns, last_line_before_data, has_header=False)


def _trim_cells(cells: list[str]) -> list[str]:
    """Strip each cell, and drop the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while not cells[-1]:
        cells.pop()
    return cells


def _starts_with_two_numbers(cells: list[str]) -> bool:
    return all(map(_NUMERIC_ID.fullmatch, cells[:2]))


def _has_words_above_numbers(rows: list[list[str]]) -> bool:
    first, *rest = rows
    return bool(rest) and not any(map(_NUMERIC_ID.fullmatch, first)) and all(map(_starts_with_two_numbers, rest))


def _looks_like_edge_list(rows: list[list[str]]) -> bool:
    """Tell whether the first two columns hold numeric ids, or names of users."""
    if sum(map(_starts_with_two_numbers, rows)) >= 0.9 * len(rows):
        return True
    sources = {cells[0] for cells in rows}
    targets = {cells[1] for cells in rows}
    names = sources | targets
    if not all(_USER_NAME.fullmatch(name) and not name.endswith((".", ":")) for name in names):
        return False
    # In an edge list someone appears at both ends. In a list of two other things, nothing does.
    return bool(sources & targets) or all(name.startswith("@") for name in names)


def _find_edge_columns(rows: list[list[str]], header: list[str], options: LoadOptions) -> dict[str, int]:
    """Take the first two columns as the ends, and the last column of times as the time, and then apply `--map`."""
    positions = {"source": 0, "target": 1}
    for field, pattern in (("at", _TIME), ("time_of_day", _TIME_OF_DAY)):
        for position in range(2, len(header)):
            matches = sum(bool(pattern.fullmatch(cells[position])) for cells in rows)
            if matches >= 0.9 * len(rows):
                positions[field] = position
    for name, column in options.map.items():
        if mapped := find_mapped_field("edges", name):
            positions = {
                field: position
                for field, position in positions.items()
                if field != mapped and header[position] != column
            }
            if column in header:
                positions[mapped] = header.index(column)
    return positions
