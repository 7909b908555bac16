"""Turning a table of text cells into datasets, according to what its columns mean."""

import re

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders import rows
from groundswell.loaders.assembly import fields, people, petitions
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.tables.aliases import normalise_column_name
from groundswell.loaders.tables.columns import ColumnMapping, recognise_columns
from groundswell.loaders.tables.frames import RawTable
from groundswell.loaders.tables.tweets import load_tweets
from groundswell.loaders.values.cells import parse_lists, strip_or_null

_EXPECTED_FORMATS = (
    "tweets, users, edges, petitions or signatures as JSON, CSV, TSV, xlsx or Parquet; an account archive; "
    "or GML, GraphML or GEXF"
)
# For each kind of table, the field that says when a row happened.
_TIME_FIELDS = {"tweets": "created_at", "edges": "at", "signatures": "at", "updates": "created_at"}
_FOLLOW_COLUMN = re.compile(r"follow|friend")
_UNNAMED_COLUMN = re.compile(r"Unnamed: \d+|\W*")
_NUMERIC_ID_OR_EMPTY = r"^\s*(x?\d+(\.0|\.\d+[eE]\+\d+)?)?\s*$"
_LONGEST_PROPERTY_NAME = 100


def make_unknown_format_error(ledger: Ledger, header: list[str]) -> UnknownFormatError:
    """Make the error for a file that is not recognised.

    Args:
        ledger: Names the file.
        header: The file's first row. If it has several cells, the error lists them and suggests `--map`.
    """
    names = ", ".join(repr(name.strip()[:30]) for name in header[:8])
    hint = f" Its columns are {names}: name them with --map field=column and --as KIND." if len(header) > 1 else ""
    return UnknownFormatError(
        f"{ledger.file} is not a file that Groundswell reads. Expected {_EXPECTED_FORMATS}.{hint}"
    )


def load_table(
    table: RawTable, file_name: str, ledger: Ledger, *, kind: str | None = None, columns: ColumnMapping | None = None
) -> list[Dataset]:
    """Turn a table into datasets.

    Args:
        table: The cells.
        file_name: The name of the file or sheet, which may hint at what the rows are.
        ledger: Records the columns used and the rows left out. Its `format` is set to what the rows are.
        kind: The kind of table. By default it is inferred.
        columns: What the header means, if that is already known.

    Raises:
        UnknownFormatError: If the header is not recognised.
    """
    columns = columns or recognise_columns(table.header, file_name, ledger.options, kind)
    if columns is None:
        raise make_unknown_format_error(ledger, table.header)
    column_names = {field: table.header[position] for field, position in columns.positions.items()}
    ledger.columns |= column_names
    ledger.format = columns.kind

    field_cells = {field: pl.col(str(position)) for field, position in columns.positions.items()}
    frame = table.cells.select(LINE, *_select_extra_columns(table, columns), **field_cells)
    time_field = _TIME_FIELDS.get(columns.kind)
    if time_field in column_names:
        frame = _parse_row_times(frame, time_field, column_names[time_field], ledger)
    if columns.kind in ("tweets", "users", "signatures"):
        frame = _treat_numeric_handles_as_ids(frame, column_names)

    match columns.kind:
        case "tweets":
            return load_tweets(frame, columns.collector, ledger)
        case "users":
            return [people.build_users(rows.add_missing_columns(frame, rows.UserRow), ledger)]
        case "edges":
            return [_load_edges(frame, table.header, column_names, file_name, ledger)]
        case "petitions":
            return [_load_petitions(frame, ledger)]
        case "signatures":
            return [petitions.build_signatures(rows.add_missing_columns(frame, rows.SignatureRow), ledger)]
        case _:
            return [petitions.build_updates(rows.add_missing_columns(frame, rows.UpdateRow), ledger)]


