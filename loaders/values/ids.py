"""Parsing ids and handles into node keys.

A spreadsheet rounds long numbers, so different ids can arrive as the same text. Such ids are marked, and never used
as keys.
"""

import hashlib
from decimal import Decimal

import polars as pl

from groundswell.graph import model
from groundswell.loaders import limits
from groundswell.loaders.values.cells import CELL, is_blank, repair_cells, strip_or_null

# Put before a rounded id. Its digits are kept, to compare with the exact id in a tweet's URL.
ROUNDED = "\x00"

_SCIENTIFIC = r"^\d(?:[.,]\d+)?[eE]\+\d{1,2}$|^\d[.,]\d+[eE]\d{1,2}$"  # 1.23457E+18
_ZERO_DECIMALS = r"^\d+[.,]0+$"  # 123.0
_GROUPED = r"^\d{1,3}(?:(?:,\d{3})+|(?:[\s\u202f]\d{3})+|(?:\.\d{3}){2,})$"  # 1,234,567
_SPREADSHEET_TEXT = r"""^(?:="(.*)"|'([\d@].*))$"""  # ="123" or '123
_PROFILE_URL = r"^(?:https?://)?(?:www\.)?(?:twitter|x)\.com/(\w+)/?$"
_SPREADSHEET_DIGITS = 15  # how many significant digits a spreadsheet keeps
_SCIENTIFIC_FROM = 10**11  # a spreadsheet writes smaller numbers with all their digits


def parse_ids(cells: pl.Series, *, rtweet: bool = False) -> pl.Series:
    """Read ids as text, undoing the number formats that spreadsheets and data frames give them.

    Args:
        cells: A column of text.
        rtweet: Whether `x123` always means 123, as R's rtweet writes it. If false, it does only where every id in
            the column has that form and one is long: in an edge list, `x1` and `x2` are more likely names.

    Returns:
        The ids, null where blank, with `ROUNDED` before those that have lost digits.

    Example:
        >>> parse_ids(pl.Series(["12.0", "1,234", "NA"])).to_list()
        ['12', '1234', None]
    """
    all_digits = cells.cast(pl.UInt64, strict=False).null_count() == cells.null_count()
    is_clean = all_digits and not (cells.str.len_bytes() > limits.KEY_BYTES).any()
    ids = cells if is_clean else _undo_formatting(cells, rtweet)

    long_ids = ids.filter(ids.str.len_bytes() > _SPREADSHEET_DIGITS + 1)
    if not all_digits:
        long_ids = long_ids.filter(long_ids.str.contains(r"^[0-9]+$"))
    if _are_padded_with_zeros(long_ids):
        ids = ids.str.replace(r"^(\d{17,})$", ROUNDED + "$1")
    return ids


def _are_padded_with_zeros(long_ids: pl.Series) -> bool:
    """Tell whether a spreadsheet kept fifteen digits of these ids and wrote zeros for the rest."""
    return (
        long_ids.str.ends_with("00").all()  # a quick test that most columns fail
        and long_ids.n_unique() >= 3
        and long_ids.str.contains(r"^\d{15}0+$").all()
        and not long_ids.str.contains(r"^\d{11}0+$").all()  # ids this round were made so
    )


def _undo_formatting(cells: pl.Series, rtweet: bool) -> pl.Series:
    unwrapped = repair_cells(
        cells, CELL.str.contains("[=']"), strip_or_null(CELL).str.replace(_SPREADSHEET_TEXT, "$1$2")
    )
    ids = parse_keys(unwrapped)
    if rtweet or (ids.str.contains(r"^x\d+$").all() and ids.str.contains(r"^x\d{5}").any()):
        ids = repair_cells(ids, CELL.str.contains(r"^x[0-9]+$"), CELL.str.slice(1))
    formatted = ids.filter(ids.str.contains(f"{_SCIENTIFIC}|{_ZERO_DECIMALS}|{_GROUPED}")).unique()
    if formatted.is_empty():
        return ids
    return ids.replace(formatted, pl.Series([_number_to_id(number) for number in formatted]))


def _number_to_id(number: str) -> str:
    """Write a formatted number as plain digits, with `ROUNDED` before them if some may be wrong."""
    if "e" in number.lower():
        return _scientific_to_id(number)
    if _has_thousands_separator(number):
        return "".join(filter(str.isdigit, number))
    digits = number.replace(",", ".").partition(".")[0]
    # Above 2^53 a float can't hold every integer, so digits that one holds exactly have probably been through one.
    if len(digits) > _SPREADSHEET_DIGITS and digits == f"{float(digits):.0f}" and int(digits) > 2**53:
        return ROUNDED + digits
    return digits


