"""Ids, text, times and files that other tools are known to misread, each with the value that it should give."""

import gzip
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from groundswell import InputError
from groundswell.loaders.option_tables import read_events
from groundswell.loaders.options import LoadOptions

from samples import day, from_frames, pairs, read, readings, retweet, row, tweet, user, write

INSTANT = datetime(2024, 1, 31, 14, 5, tzinfo=UTC)
CLEAN_CSV = 'id,screen_name,created_at,text\n1,ann,2024-01-01,"Hi, #you"\n2,bob,2024-01-02,@ann yes\n'
BOBS_ACCOUNT = {"account": {"accountId": "2", "username": "bob", "email": "secret@example.org"}}


def read_text(text):
    """Load one post that has this text."""
    return from_frames([{"id": "1", "text": text}])


def read_time(cell, **options):
    """Load one post that has this time, and return the time as it was parsed."""
    return from_frames([{"text": "a", "created_at": cell}], **options).tweets["created_at"].item()


def archive_script(name, record):
    """Return the content of a Twitter account archive's file that holds one record."""
    return f"window.YTD.{name}.part0 = {json.dumps([record])}"


def test_long_ids_stay_exact_in_a_column_with_blanks():
    file = write("a.csv", "id,text,reply_to_id\n1234567890123456789,a,\n1234567890123456790,b,1234567890123456789\n")
    assert pairs(read(file).replies) == {("1234567890123456790", "1234567890123456789")}


def test_rounded_ids_are_recovered_from_the_tweets_url():
    file = write(
        "a.csv",
        "id,text,user,url\n"
        "1.23457E+18,a,ann,https://x.com/ann/status/1234567890123456789\n"
        "1.23457E+18,b,bob,https://twitter.com/bob/status/1234567890123456790\n",
    )
    assert set(read(file).tweets["id"]) == {"1234567890123456789", "1234567890123456790"}


def test_equal_rounded_ids_are_not_merged_and_are_counted_in_a_note():
    file = write("a.csv", "id,text,user_id,screen_name\n1.23457E+18,a,9.87654E+17,ann\n1.23457E+18,b,9.87654E+17,bob\n")
    dataset = read(file)
    assert dataset.tweets.height == 2
    assert set(dataset.users["id"]) == {"@ann", "@bob"}
    notes = readings(file)[0].ledger.notes
    assert [count for note, count in notes.items() if "rounded" in note] == [4]


def test_long_ids_in_a_pandas_column_of_floats_count_as_rounded(memory):
    frame = pd.DataFrame({"id": [1234567890123456789.0, 1234567890123456790.0, None], "text": ["a", "b", "c"]})
    ids = memory.analyze(frame).tweets["id"]
    assert ids.str.startswith("derived:").tolist() == [True, True, True]


CUT_OFF_RETWEET = {
    "id": "2",
    "user": "bob",
    "created_at": "2024-01-02",
    "text": "RT @ann: Come to the riverside meeting tonight #clean #Riv…",
}


def test_half_a_hashtag_at_the_end_of_a_cut_off_retweet_is_dropped():
    assert set(from_frames([CUT_OFF_RETWEET]).hashtags["name"]) == {"clean"}


def test_a_cut_off_retweet_gets_the_content_of_an_original_that_is_loaded_later(memory):
    original = {
        "id": "1",
        "user": "ann",
        "created_at": "2024-01-01",
        "text": "Come to the riverside meeting tonight #clean #RiverDay @cai",
    }
    memory.load(pl.DataFrame([CUT_OFF_RETWEET]))
    tweets = memory.analyze(pl.DataFrame([original])).polars["tweets"]
    completed = row(tweets, id="2")
    assert completed["text"] == original["text"]
    assert completed["hashtags"] == ["clean", "riverday"]
    assert completed["mentions"] == ["@cai"]
    assert completed["retweet_of"] == "1"


def test_half_a_hashtag_is_dropped_even_if_the_file_lists_it():
    cut_off = tweet(2, user(2), "RT @ann: words #whole #ha…", tags=["whole", "ha"], mentions=[user(1, "ann")])
    # An archive's tweets have `full_text`, and don't name their author.
    cut_off["full_text"] = cut_off["text"]
    del cut_off["user"]
    write("data/account.js", archive_script("account", BOBS_ACCOUNT))
    write("data/tweets.js", archive_script("tweets", {"tweet": cut_off}))
    dataset = read("data")
    assert set(dataset.hashtags["name"]) == {"whole"}
    assert dataset.mentions.is_empty()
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
    assert set(read_text(f"see {written}!").hashtags["name"]) == {name}


def test_email_addresses_url_fragments_and_numbers_are_not_mentions_or_hashtags():
    dataset = read_text("write a@b.org about page#part, #1 and (https://example.org/a#b).")
    assert dataset.hashtags.is_empty()
    assert dataset.mentions.is_empty()
    assert set(dataset.links["url"]) == {"https://example.org/a#b"}


