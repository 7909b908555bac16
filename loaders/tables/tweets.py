"""Loading a table of tweets, whose rows also hold authors' profiles, and often the tweets that they retweet or quote.

A column is named by its field in `ALIASES`: `user.name` describes the author, `retweet.text` the retweeted tweet, and
`retweet.user.name` that tweet's author.
"""

from typing import NamedTuple

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.loaders import rows
from groundswell.loaders.assembly import fields
from groundswell.loaders.assembly.people import build_profiles
from groundswell.loaders.assembly.posts import build_posts
from groundswell.loaders.formats.mastodon import PRIVATE_POST
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import parse_flag, parse_lists, strip_or_null


class _JsonKeys(NamedTuple):
    """Where a list is in Twitter's `entities` object, and which keys may hold an item's value."""

    list_key: str
    item_keys: tuple[str, ...]


_LIST_FIELDS = {
    "hashtags": _JsonKeys("hashtags", ("tag", "text", "name")),
    "mentions": _JsonKeys("user_mentions", ("screen_name", "username")),
    "mention_ids": _JsonKeys("user_mentions", ("id_str", "id")),
    "urls": _JsonKeys("urls", ("unwound_url", "expanded_url", "url")),
}
_URL_SEPARATORS = r"[\s|]+|[,;]\s+"
_COORDINATE_PAIRS = {"long_lat": ("longitude", "latitude"), "lat_long": ("latitude", "longitude")}
_EMBEDDED_KINDS = ("retweet", "quote")
_REFERENCE_FIELDS = ("id", "user_id", "screen_name")
# Captures the author's handle and the tweet's id.
_QUOTE_URL = r"\.com/(\w+)/status/(\d+)"


def load_tweets(frame: pl.DataFrame, collector: str | None, ledger: Ledger) -> list[Dataset]:
    """Turn a table of tweets into datasets of profiles, of retweeted and quoted tweets, and of the rows' own posts.

    Args:
        frame: The rows, with their `line` and a column for each field that the table has.
        collector: The program that wrote the table, if that is known.
        ledger: Records the values and rows that are left out.
    """
    frame = _skip_private_posts_and_adverts(frame, ledger)
    if collector == "twarc-csv":
        # twarc-csv writes a line break as a backslash and an n.
        text_columns = [name for name in ("text", "user.description") if name in frame.columns]
        frame = frame.with_columns(pl.col(text_columns).str.replace_all("\\n", "\n", literal=True))
    frame = _parse_list_fields(frame)
    frame = _split_coordinate_pairs(frame)
    frame = rows.add_missing_columns(frame, rows.PostRow)
    frame = _fill_references(frame)
    frame = fields.parse_time_columns(frame, ["created_at", "observed_at"], ledger)
    frame = frame.with_columns(seen_at=pl.coalesce("observed_at", "created_at"))

    parts = [_build_author_profiles(frame, "user.", "", ledger)]
    for kind in _EMBEDDED_KINDS:
        parts.append(_build_author_profiles(frame, f"{kind}.user.", f"{kind}_", ledger))
        parts += _build_embedded_posts(frame, kind, ledger)
    parts.append(build_posts(frame.select(list(rows.build_schema(rows.PostRow))), ledger, ledger.options.namespace))
    return parts


def _build_author_profiles(frame: pl.DataFrame, profile_prefix: str, id_prefix: str, ledger: Ledger) -> Dataset:
    """Build users from the columns with `profile_prefix`, taking ids and handles from those with `id_prefix`."""
    columns = {name.removeprefix(profile_prefix): name for name in frame.columns if name.startswith(profile_prefix)}
    if not columns:
        return Dataset.of()
    profiles = frame.select(
        LINE, user_id=f"{id_prefix}user_id", screen_name=f"{id_prefix}screen_name", observed_at="seen_at", **columns
    )
    return build_profiles(rows.add_missing_columns(profiles, rows.UserRow), ledger, ledger.options.namespace)


def _build_embedded_posts(frame: pl.DataFrame, kind: str, ledger: Ledger) -> list[Dataset]:
    """Build the retweeted or the quoted tweets that the rows describe, if the table has columns for them."""
    prefix = f"{kind}."
    columns = {
        name.removeprefix(prefix): name for name in frame.columns if name.startswith(prefix) and ".user." not in name
    }
    if not columns:
        return []
    embedded = frame.filter(_exact_ids(frame[f"{kind}_id"]).is_not_null()).select(
        LINE,
        *(strip_or_null(pl.col(name)).alias(field) for field, name in columns.items()),
        **{field: f"{kind}_{field}" for field in _REFERENCE_FIELDS},
        observed_at="seen_at",
        is_retweet=pl.lit("false"),
    )
    embedded = embedded.filter(pl.any_horizontal(pl.col(field).is_not_null() for field in columns))
    embedded = rows.add_missing_columns(embedded, rows.PostRow)
    # Parsed here so that an unreadable time becomes null, where `build_posts` would reject the row.
    embedded = fields.parse_time_columns(embedded, ["created_at"], ledger)
    return [build_posts(embedded, ledger, ledger.options.namespace)]


def _exact_ids(cells: pl.Series) -> pl.Expr:
    return ids.exact_or_null(pl.lit(ids.parse_ids(cells, rtweet=True)))