def _scientific_to_id(number: str) -> str:
    mantissa = number.lower().partition("e")[0]
    digits = str(int(Decimal(number.replace(",", "."))))
    shows_every_digit = sum(map(str.isdigit, mantissa)) >= len(digits) and len(digits) <= _SPREADSHEET_DIGITS
    if shows_every_digit or int(digits) < _SCIENTIFIC_FROM:
        return digits
    return ROUNDED + digits


def _has_thousands_separator(number: str) -> bool:
    if len(number) <= 4:
        return False
    separator = number[-4]  # what stands before the last three digits
    return separator not in "0123456789" and len(number.split(separator)[0]) <= 3


def is_rounded(ids: pl.Expr) -> pl.Expr:
    """Tell whether `parse_ids` marked an id as having lost digits."""
    return ids.str.starts_with(ROUNDED).fill_null(False)


def exact_or_null(ids: pl.Expr) -> pl.Expr:
    """Keep an id from `parse_ids`, or make it null if it has lost digits."""
    return pl.when(~is_rounded(ids)).then(ids)


def node_key(text: pl.Expr) -> pl.Expr:
    """Remove control characters from text, and make it null if it is then empty or too long for Neo4j to index."""
    text = text.str.replace_all(r"[\x00-\x1f]", "")
    return pl.when(text.str.len_bytes().is_between(1, limits.KEY_BYTES)).then(text)


def parse_keys(cells: pl.Series) -> pl.Series:
    """Read cells as node keys: stripped, and null where they are blank or too long."""
    return repair_cells(cells, _needs_cleaning(r"[!-~]+"), node_key(strip_or_null(CELL)))


def parse_screen_names(cells: pl.Series) -> pl.Series:
    """Read handles in their own case, without an `@` or a profile URL around them.

    Example:
        >>> parse_screen_names(pl.Series(["@Ann", "https://x.com/bob"])).to_list()
        ['Ann', 'bob']
    """
    name = strip_or_null(CELL).str.replace(_PROFILE_URL, "$1").str.replace(r"^'?[@＠]", "")
    return repair_cells(cells, _needs_cleaning(r"[A-Za-z0-9_]+"), node_key(name))


def _needs_cleaning(clean_pattern: str) -> pl.Expr:
    return ~CELL.str.contains(f"^{clean_pattern}$") | is_blank(CELL) | (CELL.str.len_bytes() > limits.KEY_BYTES)


def user_key(user_id: pl.Expr, screen_name: pl.Expr) -> pl.Expr:
    """Return a user's node key: the id, or else `@handle` in lower case.

    Args:
        user_id: The id, which may itself be an `@handle`.
        screen_name: The handle, without its `@`.
    """
    from_id = pl.when(user_id.str.starts_with(model.HANDLE)).then(user_id.str.to_lowercase()).otherwise(user_id)
    return pl.coalesce(from_id, model.HANDLE + screen_name.str.to_lowercase())


def add_namespace(ids: pl.Expr, namespace: str | None) -> pl.Expr:
    """Put `namespace:` before each id, if there is a namespace. A `@handle` is the same everywhere, and gets none."""
    if not namespace:
        return ids
    return pl.when(ids.str.starts_with("@")).then(ids).otherwise(pl.lit(f"{namespace}:") + ids)


def derive_ids(frame: pl.DataFrame, needs_id: pl.Expr, prefix: str, *content: pl.Expr) -> pl.Series:
    """Make ids by hashing rows' content. They are stored, so the hash must be the same in every release.

    Args:
        frame: The rows.
        needs_id: Which rows get an id.
        prefix: What each id starts with.
        content: The values to hash.

    Returns:
        An id for each row of the frame, null where it needs none.
    """
    parts = [part.cast(pl.String).fill_null("") for part in content]
    rows = frame.with_row_index("_row").filter(needs_id).select("_row", text=pl.concat_str(parts, separator="\x1f"))
    digests = [prefix + hashlib.blake2b(text.encode(), digest_size=10).hexdigest() for text in rows["text"].to_list()]
    ids = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    return ids.scatter(rows["_row"], digests) if digests else ids
