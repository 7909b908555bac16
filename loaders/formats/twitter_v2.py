"""Twitter API v2: pages, stream messages, flattened tweets, compliance results, and academictwitteR's files."""

from typing import Any

import msgspec

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.formats.twitter_v1 import STREAM_NOTICE, Point, set_coordinates
from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow, normalise_id
from groundswell.loaders.sink import Sink

NAME = "Twitter API v2"


class Metrics(Record):
    """The `public_metrics` of a tweet or of a user."""

    retweet_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    like_count: Scalar = None
    followers_count: Scalar = None
    following_count: Scalar = None
    tweet_count: Scalar = None
    listed_count: Scalar = None


class User(Record):
    """A user object."""

    id: Scalar = None
    username: Scalar = None
    name: Scalar = None
    description: Scalar = None
    location: Scalar = None
    created_at: Scalar = None
    verified: Scalar = None
    public_metrics: Metrics | list[Any] | None = None


class Entity(User):
    """A hashtag, mention or link. In a flattened tweet, a mention carries the user's whole profile."""

    tag: Scalar = None
    url: Scalar = None
    expanded_url: Scalar = None
    unwound_url: Scalar = None


# R writes an empty list as `{}` and an empty object as `[]`, so the shapes here accept both.
EntityList = list[Entity] | dict[str, Any] | None


class Entities(Record):
    """What Twitter found in the text of a tweet."""

    hashtags: EntityList = None
    mentions: EntityList = None
    urls: EntityList = None


class Content(Record):
    """A text with its entities. A long tweet has its untruncated text under `note_tweet`."""

    text: str | None = None
    entities: Entities | list[Any] | None = None


class Geo(Record):
    """Where a tweet was sent from."""

    coordinates: Point | list[Any] | None = None


class Attachments(Record):
    """A tweet's pictures and videos."""

    media_keys: Any = None


class TwarcMetadata(Record):
    """What twarc adds to each response that it saves."""

    retrieved_at: Scalar = None


class Tweet(Content):
    """A tweet, or a reference to one. Flattening embeds the author and the referenced tweets in it."""

    id: Scalar = None
    # In `referenced_tweets`, how the enclosing tweet refers to this one.
    type: Scalar = None
    username: Scalar = None  # a page of users has this, and no text
    author_id: Scalar = None
    author: User | None = None
    created_at: Scalar = None
    lang: Scalar = None
    note_tweet: Content | None = None
    public_metrics: Metrics | list[Any] | None = None
    referenced_tweets: list[Tweet] | dict[str, Any] | None = None
    in_reply_to_user_id: Scalar = None
    in_reply_to_user: User | None = None
    attachments: Attachments | list[Any] | None = None
    geo: Geo | list[Any] | None = None
    twarc: TwarcMetadata | None = msgspec.field(default=None, name="__twarc")


class FlatTweet(Tweet, kw_only=True):
    """A tweet outside a page, with the fields that tell it from the records of other formats."""

    author_id: Scalar
    conversation_id: Scalar


class Includes(Record):
    """The users and tweets that a page's tweets refer to. Each is decoded separately."""

    users: list[msgspec.Raw] | dict[str, Any] | None = None
    tweets: list[msgspec.Raw] | dict[str, Any] | None = None


class Page(Record):
    """A response or a stream message. `data` holds one or several tweets, users, counts or notices."""

    data: msgspec.Raw
    includes: Includes | None = None
    twarc: TwarcMetadata | None = msgspec.field(default=None, name="__twarc")


class ExpandedPage(Page, kw_only=True):
    """A page with `includes`, which tells it from the records of other formats."""

    includes: Includes


_TWEET_DECODER = msgspec.json.Decoder(Tweet)
_USER_DECODER = msgspec.json.Decoder(User)
_ARRAY_DECODER = msgspec.json.Decoder(list[msgspec.Raw])
_NO_METRICS = Metrics()


def _read_user(user: User, sink: Sink, seen_at: Scalar = None) -> None:
    metrics = user.public_metrics if type(user.public_metrics) is Metrics else _NO_METRICS
    sink.add(
        UserRow(
            user_id=normalise_id(user.id),
            screen_name=user.username,
            name=user.name,
            description=user.description,
            location=user.location,
            created_at=user.created_at,
            observed_at=seen_at,
            followers=metrics.followers_count,
            following=metrics.following_count,
            statuses=metrics.tweet_count,
            favorites=metrics.like_count,
            listed=metrics.listed_count,
            verified=user.verified,
        )
    )


