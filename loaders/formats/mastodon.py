"""Mastodon: statuses from the API and an account's outbox. Only public and unlisted posts are read."""

import html
import re
from typing import Any

from groundswell.loaders.rows import DeletionRow, PostRow, Scalar, UserRow
from groundswell.loaders.sink import Format, Record, Sink, listed
from groundswell.loaders.values.text import html_to_text

PRIVATE_POST = "a direct or followers-only post"
_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_PROFILE = re.compile(r"https?://([^/]+)/(?:users/|@)([^/@?#]+)")
_ANCHOR = re.compile(r"<a\s[^<>]*>")


class Account(Record):
    id: Scalar = None
    url: str | None = None
    display_name: Scalar = None
    note: str | None = None
    created_at: Scalar = None
    followers_count: Scalar = None
    following_count: Scalar = None
    statuses_count: Scalar = None


class Tag(Record):
    type: Scalar = None
    name: Scalar = None
    href: str | None = None


class Status(Record):
    uri: str
    id: Scalar = None
    created_at: Scalar = None
    edited_at: Scalar = None
    visibility: Scalar = None
    language: Scalar = None
    content: str | None = None
    spoiler_text: str | None = None
    account: Account | None = None
    reblog: "Status | None" = None
    in_reply_to_id: Scalar = None
    in_reply_to_account_id: Scalar = None
    mentions: list[Account] | None = None
    tags: list[Tag] | None = None
    media_attachments: Any = None
    reblogs_count: Scalar = None
    replies_count: Scalar = None
    quotes_count: Scalar = None
    favourites_count: Scalar = None


class Total(Record, rename="camel"):
    total_items: Scalar = None


class Addressed(Record, rename="camel"):
    id: str | None = None
    type: Scalar = None
    published: Scalar = None
    to: list[str] | str | None = None
    cc: list[str] | str | None = None


class Note(Addressed):
    updated: Scalar = None
    content: str | None = None
    summary: str | None = None
    content_map: dict[str, Any] | None = None
    in_reply_to: str | None = None
    quote: Any = None
    tag: list[Tag] | None = None
    attachment: Any = None
    likes: Total | str | None = None
    shares: Total | str | None = None


class Activity(Addressed):
    actor: str | None = None
    object: Note | str | None = None


def _person(url: str | None) -> tuple[str | None, str | None]:
    """The id and handle of the account in a profile's or post's address. An instance's own numbers hold only there."""
    if match := _PROFILE.match(url or ""):
        host, name = match[1].lower(), match[2]
        return f"https://{host}/@{name.lower()}", f"{name}@{host}"
    return None, None


def _account(url: str | None) -> tuple[str | None, str | None]:
    user_id, handle = _person(url)
    return user_id or url, handle


def _set_content(row: PostRow, warning: str | None, markup: str | None, mentioned: list[str | None]) -> None:
    row.text = "\n".join(filter(None, (warning, html_to_text(markup or ""))))
    row.literal, row.is_retweet = True, False
    plain_links = (
        anchor
        for anchor in _ANCHOR.findall(markup or "")
        if not re.search(r'class="[^"]*(mention|hashtag)|rel="tag', anchor)
    )
    row.urls = [html.unescape(href[1]) for anchor in plain_links if (href := re.search(r'href="([^"]+)"', anchor))]
    # Mastodon lists the person answered among the mentions, wherever the handle stands.
    people = [person for person in map(_account, mentioned) if person[0] != row.reply_user_id]
    row.mention_ids, row.mentions = [person[0] for person in people], [person[1] for person in people]


def _is_public(status: Status) -> bool:
    return status.visibility in ("public", "unlisted") and (status.reblog is None or _is_public(status.reblog))


def _read_status(status: Status, sink: Sink, collected: Scalar = None) -> None:
    if not _is_public(status):
        sink.skip(PRIVATE_POST)
        return
    account = status.account or Account()
    user_id, handle = _account(account.url)
    seen = collected or status.created_at
    sink.add(
        UserRow(
            user_id=user_id, screen_name=handle, name=account.display_name,
            description=html_to_text(account.note or ""),
            created_at=account.created_at, observed_at=seen,
            followers=account.followers_count, following=account.following_count, statuses=account.statuses_count,
        )
    )  # fmt: skip
    row = PostRow(
        id=status.uri,
        created_at=status.created_at,
        observed_at=collected or status.edited_at,
        user_id=user_id,
        line=sink.line,
    )
    if status.reblog:
        row.retweet_id = status.reblog.uri
        _read_status(status.reblog, sink, seen)
    else:
        mentions = status.mentions or []
        if status.in_reply_to_id:
            answered = [person.url for person in (account, *mentions) if person.id == status.in_reply_to_account_id]
            row.is_reply, row.reply_user_id = True, _account(answered[0])[0] if answered else None
        _set_content(row, status.spoiler_text, status.content, [person.url for person in mentions])
        row.hashtags = [tag.name for tag in status.tags or ()]
        row.lang, row.media = status.language, len(listed(status.media_attachments))
        row.retweets, row.replies = status.reblogs_count, status.replies_count
        row.quotes, row.favorites = status.quotes_count, status.favourites_count
    # A reply names its parent by the collecting instance's own number, which only the parent's record can translate.
    sink.memory["uri", status.id] = status.uri
    if row.is_reply:
        sink.memory.setdefault("replies", []).append((row, status.in_reply_to_id))
        sink.at_end["mastodon"] = _add_replies
    else:
        sink.add(row)


def _add_replies(sink: Sink) -> None:
    for row, parent in sink.memory["replies"]:
        row.reply_id = sink.memory.get(("uri", parent))
        sink.add(row)


def _is_addressed_to_all(item: Addressed) -> bool:
    return any(
        _PUBLIC & set([audience] if isinstance(audience, str) else audience or ()) for audience in (item.to, item.cc)
    )


def _read_activity(activity: Activity, sink: Sink) -> None:
    user_id, handle = _account(activity.actor)
    target = activity.object
    target_id = target.id if isinstance(target, Note) else target
    row = PostRow(id=activity.id, created_at=activity.published, user_id=user_id, screen_name=handle)
    if activity.type == "Delete":
        sink.add(DeletionRow(id=target_id))
    elif not _is_addressed_to_all(activity):
        sink.skip(PRIVATE_POST)
    elif activity.type == "Announce":
        row.retweet_id, (row.retweet_user_id, row.retweet_screen_name) = target_id, _person(target_id)
        sink.add(row)
    elif isinstance(target, Note):
        row.id, row.created_at, row.observed_at = target.id, target.published or activity.published, target.updated
        row.reply_id, (row.reply_user_id, row.reply_screen_name) = target.in_reply_to, _person(target.in_reply_to)
        if isinstance(target.quote, str):
            row.quote_id, (row.quote_user_id, row.quote_screen_name) = target.quote, _person(target.quote)
        _set_content(
            row, target.summary, target.content, [tag.href for tag in target.tag or () if tag.type == "Mention"]
        )
        row.hashtags = [tag.name for tag in target.tag or () if tag.type == "Hashtag"]
        row.lang, row.media = next(iter(target.content_map or ()), None), len(listed(target.attachment))
        row.favorites, row.retweets = (getattr(total, "total_items", None) for total in (target.likes, target.shares))
        sink.add(row)
    else:
        sink.skip("an activity that isn't a post or boost")


NAME = "Mastodon"
FORMATS = (
    Format(NAME, lambda record: "uri" in record and isinstance(record.get("account"), dict), Status, _read_status),
    Format(NAME, lambda record: record.keys() >= {"type", "actor", "object"}, Activity, _read_activity),
)
