"""Bluesky: post views, feeds, threads and Jetstream events. Posts are keyed by their `at://` URIs, users by DID."""

import re
from typing import Any

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.rows import DeletionRow, EdgeRow, PostRow, Scalar, UserRow
from groundswell.loaders.sink import Sink

NAME = "Bluesky"
_POST_COLLECTION = "app.bsky.feed.post"
_REPOST_COLLECTION = "app.bsky.feed.repost"
_FOLLOW_COLLECTION = "app.bsky.graph.follow"
# The client writes a post's date, and some write nonsense.
_PLAUSIBLE_DATE = re.compile(r"20\d\d-")
_WRITTEN_HANDLE = re.compile(r"@[\w-]+(\.[\w-]+)+")
# What Bluesky shows in place of a handle that it could not verify.
_INVALID_HANDLE = "handle.invalid"


class CamelCaseRecord(Record, rename="camel"):
    """The base of the shapes whose keys are in camelCase."""


class Profile(CamelCaseRecord):
    """An account. Only a detailed profile has the counts."""

    did: str | None = None
    handle: str | None = None
    display_name: Scalar = None
    description: Scalar = None
    created_at: Scalar = None
    followers_count: Scalar = None
    follows_count: Scalar = None
    posts_count: Scalar = None


class Reference(CamelCaseRecord):
    """A pointer to a record or a web page. In a quote that also has media, the pointer is under `record`."""

    uri: str | None = None
    record: Reference | None = None


class Feature(CamelCaseRecord):
    """What a facet stands for: a mention has `did`, a hashtag `tag`, and a link `uri`."""

    did: str | None = None
    tag: str | None = None
    uri: str | None = None


class ByteSlice(CamelCaseRecord):
    """A part of a post's text, counted in bytes of UTF-8."""

    byte_start: int = 0
    byte_end: int = 0


class Facet(CamelCaseRecord):
    """A mention, hashtag or link in a post's text."""

    index: ByteSlice | None = None
    features: list[Feature] | None = None


class Embed(CamelCaseRecord):
    """What a post attaches. In a quote that also has media, they are under `media`."""

    record: Reference | None = None
    external: Reference | None = None
    media: Embed | list[Any] | None = None
    images: Any = None
    video: Any = None


class ReplyReference(CamelCaseRecord):
    """The post that a reply answers."""

    parent: Reference | None = None


class Post(CamelCaseRecord):
    """A record as its author's client wrote it. A repost or a follow has a `subject` and no text."""

    text: str | None = None
    created_at: str | None = None
    langs: list[str] | None = None
    reply: ReplyReference | None = None
    embed: Embed | None = None
    facets: list[Facet] | None = None
    tags: list[str] | None = None
    subject: Reference | str | None = None


class BaseView(CamelCaseRecord):
    """What the API adds to a post's record: its address, its author and its counts."""

    uri: str | None = None
    author: Profile | None = None
    indexed_at: str | None = None
    repost_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    like_count: Scalar = None


class EmbeddedView(BaseView):
    """A quoted post, whose record is `value`, or a wrapper with the next level under `record`."""

    value: Post | None = None
    record: EmbeddedView | None = None


class PostView(BaseView):
    """A post as the API returns it."""

    record: Post | None = None
    embed: EmbeddedView | None = None


class RepostReason(CamelCaseRecord):
    """The repost that put a post into a feed."""

    uri: str | None = None
    by: Profile | None = None
    indexed_at: str | None = None


class ReplyContext(CamelCaseRecord):
    """The posts that a feed shows above a reply."""

    root: PostView | None = None
    parent: PostView | None = None


class FeedItem(CamelCaseRecord):
    """An item of a feed, with `reason` and `reply`, or a node of a thread, with `parent` and `replies`."""

    post: PostView | None = None
    reason: RepostReason | None = None
    reply: ReplyContext | None = None
    parent: FeedItem | None = None
    replies: list[FeedItem] | None = None


class Commit(CamelCaseRecord):
    """The creation, update or deletion of one record."""

    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Post | None = None


class Event(Record):
    """A Jetstream event. `time_us` is when it was received, in microseconds since 1970."""

    did: str
    time_us: int
    commit: Commit | None = None
    identity: Profile | None = None


def _extract_did(uri: str | None) -> str | None:
    """Return the author's DID from `at://DID/collection/key`."""
    if not uri or not uri.startswith("at://"):
        return None
    return uri.removeprefix("at://").partition("/")[0]


def _is_post_uri(uri: str | None) -> bool:
    return f"/{_POST_COLLECTION}/" in (uri or "")


def _choose_date(date: str | None, fallback: Scalar = None) -> Scalar:
    """Return the date if it is plausible, and otherwise the fallback."""
    return date if _PLAUSIBLE_DATE.match(date or "") else fallback


def _find_quoted_uri(embed: Embed) -> str | None:
    """Return the post that is quoted. Feeds and lists are embedded in the same way, but aren't quotes."""
    if embed.record is None:
        return None
    reference = embed.record.record or embed.record
    return reference.uri if _is_post_uri(reference.uri) else None


def _extract_handle(post: Post, facet: Facet) -> str | None:
    """Return the text that a mention covers, if it is a handle. A client can put a mention on any words."""
    span = facet.index or ByteSlice()
    covered = (post.text or "").encode()[span.byte_start : span.byte_end].decode(errors="ignore")
    return covered if _WRITTEN_HANDLE.fullmatch(covered) else None


