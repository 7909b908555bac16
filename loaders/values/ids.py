"""Ids and handles. An id that a spreadsheet has rounded is no id."""

import hashlib
from decimal import Decimal

import polars as pl

from groundswell.graph import model
from groundswell.loaders import limits
from groundswell.loaders.values.cells import CELL, filled, is_blank, mended

_EXPONENT = r"^\d(?:[.,]\d+)?[eE]\+\d{1,2}$|^\d[.,]\d+[eE]\d{1,2}$"
_PROTECTED = r"""^(?:="(.*)"|'([\d@].*))$"""  # from a spreadsheet, as ="123" or '123
_DOUBLE_DIGITS = 15
_SHOWN_IN_FULL = 10**11  # a spreadsheet writes smaller numbers with all their digits
ROUNDED = "\x00"  # marks a rounded id, which keeps its digits for comparing with a URL


def parse_ids(cells: pl.Series, *, rtweet: bool = False) -> pl.Series:
    """Exact ids as text, with `ROUNDED` before those that have lost digits."""
    digits_only = cells.cast(pl.UInt64, strict=False).null_count() == cells.null_count()
    ids = cells if digits_only and not (cells.str.len_bytes() > limits.KEY_BYTES).any() else _respelled(cells, rtweet)
    # A spreadsheet keeps fifteen digits of a number, and writes zeros for the rest.
    long = ids.filter(ids.str.len_bytes() > _DOUBLE_DIGITS + 1)
    long = long if digits_only else long.filter(long.str.contains(r"^[0-9]+$"))
    if (
        long.str.ends_with("00").all()
        and long.n_unique() >= 3
        and long.str.contains(r"^\d{15}0+$").all()
        and not long.str.contains(r"^\d{11}0+$").all()
    ):
        ids = ids.str.replace(r"^(\d{17,})$", ROUNDED + "$1")
    return ids


def _respelled(cells: pl.Series, rtweet: bool) -> pl.Series:
    ids = keys(mended(cells, CELL.str.contains("[=']"), filled(CELL).str.replace(_PROTECTED, "$1$2")))
    # rtweet puts an x before ids to protect them from spreadsheets. In an edge list, x1 and x2 are more likely names.
    if rtweet or (ids.str.contains(r"^x\d+$").all() and ids.str.contains(r"^x\d{5}").any()):
        ids = mended(ids, CELL.str.contains(r"^x[0-9]+$"), CELL.str.slice(1))
    odd = ids.filter(
        ids.str.contains(_EXPONENT + r"|^\d+[.,]0+$|^\d{1,3}(?:(?:,\d{3})+|(?:[\s\u202f]\d{3})+|(?:\.\d{3}){2,})$")
    ).unique()
    return ids if odd.is_empty() else ids.replace(odd, pl.Series([_plain(number) for number in odd]))


def _plain(number: str) -> str:
    mantissa, exponent, _ = number.lower().partition("e")
    if not exponent:
        grouped = len(number) > 4 and number[-4] not in "0123456789" and len(number.split(number[-4])[0]) <= 3
        digits = "".join(filter(str.isdigit, number)) if grouped else number.replace(",", ".").partition(".")[0]
        lossy = (
            not grouped and len(digits) > _DOUBLE_DIGITS and digits == f"{float(digits):.0f}" and int(digits) > 2**53
        )
        return ROUNDED * lossy + digits
    value = str(int(Decimal(number.replace(",", "."))))
    complete = sum(map(str.isdigit, mantissa)) >= len(value) and len(value) <= _DOUBLE_DIGITS
    return value if complete or int(value) < _SHOWN_IN_FULL else ROUNDED + value


def is_rounded(ids: pl.Expr) -> pl.Expr:
    return ids.str.starts_with(ROUNDED).fill_null(False)


def exact(ids: pl.Expr) -> pl.Expr:
    return pl.when(~is_rounded(ids)).then(ids)


def key(text: pl.Expr) -> pl.Expr:
    """Text that can be a node's key; null if it is empty or too long to index."""
    text = text.str.replace_all(r"[\x00-\x1f]", "")
    return pl.when(text.str.len_bytes().is_between(1, limits.KEY_BYTES)).then(text)


def keys(cells: pl.Series) -> pl.Series:
    """Cells as keys; null where they are blank."""
    return mended(cells, _is_unlike(r"[!-~]+"), key(filled(CELL)))


def screen_names(cells: pl.Series) -> pl.Series:
    """Handles as typed, without their `@` or the profile address around them."""
    name = filled(CELL).str.replace(r"^(?:https?://)?(?:www\.)?(?:twitter|x)\.com/(\w+)/?$", "$1")
    return mended(cells, _is_unlike(r"[A-Za-z0-9_]+"), key(name.str.replace(r"^'?[@＠]", "")))


def _is_unlike(clean: str) -> pl.Expr:
    return ~CELL.str.contains(f"^{clean}$") | is_blank(CELL) | (CELL.str.len_bytes() > limits.KEY_BYTES)


def user_key(user_id: pl.Expr, name: pl.Expr) -> pl.Expr:
    """The id, else `@handle`."""
    given = pl.when(user_id.str.starts_with(model.HANDLE)).then(user_id.str.to_lowercase()).otherwise(user_id)
    return pl.coalesce(given, model.HANDLE + name.str.to_lowercase())


def namespaced(ids: pl.Expr, namespace: str | None) -> pl.Expr:
    return pl.lit(f"{namespace}:") + ids if namespace else ids


def derive_ids(frame: pl.DataFrame, wanted: pl.Expr, prefix: str, *content: pl.Expr) -> pl.Series:
    """For the wanted rows, an id that depends on their content alone and is the same in every release."""
    parts = [part.cast(pl.String).fill_null("") for part in content]
    rows = frame.with_row_index("_row").filter(wanted).select("_row", text=pl.concat_str(parts, separator="\x1f"))
    digests = [prefix + hashlib.blake2b(text.encode(), digest_size=10).hexdigest() for text in rows["text"].to_list()]
    ids = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    return ids.scatter(rows["_row"], digests) if digests else ids
