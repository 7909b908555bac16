"""Mastodon: statuses from the API and an account's outbox. Only public and unlisted posts are read."""

import html
import re
from typing import Any, NamedTuple

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow
from groundswell.loaders.sink import Sink
from groundswell.loaders.values.text import html_to_text

NAME = "Mastodon"
PRIVATE_POST = "a direct or followers-only post"
_PUBLIC_AUDIENCES = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_ACCOUNT_URL = re.compile(r"https?://(?P<host>[^/]+)/(?:users/|@)(?P<name>[^/@?#]+)")
_ANCHOR = re.compile(r"<a\s[^<>]*>")
_MENTION_OR_HASHTAG = re.compile(r'class="[^"]*(mention|hashtag)|rel="tag')
_HREF = re.compile(r'href="([^"]+)"')
# Keys of `Sink.state`. The first is paired with a status's local id.
_URI_KEY = "mastodon uri"
_HELD_REPLIES_KEY = "mastodon replies"


class Account(Record):
    """An account in the API. Its `id` is local: it holds only on the instance that was asked."""

    id: Scalar = None
    url: str | None = None
    display_name: Scalar = None
    note: str | None = None
    created_at: Scalar = None
    followers_count: Scalar = None
    following_count: Scalar = None
    statuses_count: Scalar = None


class Tag(Record):
    """A hashtag in the API, or a hashtag or mention in an outbox."""

    type: Scalar = None
    name: Scalar = None
    href: str | None = None


class Status(Record):
    """A post or a boost in the API. Its `uri` is global, and its `id` and `in_reply_to_` fields are local."""

    uri: str
    id: Scalar = None
    created_at: Scalar = None
    edited_at: Scalar = None
    visibility: Scalar = None
    language: Scalar = None
    content: str | None = None
    spoiler_text: str | None = None
    account: Account | None = None
    reblog: Status | None = None
    in_reply_to_id: Scalar = None
    in_reply_to_account_id: Scalar = None
    mentions: list[Account] | None = None
    tags: list[Tag] | None = None
    media_attachments: Any = None
    reblogs_count: Scalar = None
    replies_count: Scalar = None
    quotes_count: Scalar = None
    favourites_count: Scalar = None


class Collection(Record, rename="camel"):
    """A post's likes or boosts in an outbox, of which only the number is read."""

    total_items: Scalar = None


class ActivityPubObject(Record, rename="camel"):
    """What the activities and posts of an outbox have in common. `to` and `cc` are their audience."""

    id: str | None = None
    type: Scalar = None
    published: Scalar = None
    to: list[str] | str | None = None
    cc: list[str] | str | None = None


class Note(ActivityPubObject):
    """A post in an outbox. `summary` is its content warning, and the key of `content_map` its language."""

    updated: Scalar = None
    content: str | None = None
    summary: str | None = None
    content_map: dict[str, Any] | None = None
    in_reply_to: str | None = None
    quote: Any = None
    tag: list[Tag] | None = None
    attachment: Any = None
    likes: Collection | str | None = None
    shares: Collection | str | None = None


class Activity(ActivityPubObject):
    """An item of an outbox: `actor` creates, boosts (`Announce`) or deletes `object`."""

    actor: str | None = None
    object: Note | str | None = None


class _Identity(NamedTuple):
    """An account's id and handle, in forms that are the same on every instance."""

    user_id: str | None
    handle: str | None


def _parse_account_url(url: str | None) -> _Identity:
    """Return the account in a profile's or post's address. Both fields are None if it isn't in Mastodon's form."""
    match = _ACCOUNT_URL.match(url or "")
    if not match:
        return _Identity(None, None)
    host = match["host"].lower()
    name = match["name"]
    return _Identity(f"https://{host}/@{name.lower()}", f"{name}@{host}")


def _identify_account(profile_url: str | None) -> _Identity:
    """Return the account at a profile's address. Other servers' addresses serve as ids as they are."""
    identity = _parse_account_url(profile_url)
    return identity if identity.user_id else _Identity(profile_url, None)


def _extract_links(markup: str) -> list[str]:
    """Return the addresses that a post links to, apart from its mentions and hashtags."""
    links = []
    for anchor in _ANCHOR.findall(markup):
        if _MENTION_OR_HASHTAG.search(anchor):
            continue
        if href := _HREF.search(anchor):
            links.append(html.unescape(href[1]))
    return links


def _set_content(row: PostRow, warning: str | None, markup: str | None, mentioned_urls: list[str | None]) -> None:
    """Fill in a post's text, links and mentions. Its `reply_user_id` must already be set."""
    row.text = "\n".join(filter(None, (warning, html_to_text(markup or ""))))
    row.literal = True
    row.is_retweet = False
    row.urls = _extract_links(markup or "")
    # Mastodon lists the person answered among the mentions, wherever the handle stands.
    mentioned = [account for account in map(_identify_account, mentioned_urls) if account.user_id != row.reply_user_id]
    row.mention_ids = [account.user_id for account in mentioned]
    row.mentions = [account.handle for account in mentioned]


