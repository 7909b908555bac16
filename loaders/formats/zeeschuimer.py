"""Zeeschuimer's captures of the X web client, whose tweets wrap a v1.1 object called `legacy`."""

from typing import Any

import msgspec

from groundswell.loaders.formats import twitter_v1
from groundswell.loaders.rows import Scalar
from groundswell.loaders.sink import Format, Record, Sink


class Details(Record):
    """Newer clients move parts of a profile out of `legacy` into small objects."""

    screen_name: Scalar = None
    name: Scalar = None
    created_at: Scalar = None
    location: Scalar = None
    description: Scalar = None
    verified: Scalar = None


class User(Record):
    rest_id: Scalar = None
    legacy: twitter_v1.User | None = None
    core: Details | None = None
    location: Details | None = None
    profile_bio: Details | None = None
    verification: Details | None = None


class UserResult(Record):
    result: User | None = None


class Core(Record):
    user_results: UserResult | None = None


class Note(Record):
    text: str | None = None
    entity_set: twitter_v1.Entities | None = None


class NoteResult(Record):
    result: Note | None = None


class NoteTweet(Record):
    note_tweet_results: NoteResult | None = None


class Result(Record):
    result: "Tweet | None" = None


class Legacy(twitter_v1.Tweet):
    user_id_str: Scalar = None
    retweeted_status_result: Result | None = None


class Tweet(Record):
    rest_id: Scalar = None
    # A tweet with limited visibility is one level deeper.
    tweet: "Tweet | None" = None
    legacy: Legacy | None = None
    core: Core | None = None
    user: twitter_v1.User | None = None
    note_tweet: NoteTweet | None = None
    quoted_status_result: Result | None = None
    promoted: Any = None


class Capture(Record):
    data: Tweet
    source_platform: str
    timestamp_collected: Scalar = None


def _author(tweet: Tweet, legacy: Legacy) -> twitter_v1.User:
    user = (tweet.core and tweet.core.user_results and tweet.core.user_results.result) or User()
    author = user.legacy or tweet.user or twitter_v1.User()
    author.id_str = user.rest_id or legacy.user_id_str or author.id_str
    for details in filter(None, (user.core, user.location, user.profile_bio, user.verification)):
        for name, value in msgspec.structs.asdict(details).items():
            if value is not None:
                setattr(author, name, value)
    return author


def _as_v1(tweet: Tweet | None) -> twitter_v1.Tweet | None:
    tweet = tweet and (tweet.tweet or tweet)
    if tweet is None or (legacy := tweet.legacy) is None:
        return None
    legacy.id_str, legacy.user = tweet.rest_id or legacy.id_str, _author(tweet, legacy)
    if note := tweet.note_tweet and tweet.note_tweet.note_tweet_results and tweet.note_tweet.note_tweet_results.result:
        legacy.extended_tweet = twitter_v1.Extended(
            full_text=note.text, entities=note.entity_set, extended_entities=legacy.extended_entities
        )
    legacy.retweeted_status = _as_v1((legacy.retweeted_status_result or Result()).result)
    legacy.quoted_status = _as_v1((tweet.quoted_status_result or Result()).result)
    return legacy


def _read_tweet(tweet: Tweet, sink: Sink, collected: Scalar = None) -> None:
    if tweet.promoted:
        sink.skip("advert")
    elif converted := _as_v1(tweet):
        twitter_v1.read_tweet(converted, sink, collected)
    else:
        sink.skip("the tweet was unavailable when captured")


def _is_capture(record: dict[str, Any]) -> bool:
    return record.get("source_platform") in ("twitter.com", "x.com") and isinstance(record.get("data"), dict)


NAME = "Zeeschuimer"
FORMATS = (
    Format(
        NAME, _is_capture, Capture, lambda capture, sink: _read_tweet(capture.data, sink, capture.timestamp_collected)
    ),
    # 4CAT saves the same tweets without the capture around them.
    Format(
        NAME,
        lambda record: isinstance(record.get("legacy"), dict) and "full_text" in record["legacy"],
        Tweet,
        _read_tweet,
    ),
)
