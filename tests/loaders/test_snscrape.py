"""The snscrape reader, on invented records with the fields of snscrape's and twscrape's `Tweet` and `User`."""

import pytest

from samples import day, pairs, read, readings, row, write

TYPE = "snscrape.modules.twitter."
# A float can't hold these ids exactly.
FIRST_ID = 1764440000000000001
SECOND_ID = 1764440000000000003
FIRST = str(FIRST_ID)
SECOND = str(SECOND_ID)
LINK = "https://example.org/report"
SHORT_LINK = "https://t.co/abc"


def user(number, name, **more):
    return {"_type": TYPE + "User", "username": name, "id": number, "url": f"https://twitter.com/{name}", **more}


ANN = user(1, "Ann")
BOB = user(2, "bob")


def tweet(number, author, text, day_number=0, **more):
    """A tweet with the newer field names. snscrape writes null for what a tweet doesn't have."""
    absent = "links media retweetedTweet quotedTweet inReplyToTweetId inReplyToUser mentionedUsers coordinates hashtags"
    return {
        "_type": TYPE + "Tweet",
        "url": f"{author['url']}/status/{number}",
        "date": day(day_number).isoformat(),
        "rawContent": text,
        "renderedContent": text.replace(SHORT_LINK, "example.org/report"),
        "id": number,
        "user": author,
        "replyCount": 0,
        "retweetCount": 0,
        "likeCount": 0,
        "quoteCount": 0,
        "conversationId": number,
        "lang": "en",
        **dict.fromkeys(absent.split()),
        **more,
    }


def full_tweet():
    """A tweet with a value in every field that is read, apart from those that refer to other tweets."""
    author = user(
        1,
        "Ann",
        displayname="Ann A",
        rawDescription="River warden",
        renderedDescription="River warden",
        verified=True,
        created=day(-100).isoformat(),
        followersCount=50,
        friendsCount=40,
        statusesCount=30,
        favouritesCount=20,
        listedCount=10,
        location="Upstream",
    )
    photo = {"_type": TYPE + "Photo", "previewUrl": "https://example.org/s.jpg", "fullUrl": "https://example.org/l.jpg"}
    return tweet(
        FIRST_ID,
        author,
        f"#Otters &amp; herons, @bob {SHORT_LINK}",
        1,
        replyCount=1,
        retweetCount=2,
        quoteCount=3,
        likeCount=4,
        hashtags=["Otters"],
        mentionedUsers=[BOB],
        links=[{"_type": TYPE + "TextLink", "text": "example.org/report", "url": LINK, "tcourl": SHORT_LINK}],
        media=[photo, photo],
        coordinates={"_type": TYPE + "Coordinates", "longitude": -1.5, "latitude": 52.25},
    )


def with_older_names(record):
    record["content"] = record.pop("rawContent")
    links = record.pop("links") or []
    record["outlinks"] = [link["url"] for link in links]
    record["tcooutlinks"] = [link["tcourl"] for link in links]
    return record


def as_twscrape(record):
    """twscrape puts a space in its dates, groups media by kind, and has no `renderedContent`."""
    del record["renderedContent"]
    video = {"thumbnailUrl": "https://example.org/v.jpg", "variants": [], "duration": 1000}
    return record | {
        "id_str": str(record["id"]),
        "date": record["date"].replace("T", " "),
        "media": {"photos": [{"url": "https://example.org/l.jpg"}], "videos": [video], "animated": []},
    }


@pytest.mark.parametrize(
    "record",
    [full_tweet(), with_older_names(full_tweet()), as_twscrape(full_tweet())],
    ids=["newer names", "older names", "twscrape"],
)
def test_a_tweet_gives_its_content_counts_and_author(record):
    expected_tweet = {
        "id": FIRST,
        "text": f"#Otters & herons, @bob {SHORT_LINK}",
        "created_at": day(1),
        "lang": "en",
        "replies": 1,
        "retweets": 2,
        "quotes": 3,
        "favorites": 4,
        "media": 2,
        "latitude": 52.25,
        "longitude": -1.5,
    }
    expected_author = {
        "screen_name": "Ann",
        "name": "Ann A",
        "description": "River warden",
        "location": "Upstream",
        "created_at": day(-100),
        "verified": True,
        "followers": 50,
        "following": 40,
        "statuses": 30,
        "favorites": 20,
        "listed": 10,
    }
    path = write("tweets.jsonl", [record])

    dataset = read(path)

    assert readings(path)[0].ledger.format == "snscrape"
    assert dataset.tweets.select(list(expected_tweet)).to_dicts() == [expected_tweet]
    assert dataset.users.filter(id="1").select(list(expected_author)).to_dicts() == [expected_author]
    assert pairs(dataset.posts) == {("1", FIRST)}
    assert pairs(dataset.tags) == {(FIRST, "otters")}
    assert pairs(dataset.mentions) == {(FIRST, "2")}
    assert pairs(dataset.contains) == {(FIRST, LINK)}
    assert dataset.replies.is_empty()


