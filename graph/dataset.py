"""The frozen set of typed tables that passes between the parts of Groundswell."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import polars as pl

from groundswell.graph import model
from groundswell.graph.dtypes import conform
from groundswell.graph.schema import GraphTable, Node, Relationship


@dataclass(frozen=True, eq=False)
class Dataset:
    """One frame for each table of the model. Rows are in no particular order."""

    users: pl.DataFrame
    tweets: pl.DataFrame
    hashtags: pl.DataFrame
    links: pl.DataFrame
    petitions: pl.DataFrame
    updates: pl.DataFrame
    deleted: pl.DataFrame
    posts: pl.DataFrame
    follows: pl.DataFrame
    interactions: pl.DataFrame
    retweets: pl.DataFrame
    replies: pl.DataFrame
    quotes: pl.DataFrame
    mentions: pl.DataFrame
    tags: pl.DataFrame
    contains: pl.DataFrame
    shares: pl.DataFrame
    signatures: pl.DataFrame
    petition_updates: pl.DataFrame
    since: datetime | None = None
    as_of: datetime | None = None

    @classmethod
    def of(cls, **frames: pl.DataFrame) -> "Dataset":
        """A dataset of the given tables, with empty ones for the rest."""
        tables: dict[str, Any] = {t.table: conform(frames.pop(t.table, None), t.schema) for t in model.TABLES}
        return cls(**tables, **frames)  # type: ignore[arg-type]

    def __getitem__(self, table: GraphTable) -> pl.DataFrame:
        return getattr(self, table.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.fingerprint == other.fingerprint

    def with_tables(self, frames: dict[Any, pl.DataFrame]) -> "Dataset":
        """A copy with some tables replaced."""
        changed: dict[str, Any] = {table.table: frame for table, frame in frames.items()}
        return replace(self, **changed)

    @property
    def rows(self) -> int:
        return sum(self[table].height for table in model.TABLES)

    def tables(self) -> dict[GraphTable, pl.DataFrame]:
        return {table: self[table] for table in model.TABLES}

    def counts(self) -> dict[str, int]:
        return {table.table: self[table].height for table in model.TABLES}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal content, whatever the order of rows. It may change with the version of polars."""
        sums = [_content_sum(self[table]) for table in model.TABLES]
        return hashlib.sha256(repr(sums).encode()).hexdigest()[:32]

    def referred(self, node: Node) -> pl.Series:
        """The keys of a node table that stand at the end of a relationship, with repeats."""
        ends = [self[rel][end] for rel in model.RELATIONSHIPS for end, at in rel.ends.items() if at is node]
        return pl.concat(ends) if ends else pl.Series(dtype=pl.String)

    def without(self, node: Node, keys: pl.Series) -> "Dataset":
        """A copy without these nodes and their relationships."""
        if keys.is_empty():
            return self
        frames: dict[GraphTable, pl.DataFrame] = {node: self[node].filter(~among(node.key, keys))}
        for rel in model.RELATIONSHIPS:
            if gone := [among(end, keys) for end, at in rel.ends.items() if at is node]:
                frames[rel] = self[rel].filter(~pl.any_horizontal(gone))
        return self.with_tables(frames)

    @cached_property
    def own_tweets(self) -> pl.DataFrame:
        """The tweets that happened in the window, without those that are here only because one refers to them."""
        timed = self.tweets.filter(pl.col("created_at").is_not_null())
        untimed = self.tweets.filter(pl.col("created_at").is_null() & ~pl.col("id").str.starts_with(model.PLACEHOLDER))
        if not untimed.is_empty():
            answered = pl.concat([self[rel]["target"] for rel in model.RESPONSES.values()])
            copied = self.retweets.filter(among("source", timed["id"]))["target"]
            untimed = untimed.filter(~among("id", copied) & (pl.col("text").is_not_null() | ~among("id", answered)))
        return pl.concat([timed.filter(_inside("created_at", self.since, self.as_of)), untimed])

    def window(
        self, since: datetime | None = None, as_of: datetime | None = None, *, collected: bool = False
    ) -> "Dataset":
        """What happened in `[since, as_of)`, with whatever has no time, and the things that these refer to.

        With `as_of`, values read at collection time are null: even which of them are known would tell who came back.
        `collected` keeps them, for a model whose outcomes they are.
        """
        if since is None and as_of is None:
            return self
        since = max(filter(None, [since, self.since]), default=None)
        as_of = min(filter(None, [as_of, self.as_of]), default=None)
        own = self.own_tweets.filter(_inside("created_at", since, as_of))["id"]
        frames: dict[GraphTable, pl.DataFrame] = {
            rel: self[rel].filter(among("source", own)) for rel in model.RESPONSES.values()
        }
        # A retweet's hashtags, mentions and links are its original's, however old that is.
        spoken = pl.concat([own, frames[model.RETWEETS]["target"]])
        tweets = pl.concat([own, *(frame["target"] for frame in frames.values())])
        frames[model.TWEET] = self.tweets.filter(among("id", tweets))
        frames[model.POSTS] = self.posts.filter(among("target", tweets))
        for rel in (model.MENTIONS, model.TAGS, model.CONTAINS, model.SHARES):
            frames[rel] = self[rel].filter(among("source", spoken))
        for rel in (model.FOLLOWS, model.INTERACTED, model.SIGNED):
            frames[rel] = self[rel].filter(_inside("at", since, as_of))
        frames[model.UPDATE] = self.updates.filter(_inside("created_at", since, as_of))
        frames[model.UPDATES] = self.petition_updates.filter(among("source", frames[model.UPDATE]["id"]))
        view = replace(self.with_tables(frames), since=since, as_of=as_of)

        frames = {n: self[n].filter(among(n.key, view.referred(n))) for n in (model.USER, model.HASHTAG, model.LINK)}
        frames[model.PETITION] = self.petitions.filter(
            _inside("created_at", None, as_of) | among("id", view.referred(model.PETITION))
        )
        view = view.with_tables(frames)
        return (
            view
            if as_of is None or collected
            else view.with_tables({t: _uncollected(view[t], t) for t in model.TABLES})
        )


def among(column: str, keys: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(keys.implode())


def _inside(column: str, since: datetime | None, as_of: datetime | None) -> pl.Expr:
    time = pl.col(column)
    after_start = time >= since if since else time.is_not_null()
    return time.is_null() | (after_start & (time < as_of) if as_of else after_start)


def _uncollected(frame: pl.DataFrame, table: Node | Relationship) -> pl.DataFrame:
    hidden = [column for column in table.columns if column.collected or column is model.OBSERVED_AT]
    return frame.with_columns(pl.lit(None, column.dtype).alias(column.name) for column in hidden)


def _content_sum(frame: pl.DataFrame) -> tuple[list[str], int]:
    filled = [name for name in frame.columns if frame[name].null_count() < frame.height]
    return filled, int(frame.select(filled).hash_rows().sum()) if filled else 0