def _skip_private_posts_and_adverts(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    if "visibility" in frame.columns:
        is_private = pl.col("visibility").str.strip_chars().str.to_lowercase().is_in(["private", "direct"])
        frame = ledger.skip_rows(frame, is_private, PRIVATE_POST)
    if "promoted" in frame.columns:
        frame = ledger.skip_rows(frame, parse_flag(pl.col("promoted")), "advert")
    return frame


def _parse_list_fields(frame: pl.DataFrame) -> pl.DataFrame:
    """Parse the hashtags, mentions and links into lists, and turn `media` into a count."""
    parsed = []
    for field, (list_key, item_keys) in _LIST_FIELDS.items():
        cells = _find_list_cells(frame, field)
        if cells is None:
            continue
        if field == "urls":
            # A comma may be part of a URL, so it separates only where the next URL starts.
            cells = cells.str.replace_all(r"[,;](https?://)", " $1")
            lists = parse_lists(cells, item_keys, list_key=list_key, separators=_URL_SEPARATORS)
        else:
            lists = parse_lists(cells, item_keys, list_key=list_key)
        parsed.append(lists.alias(field))
    if "media" in frame.columns:
        parsed.append(_count_media(frame["media"]))
    return frame.with_columns(parsed)


def _find_list_cells(frame: pl.DataFrame, field: str) -> pl.Series | None:
    """Find the cells that hold a list field: its own column, or else one with JSON objects."""
    if field in frame.columns:
        return frame[field]
    if field == "mention_ids" and "mentions" in frame.columns:
        # Mentions that are written as objects hold ids as well as handles.
        holds_objects = frame["mentions"].str.contains("{", literal=True).fill_null(True)
        return frame["mentions"].set(~holds_objects, None)
    return frame.get_column("entities", default=None)


def _count_media(cells: pl.Series) -> pl.Series:
    """Count, as text, the attachments in cells that either list them or already give their number."""
    list_lengths = parse_lists(cells, ("media_key", "url", "type")).list.len().fill_null(0).cast(pl.String)
    is_count = cells.str.contains(r"^\d{1,2}$").fill_null(False)
    return cells.zip_with(is_count, list_lengths)


def _split_coordinate_pairs(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill `latitude` and `longitude` from a column that holds both."""
    for column, axes in _COORDINATE_PAIRS.items():
        if column not in frame.columns:
            continue
        numbers = pl.col(column).str.extract_all(r"-?\d+(?:\.\d+)?")
        coordinates = []
        for index, axis in enumerate(axes):
            degrees = pl.when(numbers.list.len() == 2).then(numbers.list.get(index, null_on_oob=True))
            if axis in frame.columns:
                coordinates.append(pl.coalesce(strip_or_null(pl.col(axis)), degrees).alias(axis))
            else:
                coordinates.append(degrees.alias(axis))
        frame = frame.with_columns(coordinates)
    return frame


def _fill_references(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill the reply, quote and retweet fields from the other columns in which collectors give them."""
    if "type" in frame.columns:
        frame = _fill_from_type(frame)
    if "quote_url" in frame.columns:
        frame = frame.with_columns(
            quote_id=pl.coalesce("quote_id", pl.col("quote_url").str.extract(_QUOTE_URL, 2)),
            quote_screen_name=pl.coalesce("quote_screen_name", pl.col("quote_url").str.extract(_QUOTE_URL, 1)),
        )
    if "reply_to" in frame.columns:
        frame = _fill_from_reply_to(frame)

    marks_replies = any(frame[name].null_count() < frame.height for name in ("reply_id", "is_reply"))
    if marks_replies:
        # An addressee on a row that is not marked as a reply is only a handle that opens the text.
        is_reply = strip_or_null(pl.col("reply_id")).is_not_null() | parse_flag(pl.col("is_reply"))
        frame = frame.with_columns(pl.when(is_reply).then(name) for name in ("reply_user_id", "reply_screen_name"))
    elif "conversation_id" in frame.columns:
        # A conversation has the id of its first tweet, so every other tweet in it is a reply.
        is_reply = _exact_ids(frame["conversation_id"]) != _exact_ids(frame["id"])
        frame = frame.with_columns(is_reply=is_reply.cast(pl.String))
    return frame


def _fill_from_type(frame: pl.DataFrame) -> pl.DataFrame:
    """Read the `type` column, which also says whether the `original_` columns are of a retweeted or a quoted tweet."""
    post_type = pl.col("type").str.strip_chars().str.to_lowercase()
    frame = frame.with_columns(
        is_retweet=post_type.str.starts_with("retweet").cast(pl.String),
        is_reply=post_type.str.starts_with("repl").cast(pl.String),
    )
    given_fields = [field for field in _REFERENCE_FIELDS if f"original_{field}" in frame.columns]
    references = {
        f"{kind}_{field}": pl.when(post_type.str.starts_with(kind))
        .then(f"original_{field}")
        .otherwise(f"{kind}_{field}")
        for kind in _EMBEDDED_KINDS
        for field in given_fields
    }
    return frame.with_columns(**references)


def _fill_from_reply_to(frame: pl.DataFrame) -> pl.DataFrame:
    """Read the `reply_to` column, which holds a tweet's id, a handle, or twint's list of everyone who is addressed."""
    cell = strip_or_null(pl.col("reply_to"))
    is_handle = cell.str.starts_with("@")
    is_list = frame["reply_to"].str.starts_with("[").fill_null(False)
    lists = frame["reply_to"].set(~is_list, None)
    first_handle = pl.lit(parse_lists(lists, ("screen_name", "username")).list.first())
    first_id = pl.lit(parse_lists(lists, ("id", "user_id")).list.first())
    # Older versions of twint list the author first, on every tweet.
    is_someone_else = first_id.ne_missing(pl.col("user_id"))
    return frame.with_columns(
        reply_id=pl.coalesce("reply_id", pl.when(~pl.lit(is_list) & ~is_handle).then(cell)),
        reply_user_id=pl.coalesce("reply_user_id", pl.when(is_someone_else).then(first_id)),
        reply_screen_name=pl.coalesce(
            "reply_screen_name", pl.when(is_someone_else).then(first_handle), pl.when(is_handle).then(cell)
        ),
    )