def _select_extra_columns(table: RawTable, columns: ColumnMapping) -> list[pl.Expr]:
    """Select the named columns that hold none of our fields, if this kind of table keeps them."""
    if not columns.keeps_extra_columns:
        return []
    positions = {}
    # In reverse, so that the first of two columns with the same name wins.
    for position, name in reversed(list(enumerate(table.header))):
        if position not in columns.positions.values() and not _UNNAMED_COLUMN.fullmatch(name):
            positions[_make_property_name(name)] = position
    return [pl.col(str(position)).alias(fields.EXTRA + name) for name, position in positions.items() if name]


def _make_property_name(column_name: str) -> str:
    """Keep only a name's letters and digits, joined by `_`, so that Cypher, CSV and XML can all hold it."""
    return re.sub(r"\W+", "_", column_name.strip()).strip("_")[:_LONGEST_PROPERTY_NAME]


def _treat_numeric_handles_as_ids(frame: pl.DataFrame, column_names: dict[str, str]) -> pl.DataFrame:
    """Read a column called just `user`, `author` or `account` as ids, not handles, if it holds only numbers."""
    is_vague = normalise_column_name(column_names.get("screen_name", "")) in ("user", "author", "account")
    if is_vague and "user_id" not in column_names and frame["screen_name"].str.contains(_NUMERIC_ID_OR_EMPTY).all():
        return frame.rename({"screen_name": "user_id"})
    return frame


def _parse_row_times(frame: pl.DataFrame, field: str, column_name: str, ledger: Ledger) -> pl.DataFrame:
    """Parse when each row happened, with the help of separate columns for the time of day and the zone."""
    if "time_of_day" in frame.columns:
        time_of_day = pl.col("time_of_day").str.strip_chars()
        # Spreadsheets and pandas write a date with a midnight after it.
        date = pl.col(field).str.strip_chars().str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
        is_date_only = ~date.str.contains(":") & date.str.contains(r"[-/. ].*[-/. ]")
        can_join = is_date_only & time_of_day.str.contains(r"^\d{1,2}:\d\d")
        frame = frame.with_columns(pl.when(can_join).then(date + " " + time_of_day).otherwise(field).alias(field))
    zones = None
    if "timezone" in frame.columns:
        zones = frame.select(strip_or_null(pl.col("timezone"))).to_series()
    is_utc = normalise_column_name(column_name).endswith("utc")
    return fields.parse_time_or_reject(frame, field, ledger, utc=is_utc, zones=zones)


def _load_petitions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    if "tags" in frame.columns:
        frame = frame.with_columns(parse_lists(frame["tags"], ("name", "slug"), separators=r"[,;|]+"))
    return petitions.build_petitions(rows.add_missing_columns(frame, rows.PetitionRow), ledger)


def _load_edges(
    frame: pl.DataFrame, header: list[str], column_names: dict[str, str], file_name: str, ledger: Ledger
) -> Dataset:
    are_follows = _are_follows(frame, column_names, file_name, ledger)
    ledger.format = "follows" if are_follows else "interactions"
    # The columns of a table that has no header are numbered from one.
    if header[0] == "1" and len(header) > len(column_names):
        ignored = len(header) - len(column_names)
        ledger.note(f"{ignored} column(s) without a header were ignored; --map weight=3 would make the third a weight")
    frame = rows.add_missing_columns(frame, rows.EdgeRow)
    if are_follows:
        return people.build_follows(frame, ledger)
    return people.build_interactions(frame, ledger)


def _are_follows(frame: pl.DataFrame, column_names: dict[str, str], file_name: str, ledger: Ledger) -> bool:
    """Tell follows from interactions: by `--as`, the columns' names, the `kind` column, or else the file's name."""
    if ledger.options.kind in ("follows", "interactions"):
        return ledger.options.kind == "follows"
    if any(_FOLLOW_COLUMN.search(name.lower()) for name in column_names.values()):
        return True
    if "kind" in column_names and frame.height and frame["kind"].str.contains(r"(?i)^\s*follows?\s*$").all():
        return True
    if "follow" in file_name.lower():
        ledger.note(
            'read as FOLLOWS, follower first, because the name has "follow" in it; --as interactions says otherwise'
        )
        return True
    return False