def _read_tweet(tweet: Tweet, sink: Sink, collected_at: Scalar = None, included_ids: set[Scalar] | None = None) -> None:
    """Add a tweet and, if it is flattened, what is embedded in it.

    `included_ids` are the referenced tweets that its page gives in full.
    """
    if not collected_at and tweet.twarc:
        collected_at = tweet.twarc.retrieved_at
    seen_at = collected_at or tweet.created_at
    row = PostRow(
        id=normalise_id(tweet.id),
        created_at=tweet.created_at,
        observed_at=collected_at or None,
        user_id=normalise_id(tweet.author_id),
    )
    if tweet.author:
        row.user_id = row.user_id or normalise_id(tweet.author.id)
        row.screen_name = tweet.author.username
        _read_user(tweet.author, sink, seen_at)
    has_original = False
    for referenced in as_list(tweet.referenced_tweets):
        is_embedded = referenced.text is not None
        if is_embedded:
            _read_tweet(referenced, sink, seen_at)
        if referenced.type == "retweeted":
            row.retweet_id = normalise_id(referenced.id)
            has_original = is_embedded or (included_ids is not None and referenced.id in included_ids)
        elif referenced.type == "quoted":
            row.quote_id = normalise_id(referenced.id)
        elif referenced.type == "replied_to":
            row.reply_id = normalise_id(referenced.id)
            row.reply_user_id = normalise_id(tweet.in_reply_to_user_id)
    if tweet.in_reply_to_user:
        _read_user(tweet.in_reply_to_user, sink, seen_at)
    # A retweet's text is a truncated copy, which is only of use if the original is missing.
    if not has_original:
        _set_content(row, tweet, sink, seen_at)
    sink.add(row)


def _set_content(row: PostRow, tweet: Tweet, sink: Sink, seen_at: Scalar) -> None:
    """Fill in a post's text, counts and entities, and add the profiles that its mentions carry."""
    content = tweet.note_tweet if tweet.note_tweet and tweet.note_tweet.text else tweet
    row.text = content.text
    row.lang = tweet.lang
    if tweet.referenced_tweets:
        # The references say whether this is a retweet, so `RT @name` in the text must not.
        row.is_retweet = False
    metrics = tweet.public_metrics
    if type(metrics) is Metrics:
        row.retweets = metrics.retweet_count
        row.replies = metrics.reply_count
        row.quotes = metrics.quote_count
        row.favorites = metrics.like_count
    if type(tweet.attachments) is Attachments:
        row.media = len(as_list(tweet.attachments.media_keys))
    if type(tweet.geo) is Geo:
        set_coordinates(row, tweet.geo.coordinates)
    entities = content.entities
    if type(entities) is Entities:
        mentions = as_list(entities.mentions)
        row.hashtags = [tag.tag for tag in as_list(entities.hashtags)]
        row.mentions = [mention.username for mention in mentions]
        row.mention_ids = [normalise_id(mention.id) for mention in mentions]
        row.urls = [link.unwound_url or link.expanded_url or link.url for link in as_list(entities.urls)]
        for mention in mentions:
            if mention.public_metrics:
                _read_user(mention, sink, seen_at)


def _read_page(page: Page, sink: Sink) -> None:
    collected_at = page.twarc.retrieved_at if page.twarc else None
    tweets = _read_page_data(page.data, sink, collected_at)
    seen_at = collected_at or max((str(tweet.created_at) for tweet in tweets if tweet.created_at), default=None)
    # Others among the included tweets are pinned tweets and earlier versions of edited ones.
    referenced_ids = {referenced.id for tweet in tweets for referenced in as_list(tweet.referenced_tweets)}
    included_ids = _read_includes(page.includes or Includes(), sink, seen_at, referenced_ids)
    for tweet in tweets:
        _read_tweet(tweet, sink, collected_at, included_ids)


def _read_page_data(data: msgspec.Raw, sink: Sink, collected_at: Scalar) -> list[Tweet]:
    """Add the users and deletions in a page's `data`. Return its tweets, which can't be read before its `includes`."""
    is_array = memoryview(data)[:1] == b"["
    elements = _ARRAY_DECODER.decode(data) if is_array else [data]
    # The page itself has already been counted as one record.
    sink.ledger.records += len(elements) - 1
    tweets = []
    for element in elements:
        tweet = sink.decode_or_reject(_TWEET_DECODER, element)
        if tweet is None:
            continue
        if tweet.text is not None:
            tweets.append(tweet)
        elif tweet.username is not None:
            user = sink.decode_or_reject(_USER_DECODER, element)
            _read_user(user or User(), sink, collected_at)
        elif deleted_id := _find_deleted_id(msgspec.json.decode(element)):
            sink.add(DeletionRow(id=deleted_id))
        else:
            sink.skip("counts or notices, which hold no posts")
    return tweets


