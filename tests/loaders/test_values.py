"""The kinds of fault that users report of other tools, each with its right value."""

import gzip
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from groundswell import InputError

from samples import day, from_frames, pairs, read, readings, retweet, row, tweet, user, write

INSTANT = datetime(2024, 1, 31, 14, 5, tzinfo=UTC)


def entities(text):
    dataset = from_frames([{"id": "1", "text": text}])
    return set(dataset.hashtags["name"]), set(dataset.mentions["target"]), set(dataset.links["url"])


def test_long_ids_stay_exact_in_a_column_with_blanks():
    dataset = read(
        write("a.csv", "id,text,reply_to_id\n1234567890123456789,a,\n1234567890123456790,b,1234567890123456789\n")
    )
    assert pairs(dataset.replies) == {("1234567890123456790", "1234567890123456789")}


def test_rounded_ids_are_recovered_from_the_address():
    table = "id,text,user,url\n1.23457E+18,a,ann,https://x.com/ann/status/1234567890123456789\n1.23457E+18,b,bob,https://twitter.com/bob/status/1234567890123456790\n"
    assert set(read(write("a.csv", table)).tweets["id"]) == {"1234567890123456789", "1234567890123456790"}


def test_rounded_ids_merge_nothing_and_the_summary_says_so():
    file = write("a.csv", "id,text,user_id,screen_name\n1.23457E+18,a,9.87654E+17,ann\n1.23457E+18,b,9.87654E+17,bob\n")
    dataset = read(file)
    assert (dataset.tweets.height, set(dataset.users["id"])) == (2, {"@ann", "@bob"})
    assert [count for note, count in readings(file)[0].ledger.notes.items() if "rounded" in note] == [4]


def test_a_pandas_column_of_floats_has_lost_its_ids_too(memory):
    frame = pd.DataFrame({"id": [1234567890123456789.0, 1234567890123456790.0, None], "text": ["a", "b", "c"]})
    assert memory.analyze(frame).tweets["id"].str.startswith("derived:").tolist() == [True] * 3


def test_a_cut_off_retweet_gets_its_originals_content_or_else_no_half_hashtag(memory):
    copy = {
        "id": "2",
        "user": "bob",
        "created_at": "2024-01-02",
        "text": "RT @ann: Come to the riverside meeting tonight #clean #Riv…",
    }
    original = {
        "id": "1",
        "user": "ann",
        "created_at": "2024-01-01",
        "text": "Come to the riverside meeting tonight #clean #RiverDay @cai",
    }
    assert set(from_frames([copy]).hashtags["name"]) == {"clean"}
    memory.load(pl.DataFrame([copy]))
    whole = row(memory.analyze(pl.DataFrame([original])).polars["tweets"], id="2")
    assert (whole["text"], whole["hashtags"], whole["mentions"], whole["retweet_of"]) == (
        original["text"],
        ["clean", "riverday"],
        ["@cai"],
        "1",
    )


def test_a_half_hashtag_that_the_file_lists_is_dropped_too():
    cut = tweet(2, user(2), "RT @ann: words #whole #ha…", tags=["whole", "ha"], mentions=[user(1, "ann")])
    archive = [
        write(
            "data/account.js",
            'window.YTD.account.part0 = [{"account": {"accountId": "2", "username": "bob", "email": "b@example.org"}}]',
        )
    ]
    del cut["user"]
    archive.append(
        write(
            "data/tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": cut | {"full_text": cut["text"]}}])
        )
    )
    dataset = read("data")
    assert (set(dataset.hashtags["name"]), dataset.mentions.height) == ({"whole"}, 0)
    assert set(dataset.posts["source"]) == {"1", "2"}


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("#किसान_आंदोलन", "किसान_आंदोलन"),
        ("#தமிழ்", "தமிழ்"),
        ("#ม็อบ", "ม็อบ"),
        ("＃東京", "東京"),
        ("#RStats #rstats", "rstats"),
        ("#Straße #STRASSE", "strasse"),
    ],
)
def test_hashtags_stay_whole_in_every_script(written, name):
    assert entities(f"see {written}!")[0] == {name}


def test_what_only_looks_like_a_mention_or_hashtag_is_none():
    assert entities("write a@b.org about page#part, #1 and (https://example.org/a#b).") == (
        set(),
        set(),
        {"https://example.org/a#b"},
    )


