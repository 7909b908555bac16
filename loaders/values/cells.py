"""Parsing blanks, flags and lists, as spreadsheets, R and Python write them."""

import ast
import json
import warnings
from contextlib import suppress
from typing import Any

import polars as pl

# The cell, in an expression that is evaluated on a frame of one column. See `repair_cells`.
CELL = pl.first()

_MISSING_VALUES = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", "\\N"]
_SPREADSHEET_ERRORS = ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"]
_BLANKS = _MISSING_VALUES + _SPREADSHEET_ERRORS
_TRUE_WORDS = ["true", "t", "yes", "y", "1", "1.0"]
_FALSE_WORDS = ["false", "f", "no", "n", "0", "0.0"]
_FLAGS = dict.fromkeys(_TRUE_WORDS, True) | dict.fromkeys(_FALSE_WORDS, False)
_R_VECTOR = r"(?s)^c\((.*)\)$"


def strip_or_null(cell: pl.Expr) -> pl.Expr:
    """Strip the space around a cell, and make it null if it is empty or holds a marker such as `NA` or `#REF!`."""
    return cell.str.strip_chars().replace(_BLANKS, None)


def is_blank(cell: pl.Expr) -> pl.Expr:
    """Tell whether a cell, without being stripped, is empty or holds a marker such as `NA` or `#REF!`."""
    return cell.is_in(_BLANKS)


def repair_cells(cells: pl.Series, needs_repair: pl.Expr, repair: pl.Expr) -> pl.Series:
    """Apply a slow expression only to the cells that a quick test picks out, because most cells are clean.

    Args:
        cells: A column of text.
        needs_repair: The test, written in terms of `CELL`. It must hold for every cell that `repair` would change.
        repair: A cell's new value, written in terms of `CELL`.

    Returns:
        The whole column, with those cells replaced.
    """
    rows = cells.to_frame().select(needs_repair.arg_true()).to_series()
    if rows.is_empty():
        return cells
    repaired = cells.gather(rows).to_frame().select(repair).to_series()
    return cells.clone().scatter(rows, repaired)


def parse_flag(cell: pl.Expr) -> pl.Expr:
    """Read a word such as `true`, `N` or `1` as a boolean, and any other text as null."""
    return cell.str.strip_chars().str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)


def parse_lists(
    cells: pl.Series, item_keys: tuple[str, ...], *, list_key: str = "", separators: str = r"[\s,;|]+"
) -> pl.Series:
    """Read each cell as a list, whether it is JSON, a Python literal, an R vector or plainly separated text.

    Args:
        cells: A column of text.
        item_keys: Where an item is an object, the keys that may hold its value. The first that has one is used.
        list_key: Where a cell is an object of lists, such as Twitter's `entities`, the key of the list to read.
        separators: A regular expression for what separates items in plain text.

    Returns:
        A list of strings for each cell. An empty list becomes null, because it says no more than an empty cell.

    Example:
        >>> parse_lists(pl.Series(['a, b', 'c("a", "b")', '[{"tag": "a"}]', '[]']), ("tag",)).to_list()
        [['a', 'b'], ['a', 'b'], ['a'], None]
    """
    split = (
        strip_or_null(pl.col("cell"))
        .str.replace(_R_VECTOR, "$1")
        .str.replace_all('"', "")
        .str.replace_all(separators, "\n")
        .str.split("\n")
    )
    frame = cells.to_frame("cell").with_columns(items=split.list.eval(strip_or_null(pl.element()).drop_nulls()))

    literals = cells.filter(cells.str.contains(r"^\s*[\[{]")).unique()
    if not literals.is_empty():
        parsed = [[_get_item_text(item, item_keys) for item in _parse_literal(text, list_key)] for text in literals]
        lookup = pl.DataFrame([literals.alias("cell"), pl.Series("parsed", parsed, pl.List(pl.String))])
        frame = frame.join(lookup, on="cell", how="left", maintain_order="left")
        frame = frame.with_columns(items=pl.coalesce("parsed", "items"))

    has_items = pl.col("items").list.drop_nulls().list.len() > 0
    return frame.select(pl.when(has_items).then("items").alias(cells.name)).to_series()


def _parse_literal(text: str, list_key: str) -> list[Any]:
    """Read bracketed text as JSON, or else as a Python literal, or else split it at its commas."""
    for parse in (json.loads, ast.literal_eval):
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            value = parse(text.strip())
            if isinstance(value, dict):
                value = value.get(list_key)
            return value if isinstance(value, list) else []
    return [part.strip() for part in text.strip("[]{} ").split(",")]


def _get_item_text(item: Any, item_keys: tuple[str, ...]) -> str | None:
    if isinstance(item, dict):
        item = next((item[key] for key in item_keys if item.get(key)), None)
    if item is None:
        return None
    # A JSON escape can give half of a surrogate pair, which polars can't store.
    return str(item).encode(errors="replace").decode()
