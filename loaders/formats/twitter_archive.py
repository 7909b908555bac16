"""A Twitter account's own archive. `loaders/sources.py` ensures that its private files are never opened."""

from typing import Any

import msgspec

from groundswell.graph.errors import UnknownFormatError
from groundswell.loaders.formats import twitter_v1
from groundswell.loaders.formats.base import Format, Record
from groundswell.loaders.rows import EdgeRow, Scalar, UserRow
from groundswell.loaders.sink import Sink

NAME = "Twitter archive"
_OWNER_KEY = "archive owner"


class Account(Record, rename="camel"):
    """The archive's owner, or an account on either side of a follow. The owner's e-mail address is never decoded."""

    account_id: Scalar = None
    username: Scalar = None
    account_display_name: Scalar = None
    created_at: Scalar = None


class Entry(Record):
    """An element of one of the archive's arrays. It has just one of these fields."""

    account: Account | None = None
    tweet: twitter_v1.Tweet | None = None
    follower: Account | None = None
    following: Account | None = None


def _load_owner(sink: Sink) -> Account:
    """Return the archive's owner from account.js, which is read once for each file."""
    if _OWNER_KEY not in sink.state:
        if sink.account is None:
            raise sink.ledger.error(
                "an archive's author is in account.js, which isn't beside it. Load the whole archive."
            )
        with sink.account.open_text(sink.ledger.options.encoding) as stream:
            _variable, _, array = stream.read().partition("=")
        entries = msgspec.json.decode(array.strip().rstrip(";"), type=list[Entry])
        sink.state[_OWNER_KEY] = next((entry.account for entry in entries if entry.account), Account())
    return sink.state[_OWNER_KEY]


def _read_tweet(tweet: twitter_v1.Tweet, sink: Sink) -> None:
    owner = _load_owner(sink)
    tweet.user = twitter_v1.User(id_str=owner.account_id, screen_name=owner.username)
    if (tweet.full_text or "").startswith("RT @"):
        # An archive has zeros here, not the original's counts.
        tweet.retweet_count = None
        tweet.favorite_count = None
    twitter_v1.read_tweet(tweet, sink, embeds_retweets=False)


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
        sink.add(EdgeRow(source=entry.follower.account_id, target=_load_owner(sink).account_id))
    if entry.following:
        sink.add(EdgeRow(source=_load_owner(sink).account_id, target=entry.following.account_id))


def _refuse_messages(_conversation: dict[str, Any], sink: Sink) -> None:
    raise UnknownFormatError(f"{sink.ledger.file} holds private messages, which are never loaded.")


def _is_entry(record: dict[str, Any]) -> bool:
    if len(record) != 1 or not record.keys() & {"account", "tweet", "follower", "following"}:
        return False
    (content,) = record.values()
    return isinstance(content, dict) and bool(content.keys() & {"accountId", "id_str"})


def _is_bare_tweet(record: dict[str, Any]) -> bool:
    """The archives of 2018 and 2019 don't wrap their tweets. Only archives write counts as strings."""
    return (
        "full_text" in record
        and "user" not in record
        and isinstance(record.get("favorite_count"), str)
        and "entities" in record
    )


def _is_conversation(record: dict[str, Any]) -> bool:
    return "dmConversation" in record


FORMATS = (
    Format(NAME, _is_entry, Entry, _read_entry),
    Format(NAME, _is_bare_tweet, twitter_v1.Tweet, _read_tweet),
    Format(NAME, _is_conversation, dict, _refuse_messages),
)
