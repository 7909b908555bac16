"""The canonical rows that every format is reduced to. Values are still as the file spells them."""

from typing import Any

import msgspec
import polars as pl

Scalar = str | int | float | bool | None
Values = list[Any] | None


class Row(msgspec.Struct, omit_defaults=True, gc=False):
    """The base of the rows.

    Attributes:
        line: The line of the file that the row came from, for messages.
    """

    line: int = 0


class PostRow(Row):
    """A post, with its author and the posts that it responds to.

    The `retweet_`, `reply_` and `quote_` fields name the other post and its author.

    Attributes:
        observed_at: When the post's text and counts were collected.
        media: The number of pictures and videos.
        is_retweet: Null leaves it to the text: `RT @name` makes a retweet.
        hashtags: If this is null, it is taken from the text. So are `mentions` and `urls`.
        mention_ids: The id of each user in `mentions`, in the same order.
        mentions: The handles of the users who are mentioned.
        urls: The links in the post.
        url: The post's own address.
        literal: True if the text isn't HTML-escaped. Twitter's text is.
    """

    id: Scalar = None
    text: Scalar = None
    created_at: Scalar = None
    observed_at: Scalar = None
    lang: Scalar = None
    retweets: Scalar = None
    replies: Scalar = None
    quotes: Scalar = None
    favorites: Scalar = None
    media: Scalar = None
    latitude: Scalar = None
    longitude: Scalar = None
    user_id: Scalar = None
    screen_name: Scalar = None
    is_retweet: Scalar = None
    is_reply: Scalar = None
    retweet_id: Scalar = None
    retweet_user_id: Scalar = None
    retweet_screen_name: Scalar = None
    reply_id: Scalar = None
    reply_user_id: Scalar = None
    reply_screen_name: Scalar = None
    quote_id: Scalar = None
    quote_user_id: Scalar = None
    quote_screen_name: Scalar = None
    hashtags: Values = None
    mention_ids: Values = None
    mentions: Values = None
    urls: Values = None
    url: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    literal: Scalar = None


class UserRow(Row):
    """A user's profile as it stood at `observed_at`."""

    user_id: Scalar = None
    screen_name: Scalar = None
    name: Scalar = None
    description: Scalar = None
    location: Scalar = None
    created_at: Scalar = None
    observed_at: Scalar = None
    utc_offset: Scalar = None
    followers: Scalar = None
    following: Scalar = None
    statuses: Scalar = None
    favorites: Scalar = None
    listed: Scalar = None
    verified: Scalar = None


class EdgeRow(Row):
    """A follow or another interaction, from the user `source` to the user `target`."""

    source: Scalar = None
    target: Scalar = None
    source_screen_name: Scalar = None
    target_screen_name: Scalar = None
    at: Scalar = None
    kind: Scalar = None
    weight: Scalar = None


class PetitionRow(Row):
    """A petition as it stood at `observed_at`."""

    id: Scalar = None
    url: Scalar = None
    title: Scalar = None
    text: Scalar = None
    tags: Values = None
    created_at: Scalar = None
    deadline: Scalar = None
    observed_at: Scalar = None
    goal: Scalar = None
    signatures: Scalar = None
    status: Scalar = None
    successful: Scalar = None


class SignatureRow(Row):
    """A user's signature on a petition, which is named by its id or its address."""

    user_id: Scalar = None
    screen_name: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    at: Scalar = None
    comment: Scalar = None
    likes: Scalar = None


class UpdateRow(Row):
    """News that a petition's starter posted."""

    id: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    title: Scalar = None
    text: Scalar = None
    created_at: Scalar = None


class DeletionRow(Row):
    """A notice that the post with this id was deleted."""

    id: Scalar = None


def build_schema(row_type: type[Row]) -> dict[str, pl.DataType]:
    """Return the polars schema of a kind of row. Scalars are strings, and lists are lists of strings."""
    types: dict[Any, pl.DataType] = {int: pl.Int64(), Values: pl.List(pl.String)}
    return {field.name: types.get(field.type, pl.String()) for field in msgspec.structs.fields(row_type)}


def add_missing_columns(frame: pl.DataFrame, row_type: type[Row]) -> pl.DataFrame:
    """Return the frame with a null column for each field of `row_type` that it lacks."""
    return frame.with_columns(
        pl.lit(None, dtype).alias(name) for name, dtype in build_schema(row_type).items() if name not in frame.columns
    )


def encode_rows(rows: list[Row]) -> bytes:
    """Encode rows of one kind as JSON Lines, for `decode_frame`.

    Rows reach a frame through JSON because both steps then run in compiled code, and every scalar becomes text.
    """
    return msgspec.json.Encoder().encode_lines(rows)


def decode_frame(lines: bytes, row_type: type[Row]) -> pl.DataFrame:
    """Turn the JSON Lines from `encode_rows` into a frame with a column for each field of `row_type`."""
    # Each column that is asked for takes time, even if no row has it.
    present = {name: dtype for name, dtype in build_schema(row_type).items() if f'"{name}":'.encode() in lines}
    return add_missing_columns(pl.read_ndjson(lines, schema=present or {"line": pl.Int64}), row_type)


def normalise_id(preferred: Scalar, fallback: Scalar = None) -> Scalar:
    """Prepare an id from a JSON record for a row.

    Args:
        preferred: The id, from the record's string field if it has one, such as `id_str`.
        fallback: The id from the record's number field, which is used if `preferred` is empty.

    Returns:
        The id. A float has lost digits, so it is written in scientific notation, which later steps treat as rounded.

    Example:
        >>> normalise_id(None, 20), normalise_id(1.2e18)
        (20, '1.20000000000000E+18')
    """
    value = preferred or fallback
    return f"{value:.14E}" if isinstance(value, float) else value