def test_html_escapes_are_undone():
    assert from_frames([{"id": "1", "text": "fish &amp; chips &lt;3"}]).tweets["text"][0] == "fish & chips <3"


def test_a_damaged_record_costs_only_itself():
    lines = [
        json.dumps(tweet(1, user(1), "one\u2028line", mentions=[{"screen_name": "noid"}]), ensure_ascii=False),
        '{"limit": {"track": 5}}',
        json.dumps(tweet(2, None)),
        '{"id": 3, "text": "half wri',
    ]
    file = write("a.jsonl", "\n".join(lines))
    dataset = read(file)
    assert (dict(dataset.tweets.select("id", "text").iter_rows()), pairs(dataset.mentions)) == (
        {"1": "one\u2028line", "2": "words"},
        {("1", "@noid")},
    )
    assert readings(file)[0].ledger.left_out == [(2, "stream notice"), (4, "not valid JSON")]
    with pytest.raises(InputError, match="line 4"):
        read(file, strict=True)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-31T14:05:00Z",
        "2024-01-31 15:05:00+01:00",
        "Wed Jan 31 14:05:00 +0000 2024",
        "1706709900",
        "1706709900000",
        "1706709900.0",
        "45322.5868055556",
        "31/01/2024 14:05",
        "1/31/24 2:05 PM",
        "2024-01-31 06:05:00 PST",
        "31 January 2024, 14:05",
    ],
)
def test_every_spelling_of_a_time_is_the_same_instant(spelling):
    assert from_frames([{"text": "a", "created_at": spelling}]).tweets["created_at"][0] == INSTANT


def test_a_time_without_a_zone_is_in_the_zone_given():
    assert (
        from_frames([{"text": "a", "created_at": "2024-01-31 15:05"}], timezone="Europe/Paris").tweets["created_at"][0]
        == INSTANT
    )


def test_an_ambiguous_date_names_the_option():
    rows = [{"text": "a", "created_at": "01/02/2024"}]
    with pytest.raises(InputError, match="--date-order"):
        from_frames(rows)
    assert from_frames(rows, date_order="dmy").tweets["created_at"][0].month == 2


CLEAN = 'id,screen_name,created_at,text\n1,ann,2024-01-01,"Hi, #you"\n2,bob,2024-01-02,@ann yes\n'


@pytest.mark.parametrize(
    "saved",
    [
        "id;screen_name;created_at;text\n1;ann;2024-01-01;Hi, #you\n2;bob;2024-01-02;@ann yes\n",
        "id\tscreen_name\tcreated_at\ttext\n1\tann\t2024-01-01\tHi, #you\n2\tbob\t2024-01-02\t@ann yes\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("id,screen_name,created_at,text", " ID , Screen Name,Created-At ,TEXT"),
        CLEAN.replace("\n2", "\n\n,,,\n2"),
        "Campaign export, March\n\n" + CLEAN,
        gzip.compress(CLEAN.encode()),
    ],
)
def test_how_a_table_was_saved_changes_nothing(saved):
    assert read(write("saved.csv", saved)) == read(write("clean.csv", CLEAN))


def test_every_kind_of_table_file_gives_the_same():
    frame = pd.read_csv(write("clean.csv", CLEAN), parse_dates=["created_at"])
    frame.to_excel("a.xlsx", index=False)
    frame.to_parquet("a.parquet")
    frame.to_json("a.json", orient="records", date_format="iso")
    assert read("a.xlsx") == read("a.parquet") == read("a.json") == read("clean.csv")


def test_map_settles_unknown_columns_and_extra_ones_are_kept():
    assert read(write("a.csv", "who,said\nann,hi\n"), map={"user": "who", "text": "said"}).posts[
        "source"
    ].to_list() == ["@ann"]
    person = row(read(write("users.csv", "user_id,Home town,age,pagerank,zip\n1,Leeds,40,0.5,01234\n")).users, id="1")
    assert (person["Home_town"], person["age"], person["imported_pagerank"], person["zip"]) == (
        "Leeds",
        40,
        0.5,
        "01234",
    )


def test_a_column_without_a_header_can_be_a_time_but_never_a_weight():
    assert (
        read(write("a.txt", "1 2 -5 1706709900\n2 3 4 1706709900\n")).interactions.select("at", "weight").rows()
        == [(INSTANT, None)] * 2
    )
    assert pairs(read(write("who-follows.txt", "1 2\n"), namespace="x").follows) == {("x:1", "x:2")}


