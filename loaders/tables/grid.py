"""Finding the table in rows of cells, which may have a title above it, or no header at all."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import polars as pl

from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.tables.columns import Columns, mapped_field, recognise
from groundswell.loaders.tables.frames import RawTable

SAMPLE_ROWS = 200
_HEADER_WITHIN = 40
_ROWS_PER_FRAME = 50_000
_NUMBER = re.compile(r"x?\d+(\.0|[.,]\d+[eE]\+\d+)?")
_TIME = re.compile(
    r"[1-9]\d{8,9}(\d{3}|\d{6})?([.,]\d+)?|\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([T ].*)?|.*[A-Za-z]{3}.* \d{4}.*"
)
_CLOCK = re.compile(r"\d{1,2}:\d{2}.*")

Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    columns: Columns
    # The line of the last row before the data.
    after: int
    has_header: bool = True

    @property
    def strength(self) -> tuple[bool, int]:
        return self.has_header, len(self.columns.positions)


def is_comment(cells: list[str]) -> bool:
    return bool(re.match(r"[#%](\s|$|[#%])|```", cells[0]))


def find_layout(sample: Rows, file_name: str, options: LoadOptions, kind: str | None = None) -> Layout | None:
    """The row that names the most fields is the header. With none, the rows may be an edge list."""
    rows = [(line, cells) for line, cells in sample if any(cell.strip() for cell in cells)]
    widest = _usual_width([cells for _, cells in rows if not is_comment(cells)])
    found = []
    for line, cells in rows[:_HEADER_WITHIN]:
        if cells[0].strip() in ("#", "%") and len(cells) > widest:
            cells = cells[1:]  # a header in a comment, as SNAP writes it
        # One cell of a sentence or title is no header, and neither is a row much narrower than the data.
        if 2 * len(cells) > widest and (columns := recognise(cells, file_name, options, kind)):
            found.append(Layout([cell.strip() for cell in cells], columns, line))
    return (
        max(found, key=lambda layout: layout.strength)
        if found
        else None
        if kind
        else _headerless(rows, file_name, options)
    )


def _usual_width(rows: list[list[str]]) -> int:
    widths = [len(cells) for cells in rows]
    return max(set(widths), key=widths.count, default=0)


def _headerless(sample: Rows, file_name: str, options: LoadOptions) -> Layout | None:
    rows = [(line, _trimmed(cells)) for line, cells in sample if not is_comment(cells)]
    width = _usual_width([cells for _, cells in rows])
    body = [(line, cells) for line, cells in rows if len(cells) == width]
    if not 2 <= width <= 8 or len(body) < 0.8 * len(rows) - 2:
        return None
    header = [str(position) for position in range(1, width + 1)]
    if options.map and (columns := recognise(header, file_name, options)):
        return Layout(header, columns, body[0][0] - 1, has_header=False)
    if options.kind not in (None, "follows", "interactions"):
        return None
    numeric = [all(map(_NUMBER.fullmatch, cells[:2])) for _, cells in body]
    # Words above numbers are a header that we don't know, which is an edge list's only if the user says so.
    named = len(body) > 1 and not any(map(_NUMBER.fullmatch, body[0][1])) and all(numeric[1:])
    if options.kind is None and (named or not (sum(numeric) >= 0.9 * len(numeric) or _look_like_names(body))):
        return None
    after, body = (body[0][0], body[1:]) if named else (body[0][0] - 1, body)
    positions = {"source": 0, "target": 1}
    for field, pattern in (("at", _TIME), ("time_of_day", _CLOCK)):
        timed = [
            i for i in range(2, width) if sum(bool(pattern.fullmatch(cells[i])) for _, cells in body) >= 0.9 * len(body)
        ]
        positions |= {field: timed[-1]} if timed else {}
    for name, column in options.map.items():
        if mapped := mapped_field("edges", name):
            positions = {other: i for other, i in positions.items() if other != mapped and header[i] != column}
            positions |= {mapped: header.index(column)} if column in header else {}
    return Layout(header, Columns("edges", positions), after, has_header=False)


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while not cells[-1]:
        cells.pop()
    return cells


def _look_like_names(body: Rows) -> bool:
    """In an edge list, someone at one end is also at the other; in a list of two other things, nobody is."""
    sources, targets = ({cells[end] for _, cells in body} for end in (0, 1))
    names = sources | targets
    tidy = all(re.fullmatch(r"@?[\w.:/@-]{1,100}", name) and not name.endswith((".", ":")) for name in names)
    return tidy and (bool(sources & targets) or all(name.startswith("@") for name in names))


def gather(rows: Iterable[tuple[int, list[str]]], layout: Layout, ledger: Ledger) -> RawTable:
    """The data rows, keeping only the columns that mean something."""
    width = len(layout.header)
    kept = list(range(width)) if layout.columns.keeps_extras else sorted(set(layout.columns.positions.values()))
    schema = {str(position): pl.String for position in kept}
    frames = [pl.DataFrame(schema=schema | {LINE: pl.Int64})]
    short_lines = []
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_PER_FRAME)):
        sound = []
        for line, cells in batch:
            if line <= layout.after:
                continue
            if len(cells) != width or cells[0][:1] in "#%`":
                if not "".join(cells).strip() or (is_comment(cells) and (len(cells) != width or not layout.has_header)):
                    continue
                if "".join(cells[width:]).strip():
                    ledger.records += 1
                    ledger.reject(
                        line, "the row has more cells than the header: a separator in a cell lacks its quotes"
                    )
                    continue
                if len(cells) < width:
                    short_lines.append(line)
                    cells = cells + [""] * (width - len(cells))
            sound.append((line, cells))
        columns = {str(position): [cells[position] for _, cells in sound] for position in kept}
        frames.append(pl.DataFrame(columns | {LINE: [line for line, _ in sound]}, schema=frames[0].schema))
    table = pl.concat(frames).filter(pl.any_horizontal(pl.exclude(LINE).str.strip_chars() != ""))
    ledger.records += table.height
    return RawTable(layout.header, _without_furniture(table, layout, short_lines, ledger))


def _without_furniture(table: pl.DataFrame, layout: Layout, short_lines: list[int], ledger: Ledger) -> pl.DataFrame:
    """Drop a header repeated by joining files, a row of totals, and a last row that was cut off."""
    cells = [pl.col(name).str.strip_chars(' \ufeff"') for name in table.columns if name != LINE]
    is_last = pl.col(LINE) == pl.col(LINE).max()
    furniture = {
        "a row of totals": is_last
        & pl.any_horizontal(cell.str.contains(r"(?i)^(grand )?(totals?|sum):?$") for cell in cells)
        & (pl.any_horizontal(cell == "" for cell in cells) | (layout.columns.kind == "edges"))
    }
    if layout.has_header:
        furniture["the header again"] = pl.all_horizontal(
            cell == layout.header[int(cell.meta.output_name())] for cell in cells
        )
    for reason, is_furniture in furniture.items():
        for line in (lines := table.filter(is_furniture)[LINE]):
            ledger.skip(line, reason)
        table = table.filter(~pl.col(LINE).is_in(lines.implode())) if len(lines) else table
    cut_off = is_last & pl.col(LINE).is_in(short_lines if len(short_lines) == 1 and table.height > 1 else [])
    return ledger.reject_rows(table, cut_off, "the file ends in the middle of a row")
