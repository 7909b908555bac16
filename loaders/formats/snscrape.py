"""snscrape's JSON Lines, in its older and newer field names, and twscrape's, which follows them."""

from typing import Any

from groundswell.loaders.rows import PostRow, Scalar, UserRow, json_id
from groundswell.loaders.sink import Format, Record, Sink, listed


class User(Record, rename="camel"):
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
    url: Scalar = None


class Coordinates(Record):
    latitude: Scalar = None
    longitude: Scalar = None


class Tweet(Record, rename="camel"):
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
    retweeted_tweet: "Tweet | None" = None
    quoted_tweet: "Tweet | None" = None
    in_reply_to_tweet_id: Scalar = None
    in_reply_to_user: User | None = None
    mentioned_users: list[User] | None = None
    hashtags: list[str] | None = None
    outlinks: list[str] | None = None
    links: list[Link] | None = None
    media: Any = None
    coordinates: Coordinates | None = None


def _read_user(user: User, sink: Sink, seen: Scalar) -> None:
    sink.add(
        UserRow(
            user_id=json_id(user.id),
            screen_name=user.username,
            name=user.displayname,
            description=user.raw_description or user.description,
            location=user.location,
            created_at=user.created,
            observed_at=seen,
            followers=user.followers_count,
            following=user.friends_count,
            statuses=user.statuses_count,
            favorites=user.favourites_count,
            listed=user.listed_count,
            verified=user.verified,
        )
    )


def _read_tweet(tweet: Tweet, sink: Sink, collected: Scalar = None) -> Scalar:
    if tweet.date is None:  # a deleted or protected tweet leaves only its id
        return json_id(tweet.id)
    seen = collected or tweet.date
    row = PostRow(
        id=json_id(tweet.id), created_at=tweet.date, observed_at=collected, url=tweet.url, screen_name=tweet.username
    )
    if tweet.user:
        row.user_id, row.screen_name = json_id(tweet.user.id), tweet.user.username
        _read_user(tweet.user, sink, seen)
    if tweet.retweeted_tweet:
        row.retweet_id = _read_tweet(tweet.retweeted_tweet, sink, seen)
    else:
        _set_content(row, tweet)
        row.quote_id = _read_tweet(tweet.quoted_tweet, sink, seen) if tweet.quoted_tweet else None
    sink.add(row)
    return row.id


def _set_content(row: PostRow, tweet: Tweet) -> None:
    row.text, row.lang, row.is_retweet = tweet.raw_content or tweet.content, tweet.lang, False
    row.retweets, row.replies, row.quotes, row.favorites = (
        tweet.retweet_count,
        tweet.reply_count,
        tweet.quote_count,
        tweet.like_count,
    )
    row.hashtags = tweet.hashtags
    row.urls = tweet.outlinks or [link.url for link in tweet.links or ()]
    by_kind = tweet.media.values() if isinstance(tweet.media, dict) else [tweet.media]
    row.media = sum(len(listed(media)) for media in by_kind)
    if tweet.mentioned_users:
        row.mentions = [user.username for user in tweet.mentioned_users]
        row.mention_ids = [json_id(user.id) for user in tweet.mentioned_users]
    if tweet.coordinates:
        row.latitude, row.longitude = tweet.coordinates.latitude, tweet.coordinates.longitude
    # The oldest files tell a reply only by its being in another tweet's conversation.
    row.reply_id, row.is_reply = (
        json_id(tweet.in_reply_to_tweet_id),
        tweet.conversation_id not in (None, tweet.id, str(tweet.id)),
    )
    if tweet.in_reply_to_user and row.reply_id:
        row.reply_user_id, row.reply_screen_name = json_id(tweet.in_reply_to_user.id), tweet.in_reply_to_user.username


def _is_tweet(record: dict[str, Any]) -> bool:
    own_names = record.keys() & {"renderedContent", "rawContent", "tcooutlinks", "conversationId"}
    return bool("date" in record and own_names and not isinstance(record.get("user"), str))


FORMATS = (Format("snscrape", _is_tweet, Tweet, _read_tweet),)
