"""A Twitter account's own archive. `sources` sees to it that its private files are never opened."""

from typing import Any

import msgspec

from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders.formats import twitter_v1
from groundswell.loaders.rows import EdgeRow, Scalar, UserRow
from groundswell.loaders.sink import Format, Record, Sink


class Account(Record, rename="camel"):
    """The e-mail address beside these fields is never decoded."""

    account_id: Scalar = None
    username: Scalar = None
    account_display_name: Scalar = None
    created_at: Scalar = None


class Entry(Record):
    account: Account | None = None
    tweet: twitter_v1.Tweet | None = None
    follower: Account | None = None
    following: Account | None = None


def _owner(sink: Sink) -> Account:
    if "owner" not in sink.memory:
        if sink.source.account is None:
            raise sink.ledger.error(
                "an archive's author is in account.js, which isn't beside it. Load the whole archive."
            )
        with sink.source.account.open_text(sink.ledger.options.encoding) as stream:
            entries = msgspec.json.decode(stream.read().partition("=")[2].strip().rstrip(";"), type=list[Entry])
        sink.memory["owner"] = next((entry.account for entry in entries if entry.account), Account())
    return sink.memory["owner"]


def _read_tweet(tweet: twitter_v1.Tweet, sink: Sink) -> None:
    owner = _owner(sink)
    tweet.user = twitter_v1.User(id_str=owner.account_id, screen_name=owner.username)
    if (tweet.full_text or "").startswith("RT @"):
        tweet.retweet_count = tweet.favorite_count = None  # an archive has zeros here, not the original's counts
    twitter_v1.read_tweet(tweet, sink, marks_retweets=False)


def _read_entry(entry: Entry, sink: Sink) -> None:
    if entry.tweet:
        _read_tweet(entry.tweet, sink)
    if account := entry.account:
        sink.add(
            UserRow(
                user_id=account.account_id,
                screen_name=account.username,
                name=account.account_display_name,
                created_at=account.created_at,
            )
        )
    if entry.follower:
        sink.add(EdgeRow(source=entry.follower.account_id, target=_owner(sink).account_id))
    if entry.following:
        sink.add(EdgeRow(source=_owner(sink).account_id, target=entry.following.account_id))


def _is_entry(record: dict[str, Any]) -> bool:
    inner = next(iter(record.values()), None)
    public = len(record) == 1 and record.keys() & {"account", "tweet", "follower", "following"}
    return bool(public and isinstance(inner, dict) and inner.keys() & {"accountId", "id_str"})


def _is_bare_tweet(record: dict[str, Any]) -> bool:
    """The archives of 2018 and 2019 don't wrap their tweets. Only archives write counts as strings."""
    return (
        "full_text" in record
        and "user" not in record
        and isinstance(record.get("favorite_count"), str)
        and "entities" in record
    )


def _refuse(_: Any, sink: Sink) -> None:
    raise UnknownFormatError(f"{sink.source.name} holds private messages, which are never loaded.")


NAME = "Twitter archive"
FORMATS = (
    Format(NAME, _is_entry, Entry, _read_entry),
    Format(NAME, _is_bare_tweet, twitter_v1.Tweet, _read_tweet),
    Format(NAME, lambda record: "dmConversation" in record, dict, _refuse),
)
