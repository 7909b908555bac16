"""Twitter API v1.1: tweets from search, timelines and streams, stream notices, and user objects."""

from typing import Any

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow, normalise_id
from groundswell.loaders.sink import Sink

NAME = "Twitter API v1.1"
STREAM_NOTICE = "stream notice"
# The top-level keys of the messages that a stream sends besides tweets and deletions.
_NOTICE_KEYS = {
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
    """A user object, on its own or as the author of a tweet."""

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
    """A hashtag, mention, link or attachment. Each kind has only some of these fields."""

    id: Scalar = None
    id_str: Scalar = None
    screen_name: Scalar = None
    text: Scalar = None
    url: Scalar = None
    expanded_url: Scalar = None


# R writes an empty list as `{}`.
EntityList = list[Entity] | dict[str, Any] | None


class Entities(Record):
    """What Twitter found in the text of a tweet."""

    hashtags: EntityList = None
    user_mentions: EntityList = None
    urls: EntityList = None
    media: EntityList = None


class Point(Record):
    """A GeoJSON point."""

    coordinates: Any = None


class Content(Record):
    """The untruncated text of a tweet, with its entities. Streams put these under `extended_tweet`."""

    full_text: str | None = None
    entities: Entities | None = None
    extended_entities: Entities | None = None


class Tweet(Content):
    """A tweet, in which the tweets that it retweets or quotes are embedded."""

    id: Scalar = None
    id_str: Scalar = None
    text: str | None = None
    created_at: Scalar = None
    lang: Scalar = None
    user: User | None = None
    extended_tweet: Content | None = None
    retweeted_status: Tweet | None = None
    quoted_status: Tweet | None = None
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
    """A tweet with the fields that tell it from the records of other formats."""

    user: User
    entities: Entities


class DeletionNotice(Record):
    """A stream's notice that something was deleted. For a tweet, `delete` has the key `status`."""

    delete: dict[str, Entity | Scalar]


def _build_user_row(user: User, observed_at: Scalar) -> UserRow:
    return UserRow(
        user_id=normalise_id(user.id_str, user.id),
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


def set_coordinates(row: PostRow, point: Any) -> None:
    """Copy a GeoJSON point to a post. Anything but a `Point` with a longitude and a latitude is ignored."""
    coordinates = getattr(point, "coordinates", None)
    if type(coordinates) is not list or len(coordinates) != 2:
        return
    if all(isinstance(degrees, int | float | str) for degrees in coordinates):
        row.longitude, row.latitude = coordinates


def read_tweet(tweet: Tweet, sink: Sink, collected_at: Scalar = None, *, embeds_retweets: bool = True) -> Scalar:
    """Add a tweet, its author, and the tweets that are embedded in it.

    Args:
        tweet: The decoded tweet.
        sink: Where the rows go.
        collected_at: When the tweet was fetched, if that is known.
        embeds_retweets: Whether every retweet in this source has `retweeted_status`. If not, a text that starts with
            `RT @name` makes a retweet.

    Returns:
        The tweet's id.
    """
    seen_at = collected_at or tweet.created_at
    row = PostRow(id=normalise_id(tweet.id_str, tweet.id), created_at=tweet.created_at, observed_at=collected_at)
    if tweet.user:
        author = _build_user_row(tweet.user, seen_at)
        row.user_id = author.user_id
        row.screen_name = author.screen_name
        sink.add(author)
    if tweet.retweeted_status:
        row.retweet_id = read_tweet(tweet.retweeted_status, sink, seen_at)
    if row.retweet_id is None:
        _set_content(row, tweet)
        if embeds_retweets and not tweet.retweeted_status:
            row.is_retweet = False
        if tweet.quoted_status:
            row.quote_id = read_tweet(tweet.quoted_status, sink, seen_at) or row.quote_id
    sink.add(row)
    return row.id


def _set_content(row: PostRow, tweet: Tweet) -> None:
    content = tweet.extended_tweet or tweet
    row.text = content.full_text or tweet.text
    row.lang = tweet.lang
    row.retweets = tweet.retweet_count
    row.favorites = tweet.favorite_count
    row.replies = tweet.reply_count
    row.quotes = tweet.quote_count
    row.quote_id = normalise_id(tweet.quoted_status_id_str, tweet.quoted_status_id)
    # A tweet that merely opens with a handle has the user fields too, but answers nothing.
    if reply_id := normalise_id(tweet.in_reply_to_status_id_str, tweet.in_reply_to_status_id):
        row.reply_id = reply_id
        row.reply_screen_name = tweet.in_reply_to_screen_name
        row.reply_user_id = normalise_id(tweet.in_reply_to_user_id_str, tweet.in_reply_to_user_id)
    if tweet.coordinates:
        set_coordinates(row, tweet.coordinates)
    if entities := content.entities:
        mentions = as_list(entities.user_mentions)
        row.hashtags = [tag.text for tag in as_list(entities.hashtags)]
        row.mentions = [mention.screen_name for mention in mentions]
        row.mention_ids = [normalise_id(mention.id_str, mention.id) for mention in mentions]
        row.urls = [link.expanded_url or link.url for link in as_list(entities.urls)]
        row.media = len(as_list((content.extended_entities or entities).media))


def _read_user(user: User, sink: Sink) -> None:
    sink.add(_build_user_row(user, observed_at=None))


def _read_deletion(notice: DeletionNotice, sink: Sink) -> None:
    status = notice.delete.get("status")
    if isinstance(status, Entity):
        sink.add(DeletionRow(id=normalise_id(status.id_str, status.id)))
    else:
        sink.skip(STREAM_NOTICE)


def _skip_notice(_notice: dict[str, Any], sink: Sink) -> None:
    sink.skip(STREAM_NOTICE)


def _is_tweet(record: dict[str, Any]) -> bool:
    user = record.get("user")
    has_user_object = isinstance(user, dict) and ("screen_name" in user or "id_str" in user)
    # A record that names its author at the top level has been flattened, and is read as a row of a table.
    is_flattened = record.keys() & {"from_user", "screen_name", "user_id", "author_id"} or isinstance(user, str)
    has_text = record.keys() & {"text", "full_text", "extended_tweet", "retweeted_status"}
    return bool(has_text and (has_user_object or ("id_str" in record and not is_flattened)))


def _is_deletion(record: dict[str, Any]) -> bool:
    return isinstance(record.get("delete"), dict)


def _is_notice(record: dict[str, Any]) -> bool:
    return len(record) <= 2 and bool(record.keys() & _NOTICE_KEYS)


def _is_user(record: dict[str, Any]) -> bool:
    return record.keys() >= {"id_str", "screen_name", "followers_count", "profile_image_url_https"}


FORMATS = (
    Format(NAME, _is_tweet, Tweet, read_tweet, fast_shape=AuthoredTweet),
    Format(NAME, _is_deletion, DeletionNotice, _read_deletion, fast_shape=DeletionNotice),
    Format(NAME, _is_notice, dict, _skip_notice),
    Format(NAME, _is_user, User, _read_user),
)