@pytest.mark.parametrize(
    "link",
    ["http://example.org/p/1", "https://www.example.org/p/1/", "https://EXAMPLE.org/p/1?utm_source=a&recruiter=9#top"],
)
def test_a_petitions_address_matches_in_any_dress(link):
    petitions = [
        {"id": "a", "url": "https://example.org/p/1", "goal": 5},
        {"id": "b", "url": "https://example.org/p/10", "goal": 5},
    ]
    assert pairs(from_frames([{"id": "1", "text": f"sign {link}"}], petitions).shares) == {("1", "a")}


def test_private_things_are_never_loaded():
    def status(number, visibility):
        return {
            "uri": f"https://m.example/s/{number}",
            "visibility": visibility,
            "content": f"<p>{visibility}</p>",
            "account": {"url": "https://m.example/@ann"},
        }

    toots = write(
        "toots.jsonl", [status(number, each) for number, each in enumerate(["public", "unlisted", "private", "direct"])]
    )
    with zipfile.ZipFile("archive.zip", "w") as archive:
        archive.writestr(
            "data/account.js",
            'window.YTD.account.part0 = [{"account": {"accountId": "2", "username": "bob", "email": '
            '"secret@example.org"}}]',
        )
        archive.writestr(
            "data/direct-messages.js",
            'window.YTD.direct_messages.part0 = [{"dmConversation": {"messages": [{"text": "secret"}]}}]',
        )
        archive.writestr("data/follower.js", 'window.YTD.follower.part0 = [{"follower": {"accountId": "3"}}]')
    advert = {
        "source_platform": "twitter.com",
        "data": {"rest_id": "9", "promoted": True, "legacy": {"full_text": "secret advert"}},
    }
    dataset = read(toots, "archive.zip", write("capture.ndjson", [advert]))
    assert (set(dataset.tweets["text"]), pairs(dataset.follows)) == ({"public", "unlisted"}, {("3", "2")})
    assert "secret" not in str([frame.rows() for frame in dataset.tables().values()])


@pytest.mark.parametrize("order", [1, -1])
def test_a_delete_notice_removes_its_tweet_whatever_the_order(graph, order):
    doomed = tweet(1, user(1), "#gone", tags=["gone"])
    files = [
        write("a.jsonl", [doomed, retweet(2, user(2), doomed, day(1)), tweet(3, user(1))]),
        write("b.jsonl", [{"delete": {"status": {"id_str": "1"}}}]),
    ]
    for file in files[::order]:
        graph.load(file)
    assert graph.query("MATCH (n:Tweet|Hashtag) RETURN n.id AS id")["id"].tolist() == ["3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sku,price\nA1,3.5\n", "Expected tweets, users"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "Expected tweets|not utf-8"),
        ("", "is empty"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested more than 200"),
        (gzip.compress(b'{"id_str": "1", "text": "' + b"a" * (80 << 20)), "expands to over 500 times"),
        ("id,text\n1,caf\xe9\n".encode("cp1252"), "--encoding cp1252"),
    ],
    ids=range(6),
)
def test_a_file_that_cant_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(write("file.dat", content))


def test_the_summary_accounts_for_every_record_and_a_dry_run_writes_nothing(graph):
    file = write("a.csv", "id,user,text,created_at\n1,ann,hi,2024-01-01\n2,bob,ho,someday\n")
    dry = graph.load(file, dry_run=True).summary["load"]
    assert dry["files"][0]["columns"] == {"id": "id", "text": "text", "created_at": "created_at", "screen_name": "user"}
    assert graph.query("MATCH (n) RETURN n").empty
    summary = graph.load(file).summary["load"]
    assert (summary["records"], summary["nodes"]["Tweet"]["new"], summary["edges"]["POSTS"]["new"]) == (2, 1, 1)
    assert pl.read_csv(summary["rejects"]).rows() == [("a.csv", 3, "the time can't be read")]
    again = graph.load(write("b.csv", "id,text,retweet_count\n1,hi,4\n")).summary["load"]
    assert again["nodes"] == {"Tweet": {"new": 0, "updated": 1, "removed": 0}}
