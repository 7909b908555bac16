"""The Bluesky reader, on invented records that follow the `app.bsky` lexicons and Jetstream's events."""

import json

import pytest

from samples import day, pairs, read, readings, row, write

ANN = "did:plc:ann2aaaaaaaaaaaaaaaaaaaa"
BOB = "did:plc:bob2bbbbbbbbbbbbbbbbbbbb"
CAI = "did:plc:cai2cccccccccccccccccccc"
HANDLES = {ANN: "ann.example.org", BOB: "bob.example.org", CAI: "cai.example.org"}
POST = "app.bsky.feed.post"
REPOST = "app.bsky.feed.repost"
CID = "bafyreiaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

ANNS_POST = f"at://{ANN}/{POST}/3kann"
BOBS_POST = f"at://{BOB}/{POST}/3kbob"
CAIS_POST = f"at://{CAI}/{POST}/3kcai"
BOBS_REPOST = f"at://{BOB}/{REPOST}/3kagain"


def timestamp(day_number):
    return day(day_number).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def strong_ref(uri):
    return {"uri": uri, "cid": CID}


def profile(did, **more):
    return {"did": did, "handle": HANDLES[did], "labels": [], **more}


def facet(text, covered, kind, **feature):
    """A facet on the part `covered` of a text. Its offsets count bytes of UTF-8."""
    start = text.encode().index(covered.encode())
    return {
        "index": {"byteStart": start, "byteEnd": start + len(covered.encode())},
        "features": [{"$type": f"app.bsky.richtext.facet#{kind}", **feature}],
    }


def blob(mime_type):
    return {"$type": "blob", "ref": {"$link": CID}, "mimeType": mime_type, "size": 1000}


def images(count):
    return {"$type": "app.bsky.embed.images", "images": [{"alt": "", "image": blob("image/jpeg")}] * count}


def post_record(text, day_number=0, **more):
    return {"$type": POST, "text": text, "createdAt": timestamp(day_number), "langs": ["en"], **more}


def reply_record(text, day_number, parent, root):
    return post_record(text, day_number, reply={"root": strong_ref(root), "parent": strong_ref(parent)})


def post_view(uri, author, record, **more):
    return {**strong_ref(uri), "author": profile(author), "record": record, "indexedAt": record["createdAt"], **more}


def thread_node(view, **more):
    return {"$type": "app.bsky.feed.defs#threadViewPost", "post": view, **more}


def event(did, day_number, kind, content):
    return {"did": did, "time_us": int(day(day_number).timestamp()) * 1_000_000, "kind": kind, kind: content}


def commit_event(uri, day_number, record=None):
    """The event that creates a record, or that deletes it if no record is given."""
    did, collection, key = uri.removeprefix("at://").split("/")
    commit = {"rev": "3krev", "operation": "delete", "collection": collection, "rkey": key}
    if record:
        commit |= {"operation": "create", "record": record, "cid": CID}
    return event(did, day_number, "commit", commit)


def read_response(response):
    return read(write("response.json", json.dumps(response, indent=2)))


def test_a_post_view_gives_the_post_its_counts_and_its_author():
    record = post_record("Otters &amp; herons", 1, langs=["en", "cy"])
    view = post_view(ANNS_POST, ANN, record, replyCount=1, repostCount=2, quoteCount=3, likeCount=4)
    view["author"] |= {"displayName": "Ann A", "createdAt": timestamp(-100)}

    dataset = read_response({"posts": [view], "cursor": "25"})

    columns = ("id", "text", "created_at", "lang", "replies", "retweets", "quotes", "favorites", "media")
    # Bluesky doesn't escape its text, so `&amp;` is what the author typed.
    assert dataset.tweets.select(columns).rows() == [(ANNS_POST, "Otters &amp; herons", day(1), "en", 1, 2, 3, 4, 0)]
    assert dataset.users.select("id", "screen_name", "name", "created_at").rows() == [
        (ANN, "ann.example.org", "Ann A", day(-100))
    ]
    assert pairs(dataset.posts) == {(ANN, ANNS_POST)}


