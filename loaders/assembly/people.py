"""Users, and the edges between them."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TIME
from groundswell.graph.schema import ENDS
from groundswell.loaders.assembly import fields
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import filled, flag
from groundswell.loaders.values.numbers import parse_weights

_COUNTS = ["utc_offset", "followers", "following", "statuses", "favorites", "listed"]


def sightings(frame: pl.DataFrame, key: str, name: str, seen: pl.Expr | None = None) -> pl.DataFrame:
    """A row of users for each pairing of a key with a handle, dated by when that was last seen."""
    pairs = frame.select(id=key, screen_name=name, observed_at=pl.lit(None, TIME) if seen is None else seen)
    return _with_handles(pairs.drop_nulls(["id", "screen_name"]).group_by("id", "screen_name").max())


def _with_handles(users: pl.DataFrame) -> pl.DataFrame:
    paired = ~pl.col("id").str.starts_with(model.HANDLE) & pl.col("screen_name").is_not_null()
    # A bare handle says nothing of which of an account's handles is the latest.
    details = pl.exclude("id", "screen_name", "observed_at")
    informative = ~pl.col("id").str.starts_with(model.HANDLE) | pl.any_horizontal(details.is_not_null(), False)
    return users.with_columns(
        handles=pl.when(paired).then(pl.concat_list(pl.col("screen_name").str.to_lowercase())),
        observed_at=pl.when(informative).then("observed_at"),
    )


def with_user(frame: pl.DataFrame, key: str, user_id: str, name: str, namespace: str | None = None) -> pl.DataFrame:
    """The frame with a clean handle in `name`, and in `key` the user's id, else `@handle`."""
    by_handle = pl.col(user_id).str.starts_with(model.HANDLE)
    frame = frame.with_columns(pl.coalesce(name, pl.when(by_handle).then(user_id)))
    frame = frame.with_columns(ids.screen_names(frame[name]))
    own = pl.when(by_handle).then(user_id).otherwise(ids.namespaced(pl.col(user_id), namespace))
    return frame.with_columns(ids.user_key(own, pl.col(name)).alias(key))


def build_profiles(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Profiles that came with posts. One that names nobody is no loss."""
    frame = fields.with_ids(frame, ["user_id"]).with_columns(ids.exact(pl.col("user_id")))
    return _users(with_user(frame, "id", "user_id", "screen_name").drop_nulls("id"), ledger)


def build_users(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.without_rounded(fields.with_ids(frame, ["user_id"], rtweet=False), ["user_id"], ledger)
    frame = with_user(frame, "id", "user_id", "screen_name", ledger.options.namespace)
    return _users(ledger.reject_rows(frame, pl.col("id").is_null(), "the user has no id or handle"), ledger)


def _users(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.with_counts(fields.with_times(frame, ["created_at", "observed_at"], ledger), _COUNTS, ledger)
    users = frame.select(
        "id",
        "screen_name",
        "created_at",
        "observed_at",
        *_COUNTS,
        *fields.extras(frame, model.USER),
        *(fields.unescaped(fields.prose(frame[name])) for name in ("name", "description", "location")),
        verified=flag(pl.col("verified")),
    )
    return Dataset.of(users=_with_handles(users))


def build_follows(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame, users = _edges(frame, ledger)
    mutual = frame.filter(pl.col("kind") == model.UNDIRECTED).select(source="target", target="source", at="at")
    return Dataset.of(users=users, follows=pl.concat([frame.select(*ENDS, "at"), mutual]))


def build_interactions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame, users = _edges(frame, ledger)
    frame = frame.with_columns(number=parse_weights(frame["weight"], ledger))
    unread = pl.col("number").is_null() & filled(pl.col("weight")).is_not_null()
    frame = ledger.reject_rows(frame, unread, "the weight is not a number", "weight")
    return Dataset.of(users=users, interactions=frame.select(*ENDS, "at", "kind", weight="number"))


def _edges(frame: pl.DataFrame, ledger: Ledger) -> tuple[pl.DataFrame, pl.DataFrame]:
    frame = fields.with_ids(fields.with_event_time(frame, "at", ledger), list(ENDS), rtweet=False)
    frame = fields.without_rounded(frame, list(ENDS), ledger)
    for end in ENDS:
        frame = with_user(frame, end, end, f"{end}_screen_name", ledger.options.namespace)
    frame = ledger.reject_rows(frame, pl.any_horizontal(pl.col(ENDS).is_null()), "an end of the edge has no usable id")
    # Gephi's `Type` column says Directed or Undirected.
    kind = ids.key(filled(pl.col("kind")).str.to_lowercase()).replace("directed", None)
    frame = frame.with_columns(kind=pl.lit(model.UNDIRECTED) if ledger.options.undirected else kind)
    return frame, pl.concat(sightings(frame, end, f"{end}_screen_name", pl.col("at")) for end in ENDS)


def build_deletions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.without_rounded(fields.with_ids(frame, ["id"]), ["id"], ledger)
    return Dataset.of(
        deleted=ledger.reject_rows(frame, pl.col("id").is_null(), "the notice names no tweet").select("id")
    )