def _is_public_status(status: Status) -> bool:
    if status.visibility not in ("public", "unlisted"):
        return False
    return status.reblog is None or _is_public_status(status.reblog)


def _read_account(account: Account, sink: Sink, seen_at: Scalar) -> str | None:
    """Add an account, and return its id."""
    user_id, handle = _identify_account(account.url)
    sink.add(
        UserRow(
            user_id=user_id,
            screen_name=handle,
            name=account.display_name,
            description=html_to_text(account.note or ""),
            created_at=account.created_at,
            observed_at=seen_at,
            followers=account.followers_count,
            following=account.following_count,
            statuses=account.statuses_count,
        )
    )
    return user_id


def _read_status(status: Status, sink: Sink, collected_at: Scalar = None) -> None:
    if not _is_public_status(status):
        sink.skip(PRIVATE_POST)
        return
    author = status.account or Account()
    seen_at = collected_at or status.created_at
    user_id = _read_account(author, sink, seen_at)
    row = PostRow(
        id=status.uri,
        created_at=status.created_at,
        observed_at=collected_at or status.edited_at,
        user_id=user_id,
        line=sink.line,
    )
    if status.reblog:
        row.retweet_id = status.reblog.uri
        _read_status(status.reblog, sink, seen_at)
    else:
        _set_status_content(row, status, author)
    # A reply names its parent by a local id, which only the parent's record can translate. That may come later.
    sink.state[_URI_KEY, status.id] = status.uri
    if row.is_reply:
        sink.state.setdefault(_HELD_REPLIES_KEY, []).append((row, status.in_reply_to_id))
        sink.finalisers[NAME] = _add_held_replies
    else:
        sink.add(row)


def _set_status_content(row: PostRow, status: Status, author: Account) -> None:
    mentions = status.mentions or []
    if status.in_reply_to_id:
        row.is_reply = True
        for account in (author, *mentions):
            if account.id == status.in_reply_to_account_id:
                row.reply_user_id = _identify_account(account.url).user_id
                break
    _set_content(row, status.spoiler_text, status.content, [account.url for account in mentions])
    row.hashtags = [tag.name for tag in status.tags or ()]
    row.lang = status.language
    row.media = len(as_list(status.media_attachments))
    row.retweets = status.reblogs_count
    row.replies = status.replies_count
    row.quotes = status.quotes_count
    row.favorites = status.favourites_count


def _add_held_replies(sink: Sink) -> None:
    for row, local_parent_id in sink.state[_HELD_REPLIES_KEY]:
        row.reply_id = sink.state.get((_URI_KEY, local_parent_id))
        sink.add(row)


def _is_public_activity(activity: Activity) -> bool:
    for audience in (activity.to, activity.cc):
        recipients = [audience] if isinstance(audience, str) else audience
        if recipients and _PUBLIC_AUDIENCES.intersection(recipients):
            return True
    return False


def _read_activity(activity: Activity, sink: Sink) -> None:
    user_id, handle = _identify_account(activity.actor)
    target = activity.object
    target_id = target.id if isinstance(target, Note) else target
    row = PostRow(id=activity.id, created_at=activity.published, user_id=user_id, screen_name=handle)
    if activity.type == "Delete":
        sink.add(DeletionRow(id=target_id))
    elif not _is_public_activity(activity):
        sink.skip(PRIVATE_POST)
    elif activity.type == "Announce":
        row.retweet_id = target_id
        row.retweet_user_id, row.retweet_screen_name = _parse_account_url(target_id)
        sink.add(row)
    elif isinstance(target, Note):
        _set_note(row, target)
        sink.add(row)
    else:
        sink.skip("an activity that isn't a post or boost")


def _set_note(row: PostRow, note: Note) -> None:
    """Fill in the row of an activity from the post that it creates."""
    row.id = note.id
    row.created_at = note.published or row.created_at
    row.observed_at = note.updated
    row.reply_id = note.in_reply_to
    row.reply_user_id, row.reply_screen_name = _parse_account_url(note.in_reply_to)
    if isinstance(note.quote, str):
        row.quote_id = note.quote
        row.quote_user_id, row.quote_screen_name = _parse_account_url(note.quote)
    tags = note.tag or ()
    _set_content(row, note.summary, note.content, [tag.href for tag in tags if tag.type == "Mention"])
    row.hashtags = [tag.name for tag in tags if tag.type == "Hashtag"]
    row.lang = next(iter(note.content_map or ()), None)
    row.media = len(as_list(note.attachment))
    if isinstance(note.likes, Collection):
        row.favorites = note.likes.total_items
    if isinstance(note.shares, Collection):
        row.retweets = note.shares.total_items


def _is_status(record: dict[str, Any]) -> bool:
    return "uri" in record and isinstance(record.get("account"), dict)


def _is_activity(record: dict[str, Any]) -> bool:
    return record.keys() >= {"type", "actor", "object"}


FORMATS = (
    Format(NAME, _is_status, Status, _read_status),
    Format(NAME, _is_activity, Activity, _read_activity),
)
