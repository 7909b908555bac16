"""snscrape's JSON Lines, in its older and newer field names, and twscrape's, which follows them."""

from typing import Any

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.rows import PostRow, Scalar, UserRow, normalise_id
from groundswell.loaders.sink import Sink


class User(Record, rename="camel"):
    """A tweet's author, or a user whom it mentions or answers."""

    id: Scalar = None
    username: Scalar = None
    displayname: Scalar = None
    description: Scalar = None
    raw_description: Scalar = None
    location: Scalar = None
    created: Scalar = None
    followers_count: Scalar = None
    friends_count: Scalar = None
    statuses_count: Scalar = None
    favourites_count: Scalar = None
    listed_count: Scalar = None
    verified: Scalar = None


class Link(Record):
    """A link in a tweet. `url` is the expanded address."""

    url: Scalar = None


class Coordinates(Record):
    """Where a tweet was sent from."""

    latitude: Scalar = None
    longitude: Scalar = None


class Tweet(Record, rename="camel"):
    """A tweet. Older files have `content` and `outlinks` where newer ones have `rawContent` and `links`."""

    id: Scalar = None
    date: Scalar = None
    content: str | None = None
    raw_content: str | None = None
    lang: Scalar = None
    url: Scalar = None
    user: User | None = None
    username: Scalar = None
    retweet_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    like_count: Scalar = None
    conversation_id: Scalar = None
    retweeted_tweet: Tweet | None = None
    quoted_tweet: Tweet | None = None
    in_reply_to_tweet_id: Scalar = None
    in_reply_to_user: User | None = None
    mentioned_users: list[User] | None = None
    hashtags: list[str] | None = None
    outlinks: list[str] | None = None
    links: list[Link] | None = None
    media: Any = None
    coordinates: Coordinates | None = None


def _read_user(user: User, sink: Sink, seen_at: Scalar) -> None:
    sink.add(
        UserRow(
            user_id=normalise_id(user.id),
            screen_name=user.username,
            name=user.displayname,
            description=user.raw_description or user.description,
            location=user.location,
            created_at=user.created,
            observed_at=seen_at,
            followers=user.followers_count,
            following=user.friends_count,
            statuses=user.statuses_count,
            favorites=user.favourites_count,
            listed=user.listed_count,
            verified=user.verified,
        )
    )


def _read_tweet(tweet: Tweet, sink: Sink, collected_at: Scalar = None) -> Scalar:
    """Add a tweet, its author, and the tweets that are embedded in it. Return its id."""
    if tweet.date is None:
        # A deleted or protected tweet leaves only its id.
        return normalise_id(tweet.id)
    seen_at = collected_at or tweet.date
    row = PostRow(
        id=normalise_id(tweet.id),
        created_at=tweet.date,
        observed_at=collected_at,
        url=tweet.url,
        screen_name=tweet.username,
    )
    if tweet.user:
        row.user_id = normalise_id(tweet.user.id)
        row.screen_name = tweet.user.username
        _read_user(tweet.user, sink, seen_at)
    if tweet.retweeted_tweet:
        row.retweet_id = _read_tweet(tweet.retweeted_tweet, sink, seen_at)
    else:
        _set_content(row, tweet)
        _set_reply(row, tweet)
        if tweet.quoted_tweet:
            row.quote_id = _read_tweet(tweet.quoted_tweet, sink, seen_at)
    sink.add(row)
    return row.id


def _set_content(row: PostRow, tweet: Tweet) -> None:
    row.text = tweet.raw_content or tweet.content
    row.lang = tweet.lang
    row.is_retweet = False
    row.retweets = tweet.retweet_count
    row.replies = tweet.reply_count
    row.quotes = tweet.quote_count
    row.favorites = tweet.like_count
    row.hashtags = tweet.hashtags
    row.urls = tweet.outlinks or [link.url for link in tweet.links or ()]
    row.media = _count_media(tweet.media)
    if tweet.mentioned_users:
        row.mentions = [user.username for user in tweet.mentioned_users]
        row.mention_ids = [normalise_id(user.id) for user in tweet.mentioned_users]
    if tweet.coordinates:
        row.latitude = tweet.coordinates.latitude
        row.longitude = tweet.coordinates.longitude


def _set_reply(row: PostRow, tweet: Tweet) -> None:
    row.reply_id = normalise_id(tweet.in_reply_to_tweet_id)
    # The oldest files tell a reply only by its being in another tweet's conversation.
    row.is_reply = tweet.conversation_id not in (None, tweet.id, str(tweet.id))
    if tweet.in_reply_to_user and row.reply_id:
        row.reply_user_id = normalise_id(tweet.in_reply_to_user.id)
        row.reply_screen_name = tweet.in_reply_to_user.username


def _count_media(media: Any) -> int:
    """snscrape writes one list, and twscrape an object with a list for each kind of media."""
    if isinstance(media, dict):
        return sum(len(as_list(of_one_kind)) for of_one_kind in media.values())
    return len(as_list(media))


def _is_tweet(record: dict[str, Any]) -> bool:
    has_snscrape_fields = record.keys() & {"renderedContent", "rawContent", "tcooutlinks", "conversationId"}
    is_flattened = isinstance(record.get("user"), str)
    return bool("date" in record and has_snscrape_fields and not is_flattened)


FORMATS = (Format("snscrape", _is_tweet, Tweet, _read_tweet),)
