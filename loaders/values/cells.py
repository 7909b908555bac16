"""Blanks, flags and lists, as spreadsheets, R and Python write them."""

import ast
import json
import warnings
from contextlib import suppress
from typing import Any

import polars as pl

CELL = pl.first()
_BLANKS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", "\\N"]
_BLANKS += ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"]
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], False
)


def filled(cell: pl.Expr) -> pl.Expr:
    """The cell without surrounding space, and null where it holds a word for nothing."""
    return cell.str.strip_chars().replace(_BLANKS, None)


def is_blank(cell: pl.Expr) -> pl.Expr:
    return cell.is_in(_BLANKS)


def mended(cells: pl.Series, suspect: pl.Expr, mend: pl.Expr) -> pl.Series:
    """The cells, with `mend` applied to the suspect ones alone. Most are clean, and mending is slow.

    Both expressions call the cell `CELL`.
    """
    rows = cells.to_frame().select(suspect.arg_true()).to_series()
    if rows.is_empty():
        return cells
    return cells.clone().scatter(rows, cells.gather(rows).to_frame().select(mend).to_series())


def flag(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars().str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)


def items(cells: pl.Series, keys: tuple[str, ...], *, inside: str = "", separators: str = r"[\s,;|]+") -> pl.Series:
    """Each cell as a list of text, whether it is JSON, a Python or R literal, or plainly separated.

    Of a list of objects, each gives the first of `keys` that it has. `inside` names the list in an object of lists.
    """
    cell = filled(pl.col("cell"))
    plain = (
        cell.str.replace(r"(?s)^c\((.*)\)$", "$1")
        .str.replace_all('"', "")
        .str.replace_all(separators, "\n")
        .str.split("\n")
    )
    frame = cells.to_frame("cell").with_columns(items=plain.list.eval(filled(pl.element()).drop_nulls()))
    literals = cells.filter(cells.str.contains(r"^\s*[\[{]")).unique()
    if not literals.is_empty():
        parsed = [[_item(each, keys) for each in _literal(text, inside)] for text in literals]
        lookup = pl.DataFrame([literals.alias("cell"), pl.Series("parsed", parsed, pl.List(pl.String))])
        frame = frame.join(lookup, on="cell", how="left", maintain_order="left").with_columns(
            items=pl.coalesce("parsed", "items")
        )
    # An empty list in a table says no more than an empty cell: the text decides.
    return frame.select(
        pl.when(pl.col("items").list.drop_nulls().list.len() > 0).then("items").alias(cells.name)
    ).to_series()


def _literal(text: str, inside: str) -> list[Any]:
    for parse in (json.loads, ast.literal_eval):
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            value = parse(text.strip())
            value = value.get(inside) if isinstance(value, dict) else value
            return value if isinstance(value, list) else []
    return [part.strip() for part in text.strip("[]{} ").split(",")]


def _item(item: Any, keys: tuple[str, ...]) -> str | None:
    value = next((item[key] for key in keys if item.get(key)), None) if isinstance(item, dict) else item
    return None if value is None else str(value).encode(errors="replace").decode()
