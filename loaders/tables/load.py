"""A table of text cells becomes a dataset, by what its columns mean."""

import re

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders import rows
from groundswell.loaders.assembly import fields, people, petitions
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.tables.aliases import normalise_column_name
from groundswell.loaders.tables.columns import Columns, recognise
from groundswell.loaders.tables.frames import RawTable
from groundswell.loaders.tables.tweets import load_tweets
from groundswell.loaders.values.cells import filled, items

EXPECTED = (
    "tweets, users, edges, petitions or signatures as JSON, CSV, TSV, xlsx or Parquet; an account archive; "
    "or GML, GraphML or GEXF"
)
_EVENT_TIME = {"tweets": "created_at", "edges": "at", "signatures": "at", "updates": "created_at"}
_FOLLOW_COLUMNS = re.compile(r"follow|friend")


def unrecognised(ledger: Ledger, header: list[str]) -> UnknownFormatError:
    names = ", ".join(repr(name.strip()[:30]) for name in header[:8])
    hint = f" Its columns are {names}: name them with --map field=column and --as KIND." if len(header) > 1 else ""
    return UnknownFormatError(f"{ledger.file} is not a file that Groundswell reads. Expected {EXPECTED}.{hint}")


def load_table(
    table: RawTable, file_name: str, ledger: Ledger, *, kind: str | None = None, columns: Columns | None = None
) -> list[Dataset]:
    """The table's content. `ledger.format` is set to what its rows are."""
    columns = columns or recognise(table.header, file_name, ledger.options, kind)
    if columns is None:
        raise unrecognised(ledger, table.header)
    names = {field: table.header[position] for field, position in columns.positions.items()}
    ledger.columns |= names
    ledger.format = columns.kind
    frame = table.cells.select(
        LINE, *_extras(table, columns), **{field: pl.col(str(i)) for field, i in columns.positions.items()}
    )
    if (time := _EVENT_TIME.get(columns.kind)) in names:
        frame = _with_time(frame, time, names[time], ledger)
    if columns.kind in ("tweets", "users", "signatures"):
        frame = _numbers_are_ids(frame, names)
    if columns.kind == "tweets":
        return load_tweets(frame, columns.collector, ledger)
    if columns.kind == "users":
        return [people.build_users(rows.add_missing_columns(frame, rows.UserRow), ledger)]
    if columns.kind == "edges":
        follows = _are_follows(frame, names, file_name, ledger)
        ledger.format = "follows" if follows else "interactions"
        if table.header[0] == "1" and (unused := len(table.header) - len(names)):
            ledger.note(
                f"{unused} column(s) without a header were ignored; --map weight=3 would make the third a weight"
            )
        return [
            (people.build_follows if follows else people.build_interactions)(
                rows.add_missing_columns(frame, rows.EdgeRow), ledger
            )
        ]
    if columns.kind == "petitions":
        if "tags" in names:
            frame = frame.with_columns(items(frame["tags"], ("name", "slug"), separators=r"[,;|]+"))
        return [petitions.build_petitions(rows.add_missing_columns(frame, rows.PetitionRow), ledger)]
    if columns.kind == "signatures":
        return [petitions.build_signatures(rows.add_missing_columns(frame, rows.SignatureRow), ledger)]
    return [petitions.build_updates(rows.add_missing_columns(frame, rows.UpdateRow), ledger)]


def _extras(table: RawTable, columns: Columns) -> list[pl.Expr]:
    if not columns.keeps_extras:
        return []
    # A name keeps its letters and digits, so that Cypher, CSV and XML can all hold it.
    named = {
        re.sub(r"\W+", "_", name.strip()).strip("_")[:100]: position
        for position, name in reversed(list(enumerate(table.header)))
        if position not in columns.positions.values() and not re.fullmatch(r"Unnamed: \d+|\W*", name)
    }
    return [pl.col(str(position)).alias(fields.EXTRA + name) for name, position in named.items() if name]


def _numbers_are_ids(frame: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """A column called just `user` or `author` holds handles, unless it holds nothing but numbers."""
    vague = "user_id" not in names and normalise_column_name(names.get("screen_name", "")) in (
        "user",
        "author",
        "account",
    )
    if vague and frame["screen_name"].str.contains(r"^\s*(x?\d+(\.0|\.\d+[eE]\+\d+)?)?\s*$").all():
        return frame.rename({"screen_name": "user_id"})
    return frame


def _with_time(frame: pl.DataFrame, field: str, header: str, ledger: Ledger) -> pl.DataFrame:
    if "time_of_day" in frame.columns:
        clock = pl.col("time_of_day").str.strip_chars()
        # Spreadsheets and pandas write a date with a midnight after it.
        date = pl.col(field).str.strip_chars().str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
        apart = ~date.str.contains(":") & date.str.contains(r"[-/. ].*[-/. ]") & clock.str.contains(r"^\d{1,2}:\d\d")
        frame = frame.with_columns(pl.when(apart).then(date + " " + clock).otherwise(field).alias(field))
    zones = frame.select(filled(pl.col("timezone"))).to_series() if "timezone" in frame.columns else None
    return fields.with_event_time(frame, field, ledger, utc=normalise_column_name(header).endswith("utc"), zones=zones)


def _are_follows(frame: pl.DataFrame, names: dict[str, str], file_name: str, ledger: Ledger) -> bool:
    if ledger.options.kind in ("follows", "interactions"):
        return ledger.options.kind == "follows"
    if any(_FOLLOW_COLUMNS.search(name.lower()) for name in names.values()):
        return True
    if "kind" in names and frame.height and frame["kind"].str.contains(r"(?i)^\s*follows?\s*$").all():
        return True
    if named_so := "follow" in file_name.lower():
        ledger.note(
            'read as FOLLOWS, follower first, because the name has "follow" in it; --as interactions says otherwise'
        )
    return named_so