def test_facets_give_hashtags_links_and_mentions_after_multibyte_text():
    text = "🦦 é @bob.example.org and my friend saw #Otters #unmarked example.org/rep..."
    facets = [
        facet(text, "@bob.example.org", "mention", did=BOB),
        facet(text, "my friend", "mention", did=CAI),
        facet(text, "#Otters", "tag", tag="Otters"),
        facet(text, "example.org/rep...", "link", uri="https://example.org/report"),
    ]

    dataset = read_response(post_view(ANNS_POST, ANN, post_record(text, facets=facets, tags=["River"])))

    assert pairs(dataset.tags) == {(ANNS_POST, "otters"), (ANNS_POST, "river")}
    assert pairs(dataset.contains) == {(ANNS_POST, "https://example.org/report")}
    assert pairs(dataset.mentions) == {(ANNS_POST, BOB), (ANNS_POST, CAI)}
    assert row(dataset.users, id=BOB)["screen_name"] == "bob.example.org"
    assert row(dataset.users, id=CAI)["screen_name"] is None


@pytest.mark.parametrize(
    ("embed", "media", "links"),
    [
        (images(3), 3, set()),
        ({"$type": "app.bsky.embed.video", "video": blob("video/mp4")}, 1, set()),
        (
            {
                "$type": "app.bsky.embed.external",
                "external": {"uri": "https://example.org/news", "title": "News", "description": ""},
            },
            0,
            {"https://example.org/news"},
        ),
        ({"$type": "app.bsky.embed.record", "record": strong_ref(f"at://{BOB}/app.bsky.feed.generator/a")}, 0, set()),
    ],
    ids=["images", "video", "link card", "feed"],
)
def test_embeds_that_are_not_quotes(embed, media, links):
    dataset = read_response(post_view(ANNS_POST, ANN, post_record("Look", embed=embed)))

    assert dataset.tweets.select("id", "media").rows() == [(ANNS_POST, media)]
    assert set(dataset.contains["target"]) == links
    assert dataset.quotes.is_empty()


@pytest.mark.parametrize("pictures", [0, 2])
def test_a_quote_brings_the_quoted_post(pictures):
    quoted_view = {
        "$type": "app.bsky.embed.record#viewRecord",
        **strong_ref(ANNS_POST),
        "author": profile(ANN),
        "value": post_record("Otters are back"),
        "likeCount": 7,
        "indexedAt": timestamp(0),
    }
    embed = {"$type": "app.bsky.embed.record", "record": strong_ref(ANNS_POST)}
    embed_view = {"$type": "app.bsky.embed.record#view", "record": quoted_view}
    if pictures:
        embed = {"$type": "app.bsky.embed.recordWithMedia", "record": embed, "media": images(pictures)}
        thumbnails = [{"thumb": "https://example.org/t", "fullsize": "https://example.org/f", "alt": ""}] * pictures
        media_view = {"$type": "app.bsky.embed.images#view", "images": thumbnails}
        embed_view = {"$type": "app.bsky.embed.recordWithMedia#view", "record": embed_view, "media": media_view}

    dataset = read_response(post_view(BOBS_POST, BOB, post_record("Good news", 2, embed=embed), embed=embed_view))

    assert pairs(dataset.quotes) == {(BOBS_POST, ANNS_POST)}
    assert pairs(dataset.posts) == {(ANN, ANNS_POST), (BOB, BOBS_POST)}
    assert set(dataset.tweets.select("id", "text", "created_at", "favorites", "media").rows()) == {
        (ANNS_POST, "Otters are back", day(0), 7, 0),
        (BOBS_POST, "Good news", day(2), None, pictures),
    }


def test_a_feed_gives_reposts_and_the_posts_above_a_reply():
    original = post_view(ANNS_POST, ANN, post_record("Otters are back"))
    parent = post_view(BOBS_POST, BOB, reply_record("Where?", 1, parent=ANNS_POST, root=ANNS_POST))
    answer = post_view(CAIS_POST, CAI, reply_record("By the weir", 2, parent=BOBS_POST, root=ANNS_POST))
    repost = {
        "$type": "app.bsky.feed.defs#reasonRepost",
        **strong_ref(BOBS_REPOST),
        "by": profile(BOB),
        "indexedAt": timestamp(3),
    }
    feed = [
        {"post": answer, "reason": repost, "reply": {"root": original, "parent": parent}},
        {"post": answer, "reason": {"$type": "app.bsky.feed.defs#reasonPin"}},
    ]

    dataset = read_response({"feed": feed, "cursor": timestamp(0)})

    assert set(dataset.tweets.select("id", "text", "created_at").rows()) == {
        (ANNS_POST, "Otters are back", day(0)),
        (BOBS_POST, "Where?", day(1)),
        (CAIS_POST, "By the weir", day(2)),
        (BOBS_REPOST, None, day(3)),
    }
    assert pairs(dataset.posts) == {(ANN, ANNS_POST), (BOB, BOBS_POST), (CAI, CAIS_POST), (BOB, BOBS_REPOST)}
    assert pairs(dataset.replies) == {(BOBS_POST, ANNS_POST), (CAIS_POST, BOBS_POST)}
    assert pairs(dataset.retweets) == {(BOBS_REPOST, CAIS_POST)}


