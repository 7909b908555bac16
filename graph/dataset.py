"""The frozen set of typed tables that passes between the parts of Groundswell."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from typing import Any

import polars as pl

from groundswell.graph import model
from groundswell.graph.checksum import Checksum, make_fingerprint
from groundswell.graph.dtypes import conform
from groundswell.graph.mapped import copy_texts, spill
from groundswell.graph.past_handles import has_references_by_handle, resolve_handles_as_of
from groundswell.graph.schema import GraphTable, Node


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
    def of(cls, **frames: pl.DataFrame) -> Dataset:
        """A dataset of the given tables, with empty ones for the rest."""
        tables: dict[str, Any] = {
            table.table: conform(frames.pop(table.table), table.schema) if table.table in frames else make_empty(table)
            for table in model.TABLES
        }
        return cls(**tables, **frames)  # type: ignore[arg-type]

    def __getitem__(self, table: GraphTable) -> pl.DataFrame:
        return getattr(self, table.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.fingerprint == other.fingerprint

    def with_tables(self, frames: dict[Any, pl.DataFrame]) -> Dataset:
        """A copy with some tables replaced."""
        changed: dict[str, Any] = {table.table: frame for table, frame in frames.items()}
        return replace(self, **changed)

    @property
    def rows(self) -> int:
        """The number of nodes and relationships."""
        return sum(self[table].height for table in model.TABLES)

    def tables(self) -> dict[GraphTable, pl.DataFrame]:
        """Return each table's frame."""
        return {table: self[table] for table in model.TABLES}

    def spill(self) -> Dataset:
        """Return an equal dataset whose large tables are mapped from disk."""
        return self.with_tables({table: spill(frame) for table, frame in self.tables().items()})

    def copy_texts(self) -> Dataset:
        """Return an equal dataset in whose buffers nothing is left of any text that was removed."""
        filled = {table: frame for table, frame in self.tables().items() if frame.height}
        return self.with_tables({table: pl.DataFrame(list(map(copy_texts, frame))) for table, frame in filled.items()})

    def counts(self) -> dict[str, int]:
        """Return the number of rows in each table, by its name."""
        return {table.table: self[table].height for table in model.TABLES}

    @cached_property
    def checksums(self) -> dict[GraphTable, Checksum]:
        """The checksum of each table."""
        return {table: Checksum.of(self[table]) for table in model.TABLES}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal content, whatever the order of rows. It may change with the version of polars."""
        return make_fingerprint(self.checksums.values())

    def referred(self, node: Node) -> pl.Series:
        """The keys of a node table that stand at the end of a relationship, with repeats."""
        ends = [self[rel][end] for rel in model.RELATIONSHIPS for end, at in rel.ends.items() if at is node]
        return pl.concat(ends) if ends else pl.Series(dtype=pl.String)

    def named_keys(self, node: Node) -> pl.Series:
        """The keys of a node table that have a row or stand at the end of a relationship, with repeats."""
        return pl.concat([self[node][node.key], self.referred(node)])

    def without(self, node: Node, keys: pl.Series) -> Dataset:
        """A copy without these nodes and their relationships."""
        if keys.is_empty():
            return self
        frames: dict[GraphTable, pl.DataFrame] = {node: self[node].filter(~among(node.key, keys))}
        for rel in model.RELATIONSHIPS:
            if gone := [among(end, keys) for end, at in rel.ends.items() if at is node]:
                frames[rel] = self[rel].filter(~pl.any_horizontal(gone))
        return self.with_tables(frames)

    @cached_property
    def is_own(self) -> pl.Series:
        """Whether each tweet happened in the window, and is not here only because another refers to it."""
        has_time = pl.col("created_at").is_not_null()
        is_own = has_time & _inside("created_at", self.since, self.as_of)
        if self.tweets["created_at"].has_nulls():
            answered = pl.concat([self[rel]["target"] for rel in model.RESPONSES.values()])
            untimed = self.tweets.select("id", "created_at").filter(~has_time)["id"]
            copied = self.retweets.filter(~among("source", untimed))["target"]
            is_posted = ~among("id", copied) & (pl.col("text").is_not_null() | ~among("id", answered))
            is_own |= ~has_time & ~pl.col("id").str.starts_with(model.PLACEHOLDER) & is_posted
        return self.tweets.select(is_own).to_series()

    @cached_property
    def own_tweets(self) -> pl.DataFrame:
        """The tweets for which `is_own` holds."""
        return self.tweets.filter(self.is_own)

    def window(
        self, since: datetime | None = None, as_of: datetime | None = None, *, with_outcomes: bool = False
    ) -> Dataset:
        """Return what happened in `[since, as_of)`, with whatever has no time, and the things that these refer to.

        With `as_of`, all that was read at collection time is null, profiles included. A later sighting overwrites an
        earlier one, so even which values are known would tell who came back.

        Args:
            since: The start, or None for the beginning of the data.
            as_of: The end, or None for the end of the data.
            with_outcomes: Whether to keep `model.OUTCOMES`, for a model that uses them as labels.
        """
        if since is None and as_of is None:
            return self
        since = max(filter(None, [since, self.since]), default=None)
        as_of = min(filter(None, [as_of, self.as_of]), default=None)
        frames = self._select_actions(since, as_of)
        if as_of and has_references_by_handle(frames):
            frames |= resolve_handles_as_of(frames, self.users, self._list_users_seen_by_id(as_of), as_of)
        view = replace(self.with_tables(frames), since=since, as_of=as_of)
        referred = {
            node: view[node].filter(among(node.key, view.referred(node)))
            for node in (model.USER, model.HASHTAG, model.LINK)
        }
        is_known = _inside("created_at", None, as_of) | among("id", view.referred(model.PETITION))
        view = view.with_tables(referred | {model.PETITION: self.petitions.filter(is_known)})
        if as_of is None:
            return view
        kept: dict[Any, tuple[str, ...]] = model.OUTCOMES if with_outcomes else {}
        return view.with_tables(
            {table: _hide_collected(view[table], table, kept.get(table, ())) for table in model.TABLES}
        )

    def _list_users_seen_by_id(self, as_of: datetime) -> pl.Series:
        """Return the users whom a post before a time names by id, as its author or in a mention."""
        earlier = self.own_tweets.filter(_inside("created_at", None, as_of))["id"]
        authors = self.posts.filter(among("target", earlier), pl.col("source_handle").is_null())["source"]
        mentioned = self.mentions.filter(among("source", earlier), pl.col("target_handle").is_null())["target"]
        return pl.concat([authors, mentioned])

    def _select_actions(self, since: datetime | None, as_of: datetime | None) -> dict[GraphTable, pl.DataFrame]:
        """Return the tweets, updates and relationships of a window."""
        own = self.own_tweets.filter(_inside("created_at", since, as_of))["id"]
        frames: dict[GraphTable, pl.DataFrame] = {
            rel: self[rel].filter(among("source", own)) for rel in model.RESPONSES.values()
        }
        # A retweet's hashtags, mentions and links are its original's, however old that is.
        with_content = pl.concat([own, frames[model.RETWEETS]["target"]])
        with_parents = pl.concat([own, *(frame["target"] for frame in frames.values())])
        frames[model.TWEET] = self.tweets.filter(among("id", with_parents))
        frames[model.POSTS] = self.posts.filter(among("target", with_parents))
        for rel in (model.MENTIONS, model.TAGS, model.CONTAINS, model.SHARES):
            frames[rel] = self[rel].filter(among("source", with_content))
        for rel in (model.FOLLOWS, model.INTERACTED, model.SIGNED):
            frames[rel] = self[rel].filter(_inside("at", since, as_of))
        is_commented_yet = _inside("commented_at", None, as_of)
        frames[model.SIGNED] = frames[model.SIGNED].with_columns(
            pl.when(is_commented_yet).then(pl.col("comment", "commented_at"))
        )
        frames[model.UPDATE] = self.updates.filter(_inside("created_at", since, as_of))
        frames[model.UPDATES] = self.petition_updates.filter(among("source", frames[model.UPDATE]["id"]))
        return frames


@cache
def make_empty(table: GraphTable) -> pl.DataFrame:
    """Return a table with its declared columns and no rows."""
    return pl.DataFrame(schema=table.schema)


def among(column: str, keys: pl.Series) -> pl.Expr:
    """Say whether each value of a column is one of the keys."""
    return pl.col(column).is_in(keys.implode())


def _inside(column: str, since: datetime | None, as_of: datetime | None) -> pl.Expr:
    time = pl.col(column)
    after_start = time >= since if since else time.is_not_null()
    return time.is_null() | (after_start & (time < as_of) if as_of else after_start)


def _hide_collected(frame: pl.DataFrame, table: GraphTable, kept: tuple[str, ...]) -> pl.DataFrame:
    """Blank the columns that were read at collection time, and the imported values that came with a time."""
    collected = [column for column in table.columns if column.collected and column.name not in kept]
    imported = [name for name in frame.columns if name not in table.schema]
    return frame.with_columns(
        *(pl.lit(None, column.dtype).alias(column.name) for column in collected),
        *(pl.when(_has_no_time(name)).then(name) for name in imported),
    )


def _has_no_time(column: str) -> pl.Expr:
    """Say whether each value of a column came without the time at which it was read."""
    prefix = f"{column}="
    own_entries = pl.col(model.FIELD_TIMES.name).list.eval(pl.element().filter(pl.element().str.starts_with(prefix)))
    return (own_entries.list.first() == prefix).fill_null(pl.col(model.OBSERVED_AT.name).is_null())
