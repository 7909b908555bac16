"""The canonical rows that every format is reduced to. Values are still as the file spells them."""

from typing import Any

import msgspec
import polars as pl

Scalar = str | int | float | bool | None
Values = list[Any] | None


class Row(msgspec.Struct, omit_defaults=True, gc=False):
    line: int = 0


class PostRow(Row):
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
    # Null leaves it to the text: `RT @name` makes a retweet.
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
    # Null lists are taken from the text.
    hashtags: Values = None
    mention_ids: Values = None
    mentions: Values = None
    urls: Values = None
    url: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    # Text that was never HTML-escaped, as it is on Twitter.
    literal: Scalar = None


class UserRow(Row):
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
    source: Scalar = None
    target: Scalar = None
    source_screen_name: Scalar = None
    target_screen_name: Scalar = None
    at: Scalar = None
    kind: Scalar = None
    weight: Scalar = None


class PetitionRow(Row):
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
    user_id: Scalar = None
    screen_name: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    at: Scalar = None
    comment: Scalar = None
    likes: Scalar = None


class UpdateRow(Row):
    id: Scalar = None
    petition_id: Scalar = None
    petition_url: Scalar = None
    title: Scalar = None
    text: Scalar = None
    created_at: Scalar = None


class DeletionRow(Row):
    id: Scalar = None


def build_schema(row: type[Row]) -> dict[str, pl.DataType]:
    types: dict[Any, pl.DataType] = {int: pl.Int64(), Values: pl.List(pl.String)}
    return {field.name: types.get(field.type, pl.String()) for field in msgspec.structs.fields(row)}


def add_missing_columns(frame: pl.DataFrame, row: type[Row]) -> pl.DataFrame:
    """The frame with a null column for each of the row's fields that it lacks."""
    return frame.with_columns(
        pl.lit(None, dtype).alias(name) for name, dtype in build_schema(row).items() if name not in frame.columns
    )


def encoded(rows: list[Row]) -> bytes:
    """Rows reach a frame through JSON: both steps run in compiled code, and every scalar becomes text."""
    return msgspec.json.Encoder().encode_lines(rows)


def to_frame(lines: bytes, row: type[Row]) -> pl.DataFrame:
    return pl.read_ndjson(lines, schema=build_schema(row))


def json_id(exact: Scalar, number: Scalar = None) -> Scalar:
    """The id from its string field, else its number field. A number that was parsed as a float has lost digits."""
    value = exact or number
    return f"{value:.14E}" if isinstance(value, float) else value
