"""Handles as they stood at an earlier time.

A merge points each reference by handle at the one account that has ever used that handle. As of an earlier time that
would leak the future: an id may be known only from a later post, and a later account may have taken the handle over.
"""

from datetime import datetime

import polars as pl

from groundswell.graph import model
from groundswell.graph.schema import GraphTable

_USER_ENDS = [(rel, end) for rel in model.RELATIONSHIPS for end, node in rel.ends.items() if node is model.USER]


def list_handle_times(users: pl.DataFrame, key: str = "id") -> pl.DataFrame:
    """Return each user's `key` with each `handle`, and `since` when they had it: epoch ms, or null if unknown."""
    no_times = pl.col("handles").list.eval(pl.element().str.head(0))
    lists = users.drop_nulls("handles").select(key, handle="handles", since=pl.coalesce("handles_since", no_times))
    # Someone may have edited one of the two lists with Cypher.
    is_aligned = pl.col("since").list.len() == pl.col("handle").list.len()
    lists = lists.with_columns(since=pl.when(is_aligned).then("since").otherwise(pl.col("handle")))
    return (
        lists.explode("handle", "since").drop_nulls("handle").with_columns(pl.col("since").cast(pl.Int64, strict=False))
    )


def resolve_handles_as_of(
    frames: dict[GraphTable, pl.DataFrame], users: pl.DataFrame, seen_by_id: pl.Series, as_of: datetime
) -> dict[GraphTable, pl.DataFrame]:
    """Point each reference by handle at the account that was known to have that handle at a time.

    Args:
        frames: The relationships of a window.
        users: All users.
        seen_by_id: The users who wrote, or were mentioned by id in, a post before that time.
        as_of: The time.

    Returns:
        The relationships that changed, and the users with a row for each handle that had no owner, or several.
    """
    owners = _find_owners(users, seen_by_id, as_of)
    changed: dict[GraphTable, pl.DataFrame] = {}
    unresolved = [pl.Series("id", [], pl.String)]
    for rel, end in _USER_ENDS:
        frame = changed.get(rel, frames[rel])
        as_given = pl.coalesce(model.HANDLE + pl.col(f"{end}_handle"), end)
        frame = frame.with_columns(as_given.replace(model.HANDLE + owners["handle"], owners["id"]).alias(end))
        changed[rel] = frame
        unresolved.append(frame[end].filter(frame[end].str.starts_with(model.HANDLE)).alias("id"))
    handle = pl.col("id").str.strip_prefix(model.HANDLE)
    new_users = pl.concat(unresolved).unique().to_frame().join(users, on="id", how="anti")
    new_users = new_users.with_columns(screen_name=handle, handle=handle)
    return changed | {model.USER: pl.concat([users, new_users], how="diagonal")}


def has_references_by_handle(frames: dict[GraphTable, pl.DataFrame]) -> bool:
    """Say whether any relationship was given with a handle in place of an id."""
    return any(
        frames[rel][f"{end}_handle"].count() or frames[rel][end].str.starts_with(model.HANDLE).any()
        for rel, end in _USER_ENDS
    )


def _find_owners(users: pl.DataFrame, seen_by_id: pl.Series, as_of: datetime) -> pl.DataFrame:
    """Return each `handle` that exactly one `id` was known to have had by then."""
    since = pl.col("since")
    was_seen = (since < as_of.timestamp() * 1000).fill_null(True)
    # A post counts from when it was posted, and so does its author's first handle, however late both were collected.
    came_with_post = (
        pl.col("id").is_in(seen_by_id.implode()) & (since == since.min().over("id")) & ~was_seen.any().over("id")
    )
    return list_handle_times(users).filter(was_seen | came_with_post).unique("handle", keep="none")
