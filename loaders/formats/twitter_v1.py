"""Twitter API v1.1: tweets from search, timelines and streams, stream notices, and user objects."""

from typing import Any

from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow, json_id
from groundswell.loaders.sink import Format, Record, Sink, listed

_NOTICES = {
    "limit",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "disconnect",
    "warning",
    "friends",
    "event",
    "info",
    "control",
    "direct_message",
}


class User(Record):
    id: Scalar = None
    id_str: Scalar = None
    screen_name: Scalar = None
    name: Scalar = None
    description: Scalar = None
    location: Scalar = None
    created_at: Scalar = None
    utc_offset: Scalar = None
    followers_count: Scalar = None
    friends_count: Scalar = None
    statuses_count: Scalar = None
    favourites_count: Scalar = None
    listed_count: Scalar = None
    verified: Scalar = None


class Entity(Record):
    id: Scalar = None
    id_str: Scalar = None
    screen_name: Scalar = None
    text: Scalar = None
    url: Scalar = None
    expanded_url: Scalar = None


Listed = list[Entity] | dict[str, Any] | None


class Entities(Record):
    hashtags: Listed = None
    user_mentions: Listed = None
    urls: Listed = None
    media: Listed = None


class Point(Record):
    coordinates: Any = None


class Extended(Record):
    full_text: str | None = None
    entities: Entities | None = None
    extended_entities: Entities | None = None


class Tweet(Extended):
    id: Scalar = None
    id_str: Scalar = None
    text: str | None = None
    created_at: Scalar = None
    lang: Scalar = None
    user: User | None = None
    extended_tweet: Extended | None = None
    retweeted_status: "Tweet | None" = None
    quoted_status: "Tweet | None" = None
    quoted_status_id: Scalar = None
    quoted_status_id_str: Scalar = None
    in_reply_to_status_id: Scalar = None
    in_reply_to_status_id_str: Scalar = None
    in_reply_to_user_id: Scalar = None
    in_reply_to_user_id_str: Scalar = None
    in_reply_to_screen_name: Scalar = None
    retweet_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    favorite_count: Scalar = None
    coordinates: Point | list[Any] | None = None


class AuthoredTweet(Tweet, kw_only=True):
    user: User
    entities: Entities


def user_row(user: User, observed_at: Scalar) -> UserRow:
    return UserRow(
        user_id=json_id(user.id_str, user.id),
        screen_name=user.screen_name,
        name=user.name,
        description=user.description,
        location=user.location,
        created_at=user.created_at,
        observed_at=observed_at,
        utc_offset=user.utc_offset,
        followers=user.followers_count,
        following=user.friends_count,
        statuses=user.statuses_count,
        favorites=user.favourites_count,
        listed=user.listed_count,
        verified=user.verified,
    )


def set_point(row: PostRow, point: Any) -> None:
    """GeoJSON puts the longitude first."""
    coordinates = getattr(point, "coordinates", None)
    if (
        type(coordinates) is list
        and len(coordinates) == 2
        and all(isinstance(c, int | float | str) for c in coordinates)
    ):
        row.longitude, row.latitude = coordinates


def read_tweet(tweet: Tweet, sink: Sink, collected: Scalar = None, *, marks_retweets: bool = True) -> Scalar:
    """Add a tweet with those embedded in it, and return its id."""
    seen = collected or tweet.created_at
    row = PostRow(id=json_id(tweet.id_str, tweet.id), created_at=tweet.created_at, observed_at=collected)
    if tweet.user:
        profile = user_row(tweet.user, seen)
        row.user_id, row.screen_name = profile.user_id, profile.screen_name
        sink.add(profile)
    if tweet.retweeted_status:
        row.retweet_id = read_tweet(tweet.retweeted_status, sink, seen)
    if row.retweet_id is None:
        _set_content(row, tweet)
        row.is_retweet = False if marks_retweets and not tweet.retweeted_status else None
        if tweet.quoted_status:
            row.quote_id = read_tweet(tweet.quoted_status, sink, seen) or row.quote_id
    sink.add(row)
    return row.id


def _set_content(row: PostRow, tweet: Tweet) -> None:
    fullest = tweet.extended_tweet or tweet
    row.text = fullest.full_text or tweet.text
    row.lang = tweet.lang
    row.retweets, row.favorites = tweet.retweet_count, tweet.favorite_count
    row.replies, row.quotes = tweet.reply_count, tweet.quote_count
    row.quote_id = json_id(tweet.quoted_status_id_str, tweet.quoted_status_id)
    # A tweet that merely opens with a handle has the user fields too, but answers nothing.
    if reply_id := json_id(tweet.in_reply_to_status_id_str, tweet.in_reply_to_status_id):
        row.reply_id, row.reply_screen_name = reply_id, tweet.in_reply_to_screen_name
        row.reply_user_id = json_id(tweet.in_reply_to_user_id_str, tweet.in_reply_to_user_id)
    if tweet.coordinates:
        set_point(row, tweet.coordinates)
    if entities := fullest.entities:
        mentions = listed(entities.user_mentions)
        row.hashtags = [tag.text for tag in listed(entities.hashtags)]
        row.mentions = [mention.screen_name for mention in mentions]
        row.mention_ids = [json_id(mention.id_str, mention.id) for mention in mentions]
        row.urls = [link.expanded_url or link.url for link in listed(entities.urls)]
        row.media = len(listed((fullest.extended_entities or entities).media))


def _is_tweet(record: dict[str, Any]) -> bool:
    user = record.get("user")
    has_author = isinstance(user, dict) and ("screen_name" in user or "id_str" in user)
    flat_author = record.keys() & {"from_user", "screen_name", "user_id", "author_id"} or isinstance(user, str)
    has_text = record.keys() & {"text", "full_text", "extended_tweet", "retweeted_status"}
    return bool(has_text and (has_author or ("id_str" in record and not flat_author)))


class Notice(Record):
    delete: dict[str, Entity | Scalar]


def _read_deletion(notice: Notice, sink: Sink) -> None:
    if isinstance(status := notice.delete.get("status"), Entity):
        sink.add(DeletionRow(id=json_id(status.id_str, status.id)))
    else:
        sink.skip("stream notice")


NAME = "Twitter API v1.1"
FORMATS = (
    Format(NAME, _is_tweet, Tweet, read_tweet, quick_shape=AuthoredTweet),
    Format(NAME, lambda record: isinstance(record.get("delete"), dict), Notice, _read_deletion, quick_shape=Notice),
    Format(
        NAME,
        lambda record: len(record) <= 2 and record.keys() & _NOTICES,
        dict,
        lambda _, sink: sink.skip("stream notice"),
    ),
    Format(
        NAME,
        lambda record: record.keys() >= {"id_str", "screen_name", "followers_count", "profile_image_url_https"},
        User,
        lambda user, sink: sink.add(user_row(user, None)),
    ),
)
