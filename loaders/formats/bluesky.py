"""Bluesky: post views, feeds, threads and Jetstream events. Posts are keyed by their `at://` URIs, users by DID."""

import re
from typing import Any

from groundswell.loaders.rows import DeletionRow, EdgeRow, PostRow, Scalar, UserRow
from groundswell.loaders.sink import Format, Record, Sink, listed

_POST, _REPOST, _FOLLOW = "app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"
# The client writes a post's date, and some write nonsense.
_BELIEVABLE = re.compile(r"20\d\d-")


class Shape(Record, rename="camel"):
    pass


class Profile(Shape):
    did: str | None = None
    handle: str | None = None
    display_name: Scalar = None
    description: Scalar = None
    created_at: Scalar = None
    followers_count: Scalar = None
    follows_count: Scalar = None
    posts_count: Scalar = None


class Reference(Shape):
    uri: str | None = None
    record: "Reference | None" = None


class Feature(Shape):
    did: str | None = None
    tag: str | None = None
    uri: str | None = None


class Span(Shape):
    byte_start: int = 0
    byte_end: int = 0


class Facet(Shape):
    index: Span | None = None
    features: list[Feature] | None = None


class Embed(Shape):
    record: Reference | None = None
    external: Reference | None = None
    media: "Embed | list[Any] | None" = None
    images: Any = None
    video: Any = None


class Thread(Shape):
    parent: Reference | None = None


class Post(Shape):
    text: str | None = None
    created_at: str | None = None
    langs: list[str] | None = None
    reply: Thread | None = None
    embed: Embed | None = None
    facets: list[Facet] | None = None
    tags: list[str] | None = None
    subject: Reference | str | None = None


class Counted(Shape):
    uri: str | None = None
    author: Profile | None = None
    indexed_at: str | None = None
    repost_count: Scalar = None
    reply_count: Scalar = None
    quote_count: Scalar = None
    like_count: Scalar = None


class EmbeddedView(Counted):
    value: Post | None = None
    record: "EmbeddedView | None" = None


class PostView(Counted):
    record: Post | None = None
    embed: EmbeddedView | None = None


class Reason(Shape):
    uri: str | None = None
    by: Profile | None = None
    indexed_at: str | None = None


class Context(Shape):
    root: PostView | None = None
    parent: PostView | None = None


class FeedItem(Shape):
    post: PostView | None = None
    reason: Reason | None = None
    reply: Context | None = None
    parent: "FeedItem | None" = None
    replies: "list[FeedItem] | None" = None


class Commit(Shape):
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Post | None = None


class Event(Record):
    did: str
    time_us: int
    commit: Commit | None = None
    identity: Profile | None = None


def _did(uri: str | None) -> str | None:
    return uri.split("/")[2] if uri and uri.startswith("at://") else None


def _post_row(uri: str | None, post: Post, indexed_at: Scalar) -> PostRow:
    embed = post.embed or Embed()
    media = embed.media if isinstance(embed.media, Embed) else embed
    parent = post.reply.parent.uri if post.reply and post.reply.parent else None
    quoted = embed.record and (embed.record.record or embed.record).uri
    quoted = quoted if quoted and f"/{_POST}/" in quoted else None
    row = PostRow(
        id=uri, user_id=_did(uri), text=post.text, literal=True, is_retweet=False,
        created_at=post.created_at if _BELIEVABLE.match(post.created_at or "") else indexed_at,
        lang=post.langs[0] if post.langs else None,
        media=len(listed(media.images) or listed(media.media)) + bool(media.video),
        reply_id=parent, reply_user_id=_did(parent), quote_id=quoted, quote_user_id=_did(quoted),
    )  # fmt: skip
    row.hashtags, row.mentions, row.mention_ids = list(post.tags or ()), [], []
    row.urls = [media.external.uri] if media.external else []
    for facet in post.facets or ():
        for feature in facet.features or ():
            row.hashtags.append(feature.tag)
            row.urls.append(feature.uri)
            if feature.did:
                span = facet.index or Span()
                written = (post.text or "").encode()[span.byte_start : span.byte_end].decode(errors="ignore")
                row.mentions.append(written if re.fullmatch(r"@[\w-]+(\.[\w-]+)+", written) else None)
                row.mention_ids.append(feature.did)
    return row


