"""Twitter API v2: pages, stream messages, flattened tweets, compliance results, and academictwitteR's files."""

from typing import Any

import msgspec

from groundswell.loaders.formats.twitter_v1 import Point, set_point
from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow, json_id
from groundswell.loaders.sink import Format, Record, Sink, listed


class Metrics(Record):
    retweet_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    like_count: Scalar = None
    followers_count: Scalar = None
    following_count: Scalar = None
    tweet_count: Scalar = None
    listed_count: Scalar = None


class User(Record):
    id: Scalar = None
    username: Scalar = None
    name: Scalar = None
    description: Scalar = None
    location: Scalar = None
    created_at: Scalar = None
    verified: Scalar = None
    public_metrics: Metrics | list[Any] | None = None


class Entity(User):
    tag: Scalar = None
    url: Scalar = None
    expanded_url: Scalar = None
    unwound_url: Scalar = None


Listed = list[Entity] | dict[str, Any] | None


class Entities(Record):
    hashtags: Listed = None
    mentions: Listed = None
    urls: Listed = None


class Note(Record):
    text: str | None = None
    entities: Entities | list[Any] | None = None


class Geo(Record):
    coordinates: Point | list[Any] | None = None


class Attachments(Record):
    media_keys: Any = None


class Collection(Record):
    retrieved_at: Scalar = None


class Tweet(Note):
    id: Scalar = None
    # In `referenced_tweets`, how the enclosing tweet refers to this one.
    type: Scalar = None
    username: Scalar = None  # a page of users has this, and no text
    author_id: Scalar = None
    author: User | None = None
    created_at: Scalar = None
    lang: Scalar = None
    note_tweet: Note | None = None
    public_metrics: Metrics | list[Any] | None = None
    referenced_tweets: "list[Tweet] | dict[str, Any] | None" = None
    in_reply_to_user_id: Scalar = None
    in_reply_to_user: User | None = None
    attachments: Attachments | list[Any] | None = None
    geo: Geo | list[Any] | None = None
    twarc: Collection | None = msgspec.field(default=None, name="__twarc")


class FlatTweet(Tweet, kw_only=True):
    author_id: Scalar
    conversation_id: Scalar


class Includes(Record):
    users: list[msgspec.Raw] | dict[str, Any] | None = None
    tweets: list[msgspec.Raw] | dict[str, Any] | None = None


class Page(Record):
    data: msgspec.Raw
    includes: Includes | None = None
    twarc: Collection | None = msgspec.field(default=None, name="__twarc")


class ExpandedPage(Page, kw_only=True):
    includes: Includes


_TWEET, _USER = msgspec.json.Decoder(Tweet), msgspec.json.Decoder(User)
_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])
_NO_METRICS = Metrics()


def read_user(user: User, sink: Sink, seen: Scalar = None) -> None:
    metrics = user.public_metrics if type(user.public_metrics) is Metrics else _NO_METRICS
    sink.add(
        UserRow(
            user_id=json_id(user.id),
            screen_name=user.username,
            name=user.name,
            description=user.description,
            location=user.location,
            created_at=user.created_at,
            observed_at=seen,
            followers=metrics.followers_count,
            following=metrics.following_count,
            statuses=metrics.tweet_count,
            favorites=metrics.like_count,
            listed=metrics.listed_count,
            verified=user.verified,
        )
    )


def read_tweet(tweet: Tweet, sink: Sink, collected: Scalar = None, whole: set[Scalar] | None = None) -> None:
    """Add a tweet and, if it is flattened, what is embedded in it.

    `whole` holds the ids that its page gives in full.
    """
    collected = collected or (tweet.twarc and tweet.twarc.retrieved_at) or None
    seen = collected or tweet.created_at
    row = PostRow(
        id=json_id(tweet.id), created_at=tweet.created_at, observed_at=collected, user_id=json_id(tweet.author_id)
    )
    if tweet.author:
        row.user_id, row.screen_name = row.user_id or json_id(tweet.author.id), tweet.author.username
        read_user(tweet.author, sink, seen)
    original_is_here = False
    for other in listed(tweet.referenced_tweets):
        if other.text is not None:
            read_tweet(other, sink, seen)
        if other.type == "retweeted":
            row.retweet_id = json_id(other.id)
            original_is_here = other.text is not None or (whole is not None and other.id in whole)
        elif other.type == "quoted":
            row.quote_id = json_id(other.id)
        elif other.type == "replied_to":
            row.reply_id, row.reply_user_id = json_id(other.id), json_id(tweet.in_reply_to_user_id)
    if tweet.in_reply_to_user:
        read_user(tweet.in_reply_to_user, sink, seen)
    if not original_is_here:
        _set_content(row, tweet, sink, seen)
    sink.add(row)


