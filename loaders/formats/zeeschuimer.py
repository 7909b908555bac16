"""Zeeschuimer's captures of the X web client, whose tweets wrap a v1.1 object called `legacy`."""

from typing import Any

import msgspec

from groundswell.loaders.formats import twitter_v1
from groundswell.loaders.formats.base import Format, Record
from groundswell.loaders.rows import Scalar
from groundswell.loaders.sink import Sink

NAME = "Zeeschuimer"


class ProfilePart(Record):
    """One of the small objects into which newer clients move parts of a profile out of `legacy`."""

    screen_name: Scalar = None
    name: Scalar = None
    created_at: Scalar = None
    location: Scalar = None
    description: Scalar = None
    verified: Scalar = None


class User(Record):
    """A user, whose profile is in `legacy`, or spread over the other fields."""

    rest_id: Scalar = None
    legacy: twitter_v1.User | None = None
    core: ProfilePart | None = None
    location: ProfilePart | None = None
    profile_bio: ProfilePart | None = None
    verification: ProfilePart | None = None


class UserResult(Record):
    """The wrapper around a user."""

    result: User | None = None


class Core(Record):
    """The part of a tweet that holds its author."""

    user_results: UserResult | None = None


class Note(Record):
    """The untruncated text of a long tweet, with its entities."""

    text: str | None = None
    entity_set: twitter_v1.Entities | None = None


class NoteResult(Record):
    """The inner wrapper around the text of a long tweet."""

    result: Note | None = None


class NoteTweet(Record):
    """The outer wrapper around the text of a long tweet."""

    note_tweet_results: NoteResult | None = None


class TweetResult(Record):
    """The wrapper around a retweeted or quoted tweet."""

    result: Tweet | None = None


class Legacy(twitter_v1.Tweet):
    """The v1.1 object inside a tweet."""

    user_id_str: Scalar = None
    retweeted_status_result: TweetResult | None = None


class Tweet(Record):
    """A tweet as the web client receives it."""

    rest_id: Scalar = None
    # A tweet with limited visibility is one level deeper.
    tweet: Tweet | None = None
    legacy: Legacy | None = None
    core: Core | None = None
    user: twitter_v1.User | None = None
    note_tweet: NoteTweet | None = None
    quoted_status_result: TweetResult | None = None
    promoted: Any = None


class Capture(Record):
    """A line of Zeeschuimer's export: one tweet, and where and when it was captured."""

    data: Tweet
    source_platform: str
    timestamp_collected: Scalar = None


def _build_author(tweet: Tweet, legacy: Legacy) -> twitter_v1.User:
    """Gather the parts of the author's profile into one v1.1 user."""
    user_results = tweet.core.user_results if tweet.core else None
    user = user_results.result if user_results and user_results.result else User()
    author = user.legacy or tweet.user or twitter_v1.User()
    author.id_str = user.rest_id or legacy.user_id_str or author.id_str
    for part in (user.core, user.location, user.profile_bio, user.verification):
        if part is None:
            continue
        for name, value in msgspec.structs.asdict(part).items():
            if value is not None:
                setattr(author, name, value)
    return author


def _get_note(tweet: Tweet) -> Note | None:
    if tweet.note_tweet and tweet.note_tweet.note_tweet_results:
        return tweet.note_tweet.note_tweet_results.result
    return None


def _convert_to_v1(tweet: Tweet | None) -> twitter_v1.Tweet | None:
    """Complete a tweet's `legacy` object in place and return it. An unavailable tweet has none."""
    if tweet is None:
        return None
    tweet = tweet.tweet or tweet
    legacy = tweet.legacy
    if legacy is None:
        return None
    legacy.user = _build_author(tweet, legacy)
    legacy.id_str = tweet.rest_id or legacy.id_str
    if note := _get_note(tweet):
        legacy.extended_tweet = twitter_v1.Content(
            full_text=note.text, entities=note.entity_set, extended_entities=legacy.extended_entities
        )
    legacy.retweeted_status = _convert_to_v1((legacy.retweeted_status_result or TweetResult()).result)
    legacy.quoted_status = _convert_to_v1((tweet.quoted_status_result or TweetResult()).result)
    return legacy


def _read_tweet(tweet: Tweet, sink: Sink, collected_at: Scalar = None) -> None:
    if tweet.promoted:
        sink.skip("advert")
    elif converted := _convert_to_v1(tweet):
        twitter_v1.read_tweet(converted, sink, collected_at)
    else:
        sink.skip("the tweet was unavailable when captured")


def _read_capture(capture: Capture, sink: Sink) -> None:
    _read_tweet(capture.data, sink, capture.timestamp_collected)


def _is_capture(record: dict[str, Any]) -> bool:
    return record.get("source_platform") in ("twitter.com", "x.com") and isinstance(record.get("data"), dict)


def _is_bare_tweet(record: dict[str, Any]) -> bool:
    """4CAT saves the same tweets without the capture around them."""
    return isinstance(record.get("legacy"), dict) and "full_text" in record["legacy"]


FORMATS = (
    Format(NAME, _is_capture, Capture, _read_capture),
    Format(NAME, _is_bare_tweet, Tweet, _read_tweet),
)
