"""Building the tables of users, follows and interactions, and of deleted tweets."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.schema import ENDS
from groundswell.loaders.assembly import fields
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import parse_flag, strip_or_null
from groundswell.loaders.values.numbers import parse_weights

_COUNT_FIELDS = ["utc_offset", "followers", "following", "statuses", "favorites", "listed"]
_TEXT_FIELDS = ["name", "description", "location"]


def list_named_users(frame: pl.DataFrame, key_column: str, name_column: str, seen_at: pl.Expr) -> pl.DataFrame:
    """List the users whom rows of another kind, such as posts or edges, name by handle.

    Args:
        frame: The rows.
        key_column: The column of users' keys.
        name_column: The column of their handles.
        seen_at: When each row was true.

    Returns:
        A row of the users table for each pair of key and handle, dated by when that pair was last seen.
    """
    pairs = frame.select(id=key_column, screen_name=name_column, observed_at=seen_at)
    seen = pl.col("observed_at")
    first_seen = pl.when(seen.null_count() == 0).then(seen.min())
    spans = (
        pairs.drop_nulls(["id", "screen_name"]).group_by("id", "screen_name").agg(seen.max(), _first_seen=first_seen)
    )
    return _add_handle_history(spans.drop("_first_seen"), spans["_first_seen"])


def _add_handle_history(users: pl.DataFrame, first_seen: pl.Series) -> pl.DataFrame:
    """Start the list of `handles` of each user who has both an id and a handle, with when it was `first_seen`."""
    has_id = ~pl.col("id").str.starts_with(model.HANDLE)
    has_id_and_handle = has_id & pl.col("screen_name").is_not_null()
    has_profile = pl.any_horizontal(pl.exclude("id", "screen_name", "observed_at").is_not_null(), False)
    return users.with_columns(
        handles=pl.when(has_id_and_handle).then(pl.concat_list(pl.col("screen_name").str.to_lowercase())),
        handles_since=pl.when(has_id_and_handle & first_seen.is_not_null()).then(
            pl.concat_list(first_seen.dt.epoch("ms").cast(pl.String))
        ),
        # A handle alone doesn't show which of an account's handles is the latest, so it gets no date.
        observed_at=pl.when(has_id | has_profile).then("observed_at"),
    )


def add_user_key(
    frame: pl.DataFrame, key_column: str, id_column: str, name_column: str, namespace: str | None = None
) -> pl.DataFrame:
    """Add each user's node key, which is the id or else `@handle`, and clean the handle.

    Args:
        frame: The rows.
        key_column: The column to write the keys to.
        id_column: The column of parsed ids. An id that starts with `@` is a handle.
        name_column: The column of handles, which is cleaned in place.
        namespace: A prefix for ids. Handles never get it.
    """
    id_is_handle = pl.col(id_column).str.starts_with(model.HANDLE)
    frame = frame.with_columns(pl.coalesce(name_column, pl.when(id_is_handle).then(id_column)))
    frame = frame.with_columns(ids.parse_screen_names(frame[name_column]))
    user_id = ids.add_namespace(pl.col(id_column), namespace)
    return frame.with_columns(ids.user_key(user_id, pl.col(name_column)).alias(key_column))


def build_profiles(frame: pl.DataFrame, ledger: Ledger, namespace: str | None = None) -> Dataset:
    """Build users from the profiles that came with posts.

    Args:
        frame: Rows with the fields of `rows.UserRow`. One with no id or handle is dropped without being rejected,
            because its post still loads.
        ledger: Records the values that can't be read.
        namespace: A prefix for the ids.
    """
    frame = fields.parse_id_columns(frame, ["user_id"]).with_columns(ids.exact_or_null(pl.col("user_id")))
    frame = add_user_key(frame, "id", "user_id", "screen_name", namespace)
    return _parse_profile_fields(frame.drop_nulls("id"), ledger)


def build_users(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build users from a table of users.

    Args:
        frame: Rows with the fields of `rows.UserRow`, and any extra columns.
        ledger: Records the values that can't be read, and the rows that have no id or handle.
    """
    frame = fields.parse_id_columns(frame, ["user_id"], rtweet=False)
    frame = fields.discard_rounded_ids(frame, ["user_id"], ledger)
    frame = add_user_key(frame, "id", "user_id", "screen_name", ledger.options.namespace)
    frame = ledger.reject_rows(frame, pl.col("id").is_null(), "the user has no id or handle")
    return _parse_profile_fields(frame, ledger)