def _set_content(row: PostRow, tweet: Tweet, sink: Sink, seen: Scalar) -> None:
    fullest = tweet.note_tweet if tweet.note_tweet and tweet.note_tweet.text else tweet
    row.text, row.lang = fullest.text, tweet.lang
    if tweet.referenced_tweets:
        row.is_retweet = False
    if type(metrics := tweet.public_metrics) is Metrics:
        row.retweets, row.replies = metrics.retweet_count, metrics.reply_count
        row.quotes, row.favorites = metrics.quote_count, metrics.like_count
    if type(tweet.attachments) is Attachments:
        row.media = len(listed(tweet.attachments.media_keys))
    if type(tweet.geo) is Geo:
        set_point(row, tweet.geo.coordinates)
    if type(entities := fullest.entities) is Entities:
        mentions = listed(entities.mentions)
        row.hashtags = [tag.tag for tag in listed(entities.hashtags)]
        row.mentions = [mention.username for mention in mentions]
        row.mention_ids = [json_id(mention.id) for mention in mentions]
        row.urls = [link.unwound_url or link.expanded_url or link.url for link in listed(entities.urls)]
        for mention in mentions:
            if mention.public_metrics:
                read_user(mention, sink, seen)


def _read_page(page: Page, sink: Sink) -> None:
    collected = page.twarc.retrieved_at if page.twarc else None
    elements = _ELEMENTS.decode(page.data) if memoryview(page.data)[:1] == b"[" else [page.data]
    sink.ledger.records += len(elements) - 1
    tweets = []
    for element in elements:
        if (tweet := sink.decode(_TWEET, element)) is None:
            continue
        if tweet.text is not None:
            tweets.append(tweet)
        elif tweet.username is not None:
            read_user(sink.decode(_USER, element) or User(), sink, collected)
        elif deleted := _deleted_id(msgspec.json.decode(element)):
            sink.add(DeletionRow(id=deleted))
        else:
            sink.skip("counts or notices, which hold no posts")
    seen = collected or max((str(tweet.created_at) for tweet in tweets if tweet.created_at), default=None)
    # Others among the included tweets are pinned tweets and earlier versions of edited ones.
    wanted = {other.id for tweet in tweets for other in listed(tweet.referenced_tweets)}
    whole = _read_includes(page.includes or Includes(), sink, seen, wanted)
    for tweet in tweets:
        read_tweet(tweet, sink, collected, whole)


def _read_includes(
    includes: Includes, sink: Sink, seen: Scalar = None, wanted: set[Scalar] | None = None
) -> set[Scalar]:
    for element in listed(includes.users):
        if user := sink.decode(_USER, element):
            read_user(user, sink, seen)
    tweets = [tweet for element in listed(includes.tweets) if (tweet := sink.decode(_TWEET, element))]
    tweets = [tweet for tweet in tweets if tweet.text is not None and (wanted is None or tweet.id in wanted)]
    for tweet in tweets:
        read_tweet(tweet, sink, seen)
    return {tweet.id for tweet in tweets}


def _deleted_id(message: Any) -> Scalar:
    match message:
        case {"delete": {"tweet": {"id": str(tweet_id)}}}:
            return tweet_id
        case {"action": "delete", "id": str(tweet_id)} if message.get("reason") != "scrub_geo":
            return tweet_id
    return None


def _read_compliance(message: dict[str, Any], sink: Sink) -> None:
    if deleted := _deleted_id(message):
        sink.add(DeletionRow(id=deleted))
    else:
        sink.skip("stream notice")


def _first(value: Any) -> dict[str, Any]:
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else {}


def _is_page(record: dict[str, Any]) -> bool:
    first = _first(record.get("data")).keys()
    return bool(
        first & {"author_id", "edit_history_tweet_ids", "tweet_count", "public_metrics", "delete"}
        or (first and record.keys() & {"includes", "__twarc", "matching_rules"})
        or first in ({"id", "text"}, {"id", "name", "username"})
    )


def _is_flat(record: dict[str, Any]) -> bool:
    nested = any(
        isinstance(record.get(key), dict | list)
        for key in ("public_metrics", "referenced_tweets", "entities", "author", "edit_history_tweet_ids", "__twarc")
    )
    return (
        "text" in record
        and nested
        and bool(record.keys() & {"author_id", "edit_history_tweet_ids", "public_metrics", "referenced_tweets"})
    )


def _is_empty_page(record: dict[str, Any]) -> bool:
    return (
        not record.get("data")
        and bool(record.keys() & {"errors", "meta"})
        and record.keys() <= {"data", "errors", "meta", "__twarc", "includes"}
    )


def _is_includes(record: dict[str, Any]) -> bool:
    return "username" in _first(record.get("users")) and record.keys() <= {
        "users",
        "tweets",
        "places",
        "media",
        "polls",
    }


NAME = "Twitter API v2"
FORMATS = (
    Format(NAME, _is_page, Page, _read_page, quick_shape=ExpandedPage),
    Format(NAME, _is_flat, Tweet, read_tweet, quick_shape=FlatTweet),
    Format(
        NAME, lambda record: "username" in record and isinstance(record.get("public_metrics"), dict), User, read_user
    ),
    Format(NAME, _is_empty_page, dict, lambda _, sink: sink.skip("a response with errors or no results")),
    Format(NAME, lambda record: record.keys() >= {"id", "action", "reason"}, dict, _read_compliance),
    Format(NAME, _is_includes, Includes, _read_includes),
)