def _build_post_row(uri: str | None, post: Post, fallback_date: Scalar) -> PostRow:
    embed = post.embed or Embed()
    attached = embed.media if isinstance(embed.media, Embed) else embed
    parent_uri = post.reply.parent.uri if post.reply and post.reply.parent else None
    quoted_uri = _find_quoted_uri(embed)
    images = as_list(attached.images) or as_list(attached.media)
    row = PostRow(
        id=uri,
        user_id=_extract_did(uri),
        text=post.text,
        literal=True,
        is_retweet=False,
        created_at=_choose_date(post.created_at, fallback_date),
        lang=post.langs[0] if post.langs else None,
        media=len(images) + (1 if attached.video else 0),
        reply_id=parent_uri,
        reply_user_id=_extract_did(parent_uri),
        quote_id=quoted_uri,
        quote_user_id=_extract_did(quoted_uri),
    )
    _set_entities(row, post, link_card=attached.external)
    return row


def _set_entities(row: PostRow, post: Post, link_card: Reference | None) -> None:
    row.hashtags = list(post.tags or ())
    row.urls = [link_card.uri] if link_card else []
    row.mentions = []
    row.mention_ids = []
    for facet in post.facets or ():
        for feature in facet.features or ():
            # A feature has only one of its fields. The nulls are dropped when the rows are assembled.
            row.hashtags.append(feature.tag)
            row.urls.append(feature.uri)
            if feature.did:
                row.mentions.append(_extract_handle(post, facet))
                row.mention_ids.append(feature.did)


def _read_profile(profile: Profile, sink: Sink, seen_at: Scalar = None) -> None:
    sink.add(
        UserRow(
            user_id=profile.did,
            screen_name=None if profile.handle == _INVALID_HANDLE else profile.handle,
            name=profile.display_name,
            description=profile.description,
            created_at=profile.created_at,
            observed_at=seen_at,
            followers=profile.followers_count,
            following=profile.follows_count,
            statuses=profile.posts_count,
        )
    )


def _read_post(view: BaseView, post: Post, sink: Sink, collected_at: Scalar) -> None:
    """Add a post with the counts and the author that its view gives."""
    row = _build_post_row(view.uri, post, fallback_date=_choose_date(view.indexed_at))
    row.retweets = view.repost_count
    row.replies = view.reply_count
    row.quotes = view.quote_count
    row.favorites = view.like_count
    row.observed_at = collected_at
    if view.author:
        row.user_id = view.author.did or row.user_id
        _read_profile(view.author, sink, collected_at or row.created_at)
    if row.created_at is None:
        sink.ledger.note("{n} posts have an impossible date and were loaded without one")
    sink.add(row)


def _read_post_view(view: PostView | None, sink: Sink, collected_at: Scalar = None) -> None:
    """Add a post and the post that it quotes. The view of a deleted or blocked post has no record."""
    if view is None or view.record is None:
        return
    _read_post(view, view.record, sink, collected_at)
    embedded = view.embed
    while embedded and not embedded.value:
        embedded = embedded.record
    if embedded and embedded.value and _is_post_uri(embedded.uri):
        _read_post(embedded, embedded.value, sink, collected_at or view.indexed_at)


def _read_feed_item(item: FeedItem, sink: Sink) -> None:
    post = item.post
    _read_post_view(post, sink)
    if post and item.reply:
        _read_post_view(item.reply.parent, sink, post.indexed_at)
        _read_post_view(item.reply.root, sink, post.indexed_at)
    repost = item.reason
    if post and repost and repost.by:
        _read_profile(repost.by, sink, repost.indexed_at)
        sink.add(PostRow(id=repost.uri, user_id=repost.by.did, created_at=repost.indexed_at, retweet_id=post.uri))
    if item.parent:
        _read_feed_item(item.parent, sink)
    for reply in item.replies or ():
        _read_feed_item(reply, sink)


def _read_event(event: Event, sink: Sink) -> None:
    received_at = event.time_us
    commit = event.commit or Commit()
    record = commit.record or Post()
    uri = f"at://{event.did}/{commit.collection}/{commit.rkey}"
    if event.identity:
        _read_profile(event.identity, sink, received_at)
    elif commit.operation == "delete" and commit.collection in (_POST_COLLECTION, _REPOST_COLLECTION):
        sink.add(DeletionRow(id=uri))
    elif commit.collection == _POST_COLLECTION:
        sink.add(_build_post_row(uri, record, fallback_date=received_at))
    elif commit.collection == _REPOST_COLLECTION and isinstance(record.subject, Reference):
        sink.add(
            PostRow(
                id=uri,
                user_id=event.did,
                created_at=_choose_date(record.created_at, received_at),
                retweet_id=record.subject.uri,
                retweet_user_id=_extract_did(record.subject.uri),
            )
        )
    elif commit.collection == _FOLLOW_COLLECTION and isinstance(record.subject, str):
        sink.add(EdgeRow(source=event.did, target=record.subject, at=received_at))
    else:
        sink.skip("a like, block or other event that isn't a post or follow")


def _is_post_view(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and str(record.get("uri")).startswith("at://")
        and isinstance(record.get("record"), dict)
    )


def _is_feed_item(record: dict[str, Any]) -> bool:
    return _is_post_view(record.get("post"))


def _is_event(record: dict[str, Any]) -> bool:
    return record.keys() >= {"did", "time_us"}


def _is_profile(record: dict[str, Any]) -> bool:
    return record.keys() >= {"did", "handle"} and "text" not in record


FORMATS = (
    Format(NAME, _is_post_view, PostView, _read_post_view),
    Format(NAME, _is_feed_item, FeedItem, _read_feed_item),
    Format(NAME, _is_event, Event, _read_event, fast_shape=Event),
    Format(NAME, _is_profile, Profile, _read_profile),
)
