"""Keyed hashes in place of ids and handles. Each column's declaration says what it holds, and so what is done to it."""

import hashlib
from typing import Any

import polars as pl

from groundswell.analytics.engagement.summary import SUBJECT_GROUPS
from groundswell.graph.dtypes import TEXT, TEXTS
from groundswell.graph.schema import ENDS, Content, Table
lazy from groundswell.exports.names import AccountNames

_PREFIXES: dict[Content, str] = {"user": "u", "post": "t", "handle": "h", "words": "w"}
# The keys under which a summary holds words from the data.
_WORD_KEYS = ("terms", "name")
_LONGEST_KEY = 64
# A public title can be looked up, so a pseudonym in one would be decoded.
_NAME_IN_TITLE = "[name]"


class Pseudonyms:
    """The pseudonyms of one workspace.

    Args:
        key: The workspace's secret.
        names: The accounts' handles and names, which can also turn up as hashtags or terms.
    """

    def __init__(self, key: str, names: AccountNames) -> None:
        self._key = key.encode()[:_LONGEST_KEY]
        self._names = names

    def hash(self, content: Content, value: str) -> str:
        """Return the pseudonym of a user's id, a post's id, a handle or a word."""
        prefix = _PREFIXES[content]
        digest = hashlib.blake2b(value.encode(), key=self._key, person=prefix.encode(), digest_size=10)
        return f"{prefix}_{digest.hexdigest()}"

    def pseudonymise_table(self, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
        """Return a frame with pseudonyms, and without its private columns and those that the table doesn't declare."""
        if table.name == "communities":
            # Without hashtags, a community is named after its leader.
            is_named_after_leader = pl.col("hashtags").is_null()
            frame = frame.with_columns(
                name=pl.when(is_named_after_leader).then(pl.format("community {}", "id")).otherwise("name")
            )
        kept = [column for column in table.columns if column.name in frame.columns and column.content != "private"]
        original = frame
        frame = pl.DataFrame([self._pseudonymise_column(frame[column.name], column.content) for column in kept])
        if table.name == "weights":
            # The other features' names are ours. A pseudonym for one of those would be decoded.
            is_subject = pl.col("group").is_in(SUBJECT_GROUPS)
            frame = frame.with_columns(name=pl.when(is_subject).then("name").otherwise(original["name"]))
        # An order by the real ids or words would give them away.
        if table.name == "tweets" and "hashtags" in frame.columns:
            frame = frame.with_columns(pl.col("hashtags").list.sort())
        if table.name == "hashtag_ties":
            return frame.with_columns(source=pl.min_horizontal(ENDS), target=pl.max_horizontal(ENDS)).sort(ENDS)
        if table.name == "hashtags":
            return frame.sort("name")
        id_columns = [column.name for column in kept if column.content in ("user", "post") and column.type == "text"]
        order = table.order_by or id_columns
        return frame.sort(order) if order else frame

    def pseudonymise_summary(self, value: Any, is_words: bool = False) -> Any:
        """Return an analysis's summary with a pseudonym for each term that is someone's handle or name."""
        if isinstance(value, dict):
            if "name" in value and value.get("group", SUBJECT_GROUPS[0]) not in SUBJECT_GROUPS:
                return value
            return {name: self.pseudonymise_summary(item, name in _WORD_KEYS) for name, item in value.items()}
        if isinstance(value, list):
            return [self.pseudonymise_summary(item, is_words) for item in value]
        if is_words and isinstance(value, str):
            return self._hide_names(pl.Series([value]), "words")[0]
        return value

    def _pseudonymise_column(self, column: pl.Series, content: Content) -> pl.Series:
        if content == "public":
            return column
        if content in ("words", "title"):
            return self._hide_names(column, content)
        if content == "handle":
            column = column.str.to_lowercase()
        values = _list_values(column)
        return _replace_values(column, values, [self.hash(content, value) for value in values.to_list()])

    def _hide_names(self, column: pl.Series, content: Content) -> pl.Series:
        values = _list_values(column).to_frame("value")
        words = values.with_columns(word=pl.col("value").str.extract_all(r"\w+")).explode("word").drop_nulls()
        words = words.with_columns(lowered=pl.col("word").str.to_lowercase())
        names = words.filter(pl.col("lowered").is_in(list(self._names.select(words["lowered"].unique().to_list()))))
        # A word gets another pseudonym than the account that it names, so that the two can't be joined.
        replacements = {
            word: _NAME_IN_TITLE if content == "title" else self.hash("words", lowered)
            for word, lowered in names.select("word", "lowered").unique().iter_rows()
        }
        affected = names["value"].unique()
        pieces = affected.str.extract_all(r"\w+|\W+").to_list()
        hidden = ["".join(replacements.get(piece, piece) for piece in each) for each in pieces]
        return _replace_values(column, affected, hidden)


def _list_values(column: pl.Series) -> pl.Series:
    values = column.explode() if column.dtype == TEXTS else column
    return values.drop_nulls().unique()


def _replace_values(column: pl.Series, old: pl.Series, new: list[str]) -> pl.Series:
    replacements = pl.Series(new, dtype=TEXT)
    if column.dtype == TEXTS:
        return column.list.eval(pl.element().replace(old, replacements))
    return column.replace(old, replacements)