def _parse_profile_fields(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.parse_time_columns(frame, ["created_at", "observed_at"], ledger)
    frame = fields.parse_count_columns(frame, _COUNT_FIELDS, ledger)
    users = frame.select(
        "id",
        "screen_name",
        "created_at",
        "observed_at",
        *_COUNT_FIELDS,
        *fields.parse_extra_columns(frame, model.USER),
        *(fields.unescape_cells(fields.parse_free_text(frame[name])) for name in _TEXT_FIELDS),
        verified=parse_flag(pl.col("verified")),
    )
    return Dataset.of(users=_add_handle_history(users, users["observed_at"]))


def build_follows(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build follows, and the users whom they name by handle. An undirected row gives a follow in each direction.

    Args:
        frame: Rows with the fields of `rows.EdgeRow`.
        ledger: Records the rows that can't be read.
    """
    edges = _parse_edges(frame, ledger)
    undirected = edges.filter(pl.col("kind") == model.UNDIRECTED)
    reversed_edges = undirected.select(source="target", target="source", at="at")
    return Dataset.of(users=_list_edge_users(edges), follows=pl.concat([edges.select(*ENDS, "at"), reversed_edges]))


def build_interactions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build interactions, and the users whom they name by handle.

    Args:
        frame: Rows with the fields of `rows.EdgeRow`.
        ledger: Records the rows that can't be read.
    """
    edges = _parse_edges(frame, ledger)
    users = _list_edge_users(edges)
    edges = edges.with_columns(parsed_weight=parse_weights(edges["weight"], ledger))
    unreadable = pl.col("parsed_weight").is_null() & strip_or_null(pl.col("weight")).is_not_null()
    edges = ledger.reject_rows(edges, unreadable, "the weight is not a number", "weight")
    is_too_large = pl.col("parsed_weight").abs() > model.LARGEST_WEIGHT
    edges = ledger.reject_rows(
        edges, is_too_large, f"the weight is over the limit of {model.LARGEST_WEIGHT:g}", "weight"
    )
    no_ties = edges.filter(pl.col("parsed_weight") <= 0).height
    ledger.note(
        "{n} rows have a weight of zero or less: they are stored and count as activity, but make no tie", no_ties
    )
    return Dataset.of(users=users, interactions=edges.select(*ENDS, "at", "kind", weight="parsed_weight"))


def _parse_edges(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    """Parse each edge's time and kind, and turn its two ends into users' keys."""
    frame = fields.parse_time_or_reject(frame, "at", ledger)
    frame = fields.parse_id_columns(frame, list(ENDS), rtweet=False)
    frame = fields.discard_rounded_ids(frame, list(ENDS), ledger)
    for end in ENDS:
        frame = add_user_key(frame, end, end, f"{end}_screen_name", ledger.options.namespace)
    frame = ledger.reject_rows(frame, pl.any_horizontal(pl.col(ENDS).is_null()), "an end of the edge has no usable id")
    if ledger.options.undirected:
        return frame.with_columns(kind=pl.lit(model.UNDIRECTED))
    # Gephi's `Type` column says Directed or Undirected, and edges are directed by default.
    kind = ids.node_key(strip_or_null(pl.col("kind")).str.to_lowercase()).replace("directed", None)
    return frame.with_columns(kind=kind)


def _list_edge_users(edges: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(list_named_users(edges, end, f"{end}_screen_name", pl.col("at")) for end in ENDS)


def build_deletions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build the list of tweets that deletion notices name.

    Args:
        frame: Rows with the fields of `rows.DeletionRow`.
        ledger: Records the notices that have no usable id.
    """
    frame = fields.parse_id_columns(frame, ["id"])
    frame = fields.discard_rounded_ids(frame, ["id"], ledger)
    frame = ledger.reject_rows(frame, pl.col("id").is_null(), "the notice names no tweet")
    return Dataset.of(deleted=frame.select("id"))