def test_a_thread_is_read_upwards_and_downwards_past_unavailable_posts():
    original = post_view(ANNS_POST, ANN, post_record("Otters are back"))
    question = post_view(BOBS_POST, BOB, reply_record("Where?", 1, parent=ANNS_POST, root=ANNS_POST))
    answer = post_view(CAIS_POST, CAI, reply_record("By the weir", 2, parent=BOBS_POST, root=ANNS_POST))
    deleted = {"$type": "app.bsky.feed.defs#notFoundPost", "uri": f"at://{CAI}/{POST}/3kgone", "notFound": True}
    thread = thread_node(question, parent=thread_node(original), replies=[deleted, thread_node(answer, replies=[])])

    dataset = read_response({"thread": thread})

    assert dict(dataset.tweets.select("id", "text").rows()) == {
        ANNS_POST: "Otters are back",
        BOBS_POST: "Where?",
        CAIS_POST: "By the weir",
    }
    assert pairs(dataset.replies) == {(BOBS_POST, ANNS_POST), (CAIS_POST, BOBS_POST)}


def test_profiles_give_their_counts_and_no_unverified_handle():
    detailed = profile(ANN, description="River warden", followersCount=30, followsCount=20, postsCount=10)
    unverified = profile(BOB, handle="handle.invalid")

    dataset = read(write("profiles.jsonl", [detailed, unverified]))

    columns = ("id", "screen_name", "description", "followers", "following", "statuses")
    assert set(dataset.users.select(columns).rows()) == {
        (ANN, "ann.example.org", "River warden", 30, 20, 10),
        (BOB, None, None, None, None, None),
    }


def test_jetstream_gives_posts_reposts_follows_and_handles_and_skips_likes():
    about_anns_post = {"createdAt": timestamp(1), "subject": strong_ref(ANNS_POST)}
    follow = {"$type": "app.bsky.graph.follow", "createdAt": timestamp(3), "subject": ANN}
    events = [
        commit_event(ANNS_POST, 0.5, post_record("Otters are back")),
        commit_event(BOBS_REPOST, 1.5, {"$type": REPOST, **about_anns_post}),
        commit_event(f"at://{CAI}/app.bsky.feed.like/3klike", 2, {"$type": "app.bsky.feed.like", **about_anns_post}),
        commit_event(f"at://{BOB}/app.bsky.graph.follow/3kfollow", 3, follow),
        event(ANN, 4, "identity", {"did": ANN, "handle": "warden.example.org", "seq": 1, "time": timestamp(4)}),
    ]
    path = write("jetstream.jsonl", events)

    dataset = read(path)
    (reading,) = readings(path)

    assert set(dataset.tweets.select("id", "text", "created_at").rows()) == {
        (ANNS_POST, "Otters are back", day(0)),
        (BOBS_REPOST, None, day(1)),
    }
    assert pairs(dataset.posts) == {(ANN, ANNS_POST), (BOB, BOBS_REPOST)}
    assert pairs(dataset.retweets) == {(BOBS_REPOST, ANNS_POST)}
    assert dataset.follows.select("source", "target", "at").rows() == [(BOB, ANN, day(3))]
    assert row(dataset.users, id=ANN)["screen_name"] == "warden.example.org"
    assert reading.ledger.format == "Bluesky"
    assert reading.ledger.left_out == [(3, "a like, block or other event that isn't a post or follow")]


def test_a_jetstream_deletion_removes_the_post():
    events = [
        commit_event(ANNS_POST, 0, post_record("Otters are back")),
        commit_event(BOBS_POST, 1, post_record("Posted in haste", 1)),
        commit_event(BOBS_POST, 2),
    ]

    dataset = read(write("jetstream.jsonl", events))

    assert dataset.tweets["id"].to_list() == [ANNS_POST]
    assert dataset.deleted["id"].to_list() == [BOBS_POST]


def test_an_impossible_date_gives_way_to_the_time_at_which_the_post_was_received():
    record = post_record("My clock is wrong", createdAt="1970-01-01T00:00:00.000Z")
    records = [post_view(ANNS_POST, ANN, record, indexedAt=timestamp(1)), commit_event(BOBS_POST, 2, record)]

    dataset = read(write("posts.jsonl", records))

    assert dict(dataset.tweets.select("id", "created_at").rows()) == {ANNS_POST: day(1), BOBS_POST: day(2)}
