"""Keyed hashes in place of ids and handles. A column of text is left out unless it is known to name nobody."""

import hashlib
import re
from typing import Any

import polars as pl

from groundswell.exports.catalogue import TABLES
from groundswell.graph.dtypes import TEXT, TEXTS
from groundswell.graph.features import CLOSE_TO

_SERVED = {CLOSE_TO.table: (*TABLES["ties"][:2], *CLOSE_TO.columns)}
_REFERENCES = {
    **dict.fromkeys(("source", "target", "user", "author", "mentions", "suggested", "leaders", "contact"), "u"),
    **dict.fromkeys(("tweet", "retweet_of", "reply_to", "quote_of"), "t"),
}
_IDS = dict.fromkeys(("users", "panel", "churn"), "u") | dict.fromkeys(
    ("tweets", "scores", "alignment", "sentiment"), "t"
)
_HARMLESS = {
    "kind",
    "lang",
    "hashtags",
    "terms",
    "reason",
    "reasons",
    "sentiment",
    "timing",
    "volume",
    "petition",
    "status",
    "tags",
    "scheme",
    "accounts",
    "experiment",
    "features",
    "group",
}
# These tables are about things, not people.
_HARMLESS_IN = {
    "hashtags": {"name"},
    "hashtag_ties": {"source", "target"},
    "communities": {"name"},
    "petitions": {"id", "title"},
    "topics": {"id"},
    "weights": {"name"},
}
_PLACE = {"latitude", "longitude"}
# Beside an exact time, each of these is enough to find a post or account again.
_TELLING = {"users": {"created_at"}, "tweets": _PLACE, "events": _PLACE}


class Pseudonyms:
    def __init__(self, key: str, handles: pl.Series) -> None:
        """`handles` holds every known handle, lower-cased, since one can also turn up as a hashtag or a term."""
        self._key = key.encode()[:64]
        self._handles = handles.drop_nulls().unique()

    def of(self, kind: str, value: str) -> str:
        return (
            f"{kind}_{hashlib.blake2b(value.encode(), key=self._key, person=kind.encode(), digest_size=10).hexdigest()}"
        )

    def table(self, name: str, frame: pl.DataFrame) -> pl.DataFrame:
        declared = {column.name for column in (TABLES | _SERVED).get(name, ())} - _TELLING.get(name, set())
        if name == "communities":
            frame = frame.with_columns(
                name=pl.when(pl.col("hashtags").is_null()).then(pl.format("community {}", "id")).otherwise("name")
            )
        columns = []
        for column in frame.select(each for each in frame.columns if each in declared):
            if column.dtype not in (TEXT, TEXTS):
                columns.append(column)
            elif column.name in _HARMLESS_IN.get(name, ()) or column.name in _HARMLESS:
                wordy = column.name in ("name", "hashtags", "terms", "source", "target", "title")
                columns.append(self._without_handles(column) if wordy else column)
            elif column.name == "screen_name":
                columns.append(self._hashed("h", column.str.to_lowercase()))
            elif kind := _IDS.get(name) if column.name == "id" else _REFERENCES.get(column.name):
                columns.append(self._hashed(kind, column))
        frame = pl.DataFrame(columns)
        # The order of rows would give away the order of the real ids.
        keys = [key for key in ("as_of", "id", "source", "user", "rank", "target") if key in frame.columns]
        return frame.sort(keys) if name in _IDS or name in ("ties", "suggestions", "recommendations") else frame

    def details(self, value: Any, wordy: bool = False) -> Any:
        """An analysis's details, with a pseudonym for each term that is someone's handle."""
        if isinstance(value, dict):
            return {name: self.details(item, name in ("terms", "name")) for name, item in value.items()}
        if isinstance(value, list):
            return [self.details(item, wordy) for item in value]
        return self._without_handles(pl.Series([value]))[0] if wordy and isinstance(value, str) else value

    def _hashed(self, kind: str, column: pl.Series) -> pl.Series:
        values = (column.explode() if column.dtype == TEXTS else column).drop_nulls().unique()
        return _replaced(column, values, [self.of(kind, value) for value in values.to_list()])

    def _without_handles(self, column: pl.Series) -> pl.Series:
        values = (column.explode() if column.dtype == TEXTS else column).drop_nulls().unique()
        words = (
            values.to_frame("value")
            .with_columns(word=pl.col("value").str.to_lowercase().str.extract_all(r"\w+"))
            .explode("word")
        )
        found = words.filter(pl.col("word").is_in(self._handles.implode()))
        named, values = set(found["word"]), found["value"].unique()
        # Not the account's own pseudonym, which a petition's public title would then give away.
        hidden = [
            re.sub(r"\w+", lambda word: self.of("w", word[0].lower()) if word[0].lower() in named else word[0], value)
            for value in values
        ]
        return _replaced(column, values, hidden)


def _replaced(column: pl.Series, old: pl.Series, new: list[str]) -> pl.Series:
    if column.dtype == TEXTS:
        return column.list.eval(pl.element().replace(old, pl.Series(new, dtype=TEXT)))
    return column.replace(old, pl.Series(new, dtype=TEXT))