def _read_includes(
    includes: Includes, sink: Sink, seen_at: Scalar = None, wanted_ids: set[Scalar] | None = None
) -> set[Scalar]:
    """Add the included users and tweets, or only the tweets in `wanted_ids`. Return the ids of the tweets added."""
    for element in as_list(includes.users):
        if user := sink.decode_or_reject(_USER_DECODER, element):
            _read_user(user, sink, seen_at)
    decoded = [sink.decode_or_reject(_TWEET_DECODER, element) for element in as_list(includes.tweets)]
    added_ids = set()
    for tweet in decoded:
        if tweet is None or tweet.text is None:
            continue
        if wanted_ids is None or tweet.id in wanted_ids:
            _read_tweet(tweet, sink, seen_at)
            added_ids.add(tweet.id)
    return added_ids


def _find_deleted_id(message: Any) -> Scalar:
    """Return the id of the tweet that a compliance stream's message or a compliance job's result deletes, if any."""
    match message:
        case {"delete": {"tweet": {"id": str(tweet_id)}}}:
            return tweet_id
        case {"action": "delete", "id": str(tweet_id)} if message.get("reason") != "scrub_geo":
            return tweet_id
    return None


def _read_compliance_result(result: dict[str, Any], sink: Sink) -> None:
    if deleted_id := _find_deleted_id(result):
        sink.add(DeletionRow(id=deleted_id))
    else:
        sink.skip(STREAM_NOTICE)


def _skip_empty_page(_page: dict[str, Any], sink: Sink) -> None:
    sink.skip("a response with errors or no results")


def _get_first_object(value: Any) -> dict[str, Any]:
    """Return the value if it is an object, or else the object at the start of a list, or else an empty one."""
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else {}


def _is_page(record: dict[str, Any]) -> bool:
    data_keys = _get_first_object(record.get("data")).keys()
    has_v2_fields = data_keys & {"author_id", "edit_history_tweet_ids", "tweet_count", "public_metrics", "delete"}
    has_v2_envelope = data_keys and record.keys() & {"includes", "__twarc", "matching_rules"}
    has_only_default_fields = data_keys in ({"id", "text"}, {"id", "name", "username"})
    return bool(has_v2_fields or has_v2_envelope or has_only_default_fields)


def _is_flat_tweet(record: dict[str, Any]) -> bool:
    has_v2_fields = record.keys() & {"author_id", "edit_history_tweet_ids", "public_metrics", "referenced_tweets"}
    # A record without nested values is read as a row of a table.
    has_nested_values = any(
        isinstance(record.get(key), dict | list)
        for key in ("public_metrics", "referenced_tweets", "entities", "author", "edit_history_tweet_ids", "__twarc")
    )
    return bool("text" in record and has_v2_fields and has_nested_values)


def _is_user(record: dict[str, Any]) -> bool:
    return "username" in record and isinstance(record.get("public_metrics"), dict)


def _is_empty_page(record: dict[str, Any]) -> bool:
    return (
        not record.get("data")
        and bool(record.keys() & {"errors", "meta"})
        and record.keys() <= {"data", "errors", "meta", "__twarc", "includes"}
    )


def _is_compliance_result(record: dict[str, Any]) -> bool:
    return record.keys() >= {"id", "action", "reason"}


def _is_includes(record: dict[str, Any]) -> bool:
    """academictwitteR saves each page's `includes` as a file of its own."""
    has_users = "username" in _get_first_object(record.get("users"))
    return has_users and record.keys() <= {"users", "tweets", "places", "media", "polls"}


FORMATS = (
    Format(NAME, _is_page, Page, _read_page, fast_shape=ExpandedPage),
    Format(NAME, _is_flat_tweet, Tweet, _read_tweet, fast_shape=FlatTweet),
    Format(NAME, _is_user, User, _read_user),
    Format(NAME, _is_empty_page, dict, _skip_empty_page),
    Format(NAME, _is_compliance_result, dict, _read_compliance_result),
    Format(NAME, _is_includes, Includes, _read_includes),
)