def _read_profile(profile: Profile, sink: Sink, seen: Scalar = None) -> None:
    sink.add(
        UserRow(
            user_id=profile.did,
            screen_name=None if profile.handle == "handle.invalid" else profile.handle,
            name=profile.display_name,
            description=profile.description,
            created_at=profile.created_at,
            observed_at=seen,
            followers=profile.followers_count,
            following=profile.follows_count,
            statuses=profile.posts_count,
        )
    )


def _read_counted(view: Counted, post: Post, sink: Sink, collected: Scalar) -> None:
    row = _post_row(view.uri, post, view.indexed_at if _BELIEVABLE.match(view.indexed_at or "") else None)
    row.retweets, row.replies, row.quotes, row.favorites = (
        view.repost_count,
        view.reply_count,
        view.quote_count,
        view.like_count,
    )
    row.observed_at = collected
    if view.author:
        row.user_id = view.author.did or row.user_id
        _read_profile(view.author, sink, collected or row.created_at)
    if row.created_at is None:
        sink.ledger.note("{n} posts have an impossible date and were loaded without one")
    sink.add(row)


def _read_view(view: PostView | None, sink: Sink, collected: Scalar = None) -> None:
    if view is None or view.record is None:
        return
    _read_counted(view, view.record, sink, collected)
    embedded = view.embed
    while embedded and not embedded.value:
        embedded = embedded.record
    if embedded and embedded.value and f"/{_POST}/" in (embedded.uri or ""):
        _read_counted(embedded, embedded.value, sink, collected or view.indexed_at)


def _read_item(item: FeedItem, sink: Sink) -> None:
    _read_view(item.post, sink)
    if item.reply and item.post:
        _read_view(item.reply.parent, sink, item.post.indexed_at)
        _read_view(item.reply.root, sink, item.post.indexed_at)
    if item.post and (reason := item.reason) and reason.by:
        _read_profile(reason.by, sink, reason.indexed_at)
        sink.add(PostRow(id=reason.uri, user_id=reason.by.did, created_at=reason.indexed_at, retweet_id=item.post.uri))
    for other in filter(None, (item.parent, *(item.replies or ()))):
        _read_item(other, sink)


def _read_event(event: Event, sink: Sink) -> None:
    commit, received = event.commit or Commit(), event.time_us
    uri, record = f"at://{event.did}/{commit.collection}/{commit.rkey}", commit.record or Post()
    if event.identity:
        _read_profile(event.identity, sink, received)
    elif commit.operation == "delete" and commit.collection in (_POST, _REPOST):
        sink.add(DeletionRow(id=uri))
    elif commit.collection == _POST:
        sink.add(_post_row(uri, record, received))
    elif commit.collection == _REPOST and isinstance(original := record.subject, Reference):
        at = record.created_at if _BELIEVABLE.match(record.created_at or "") else received
        sink.add(
            PostRow(
                id=uri, user_id=event.did, created_at=at, retweet_id=original.uri, retweet_user_id=_did(original.uri)
            )
        )
    elif commit.collection == _FOLLOW and isinstance(record.subject, str):
        sink.add(EdgeRow(source=event.did, target=record.subject, at=received))
    else:
        sink.skip("a like, block or other event that isn't a post or follow")


def _is_view(record: Any) -> bool:
    return (
        isinstance(record, dict) and _did(str(record.get("uri"))) is not None and isinstance(record.get("record"), dict)
    )


NAME = "Bluesky"
FORMATS = (
    Format(NAME, _is_view, PostView, _read_view),
    Format(NAME, lambda record: _is_view(record.get("post")), FeedItem, _read_item),
    Format(NAME, lambda record: record.keys() >= {"did", "time_us"}, Event, _read_event, quick_shape=Event),
    Format(NAME, lambda record: record.keys() >= {"did", "handle"} and "text" not in record, Profile, _read_profile),
)