def test_html_escapes_are_undone():
    assert read_text("fish &amp; chips &lt;3").tweets["text"].item() == "fish & chips <3"


def test_a_damaged_record_is_left_out_and_the_others_load_unless_strict():
    # U+2028 separates lines in Unicode, but not in JSON Lines.
    with_line_separator = tweet(1, user(1), "one\u2028line", mentions=[{"screen_name": "noid"}])
    lines = [
        json.dumps(with_line_separator, ensure_ascii=False),
        '{"limit": {"track": 5}}',
        json.dumps(tweet(2, None)),
        '{"id": 3, "text": "half wri',
    ]
    file = write("a.jsonl", "\n".join(lines))
    dataset = read(file)
    assert dict(dataset.tweets.select("id", "text").iter_rows()) == {"1": "one\u2028line", "2": "words"}
    assert pairs(dataset.mentions) == {("1", "@noid")}
    assert readings(file)[0].ledger.left_out == [(2, "stream notice"), (4, "not valid JSON")]
    with pytest.raises(InputError, match="line 4"):
        read(file, strict=True)


@pytest.mark.parametrize(
    "cell",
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
def test_every_format_of_a_time_gives_the_same_instant(cell):
    assert read_time(cell) == INSTANT


def test_a_time_without_a_zone_is_in_the_zone_given():
    assert read_time("2024-01-31 15:05", timezone="Europe/Paris") == INSTANT


def test_an_ambiguous_date_is_refused_until_date_order_is_given():
    with pytest.raises(InputError, match="--date-order"):
        read_time("01/02/2024")
    assert read_time("01/02/2024", date_order="dmy").month == 2


SAVED_VARIANTS = {
    "semicolons": "id;screen_name;created_at;text\n1;ann;2024-01-01;Hi, #you\n2;bob;2024-01-02;@ann yes\n",
    "tabs": "id\tscreen_name\tcreated_at\ttext\n1\tann\t2024-01-01\tHi, #you\n2\tbob\t2024-01-02\t@ann yes\n",
    "byte-order mark and CRLF": "\ufeff" + CLEAN_CSV.replace("\n", "\r\n"),
    "untidy header": CLEAN_CSV.replace("id,screen_name,created_at,text", " ID , Screen Name,Created-At ,TEXT"),
    "empty rows": CLEAN_CSV.replace("\n2", "\n\n,,,\n2"),
    "title": "Campaign export, March\n\n" + CLEAN_CSV,
    "gzip": gzip.compress(CLEAN_CSV.encode()),
}


@pytest.mark.parametrize("variant", SAVED_VARIANTS)
def test_how_a_table_was_saved_changes_nothing(variant):
    assert read(write("saved.csv", SAVED_VARIANTS[variant])) == read(write("clean.csv", CLEAN_CSV))


def test_xlsx_parquet_json_and_csv_give_the_same_dataset():
    frame = pd.read_csv(write("clean.csv", CLEAN_CSV), parse_dates=["created_at"])
    frame.to_excel("a.xlsx", index=False)
    frame.to_parquet("a.parquet")
    frame.to_json("a.json", orient="records", date_format="iso")
    assert read("a.xlsx") == read("a.parquet") == read("a.json") == read("clean.csv")


def test_map_names_columns_that_are_not_recognised():
    dataset = read(write("a.csv", "who,said\nann,hi\n"), map={"user": "who", "text": "said"})
    assert dataset.posts["source"].to_list() == ["@ann"]


def test_extra_columns_of_users_are_kept_with_their_types(memory):
    file = write("users.csv", "user_id,Home town,age,pagerank,zip\n1,Leeds,40,0.5,01234\n")
    memory.load(file)
    person = row(memory.session.store.read_dataset().users, id="1")
    assert person["Home_town"] == "Leeds"
    assert person["age"] == 40
    assert person["imported_pagerank"] == 0.5
    assert person["zip"] == "01234"


def test_a_column_without_a_header_is_guessed_to_be_a_time_but_not_a_weight():
    interactions = read(write("a.txt", "1 2 -5 1706709900\n2 3 4 1706709900\n")).interactions
    assert interactions.select("at", "weight").rows() == [(INSTANT, None), (INSTANT, None)]


def test_an_edge_list_with_follow_in_its_name_gives_follows_in_the_namespace():
    dataset = read(write("who-follows.txt", "1 2\n"), namespace="x")
    assert pairs(dataset.follows) == {("x:1", "x:2")}


@pytest.mark.parametrize(
    "link",
    ["http://example.org/p/1", "https://www.example.org/p/1/", "https://EXAMPLE.org/p/1?utm_source=a&recruiter=9#top"],
)
def test_a_link_matches_a_petition_despite_scheme_www_case_and_tracking(link):
    posts = [{"id": "1", "text": f"sign {link}"}]
    petitions = [
        {"id": "a", "url": "https://example.org/p/1", "goal": 5},
        {"id": "b", "url": "https://example.org/p/10", "goal": 5},
    ]
    assert pairs(from_frames(posts, petitions).shares) == {("1", "a")}


def test_private_posts_direct_messages_email_addresses_and_adverts_are_never_loaded():
    statuses = [
        {
            "uri": f"https://m.example/s/{number}",
            "visibility": visibility,
            "content": f"<p>{visibility}</p>",
            "account": {"url": "https://m.example/@ann"},
        }
        for number, visibility in enumerate(["public", "unlisted", "private", "direct"])
    ]
    conversation = {"dmConversation": {"messages": [{"text": "secret"}]}}
    with zipfile.ZipFile("archive.zip", "w") as archive:
        archive.writestr("data/account.js", archive_script("account", BOBS_ACCOUNT))
        archive.writestr("data/direct-messages.js", archive_script("direct_messages", conversation))
        archive.writestr("data/follower.js", archive_script("follower", {"follower": {"accountId": "3"}}))
    advert = {
        "source_platform": "twitter.com",
        "data": {"rest_id": "9", "promoted": True, "legacy": {"full_text": "secret advert"}},
    }
    dataset = read(write("toots.jsonl", statuses), "archive.zip", write("capture.ndjson", [advert]))
    assert set(dataset.tweets["text"]) == {"public", "unlisted"}
    assert pairs(dataset.follows) == {("3", "2")}
    assert "secret" not in str([frame.rows() for frame in dataset.tables().values()])


@pytest.mark.parametrize("notice_first", [False, True])
def test_a_delete_notice_removes_its_tweet_whatever_the_order(graph, notice_first):
    deleted = tweet(1, user(1), "#gone", tags=["gone"])
    tweets = write("a.jsonl", [deleted, retweet(2, user(2), deleted, day(1)), tweet(3, user(1))])
    notice = write("b.jsonl", [{"delete": {"status": {"id_str": "1"}}}])
    files = [notice, tweets] if notice_first else [tweets, notice]
    for file in files:
        graph.load(file)
    assert graph.query("MATCH (n:Tweet|Hashtag) RETURN n.id AS id")["id"].tolist() == ["3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("sku,price\nA1,3.5\n", "Expected tweets, users", id="unknown table"),
        pytest.param(b"\x89PNG\r\n\x1a\n\x00\x00", "Expected tweets|not utf-8", id="image"),
        pytest.param("", "is empty", id="empty"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, "nested more than 200", id="deep nesting"),
        pytest.param(
            gzip.compress(b'{"id_str": "1", "text": "' + b"a" * (80 << 20)),
            "expands to over 500 times",
            id="huge expansion",
        ),
        pytest.param("id,text\n1,caf\xe9\n".encode("cp1252"), "--encoding cp1252", id="other encoding"),
    ],
)
def test_a_file_that_cant_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(write("file.dat", content))