def test_a_retweet_brings_its_original_and_has_no_content_of_its_own():
    original = tweet(FIRST_ID, ANN, "The #otters are back", hashtags=["otters"], retweetCount=5)
    retweet = tweet(SECOND_ID, BOB, "RT @Ann: The #ott…", 1, retweetedTweet=original, mentionedUsers=[ANN])

    dataset = read(write("tweets.jsonl", [retweet]))

    assert set(dataset.tweets.select("id", "text", "created_at", "retweets").rows()) == {
        (FIRST, "The #otters are back", day(0), 5),
        (SECOND, None, day(1), None),
    }
    assert pairs(dataset.retweets) == {(SECOND, FIRST)}
    assert pairs(dataset.posts) == {("1", FIRST), ("2", SECOND)}
    assert pairs(dataset.tags) == {(FIRST, "otters")}
    assert dataset.mentions.is_empty()


def test_text_that_only_looks_like_a_retweet_is_an_original():
    dataset = read(write("tweets.jsonl", [tweet(SECOND_ID, BOB, "RT @Ann: typed by hand", mentionedUsers=[ANN])]))

    assert dataset.tweets.select("id", "text").rows() == [(SECOND, "RT @Ann: typed by hand")]
    assert dataset.retweets.is_empty()


@pytest.mark.parametrize(
    ("quoted", "quoted_text"),
    [
        (tweet(FIRST_ID, ANN, "Otters are back"), "Otters are back"),
        ({"_type": TYPE + "TweetRef", "id": FIRST_ID}, None),
        ({"_type": TYPE + "Tombstone", "id": FIRST_ID, "text": "This Tweet is unavailable.", "textLinks": None}, None),
    ],
    ids=["whole", "reference", "tombstone"],
)
def test_a_quote_names_the_quoted_tweet_even_if_it_is_unavailable(quoted, quoted_text):
    dataset = read(write("tweets.jsonl", [tweet(SECOND_ID, BOB, "Good news", 1, quotedTweet=quoted)]))

    assert pairs(dataset.quotes) == {(SECOND, FIRST)}
    assert dict(dataset.tweets.select("id", "text").rows()) == {FIRST: quoted_text, SECOND: "Good news"}


def test_a_reply_names_its_parent_and_the_parents_author():
    reply = tweet(SECOND_ID, BOB, "@Ann where?", conversationId=FIRST_ID, inReplyToTweetId=FIRST_ID, inReplyToUser=ANN)

    dataset = read(write("tweets.jsonl", [reply]))

    assert pairs(dataset.replies) == {(SECOND, FIRST)}
    assert pairs(dataset.posts) == {("1", FIRST), ("2", SECOND)}


def test_without_reply_fields_a_tweet_in_another_conversation_answers_an_unknown_tweet():
    reply = with_older_names(tweet(SECOND_ID, BOB, "@Ann where?", conversationId=FIRST_ID, mentionedUsers=[ANN]))
    del reply["inReplyToTweetId"]
    del reply["inReplyToUser"]

    dataset = read(write("tweets.jsonl", [reply]))

    # The conversation's first tweet need not be the one that is answered.
    parent = row(dataset.replies, source=SECOND)["target"]
    assert parent.startswith("unknown:")
    assert pairs(dataset.posts) == {("1", parent), ("2", SECOND)}


def test_the_profile_beside_the_latest_tweet_wins_whatever_the_order_of_lines():
    newer = tweet(SECOND_ID, user(1, "warden", followersCount=8), "Later", 5)
    older = tweet(FIRST_ID, user(1, "Ann", followersCount=9), "Earlier", 0)

    dataset = read(write("tweets.jsonl", [newer, older]))

    assert dataset.users.select("id", "screen_name", "followers").rows() == [("1", "warden", 8)]