CSV_WITH_A_BAD_TIME = "id,user,text,created_at\n1,ann,hi,2024-01-01\n2,bob,ho,someday\n"


def test_a_dry_run_shows_the_columns_and_writes_nothing(graph):
    summary = graph.load(write("a.csv", CSV_WITH_A_BAD_TIME), dry_run=True).summary["load"]
    columns = summary["files"][0]["columns"]
    assert columns == {"id": "id", "text": "text", "created_at": "created_at", "screen_name": "user"}
    assert graph.query("MATCH (n) RETURN n").empty


def test_the_summary_counts_new_rejected_and_updated_records(graph):
    first = graph.load(write("a.csv", CSV_WITH_A_BAD_TIME)).summary["load"]
    assert first["records"] == 2
    assert first["nodes"]["Tweet"]["new"] == 1
    assert first["edges"]["POSTS"]["new"] == 1
    assert pl.read_csv(first["rejects"]).rows() == [("a.csv", 3, "the time can't be read")]

    second = graph.load(write("b.csv", "id,text,retweet_count\n1,hi,4\n")).summary["load"]
    assert second["nodes"] == {"Tweet": {"new": 0, "updated": 1, "removed": 0}}


def test_every_line_that_an_unclosed_quote_swallows_is_reported():
    (reading,) = readings(write("posts.csv", 'id,text\n1,a\n2,"b\n3,c\n4,d\n'))
    assert [line for line, _ in reading.ledger.left_out] == [3, 4, 5]


@pytest.mark.parametrize(
    ("zone", "end"),
    [(None, "2024-04-03T00:00Z"), ("+02:00", "2024-04-02T22:00Z"), ("Europe/Paris", "2024-04-02T22:00Z")],
)
def test_an_events_last_day_is_included_in_any_zone(zone, end):
    file = write("events.csv", "hashtag,start,end\notters,2024-03-30,2024-04-02\n")
    assert read_events(file, LoadOptions(timezone=zone))["end"].item() == datetime.fromisoformat(end)
