"""The readers, on public files whose contents were counted independently and on generated ones."""

import csv
import gzip
import json
import random
from contextlib import suppress

import networkx as nx
import polars as pl
import pytest

import groundswell
from groundswell.graph.merge import merge

from fuzz import mangle
from samples import SHARED, day, pairs, read, readings, row, village, write

COUNTS_FILE = SHARED / "formats" / "counts.tsv"
COUNTS_LINES = COUNTS_FILE.read_text().splitlines() if COUNTS_FILE.exists() else []
INDEPENDENT_COUNTS = list(csv.DictReader(COUNTS_LINES, delimiter="\t"))
# Posts that the independent count includes and that are never loaded, and why.
LEFT_OUT = {
    "outbox.json.gz": (75, "a direct or followers-only post"),
    "zeeschuimer-export-twitter.com-2026-01-23T160038.ndjson.gz": (9, "advert"),
}
# Where the readers rightly differ from the independent count.
KNOWN_DIFFERENCES = {
    # A tweet in another tweet's conversation is a reply, though the file doesn't name its parent.
    "formats/snscrape/hansheng0512/text-query-tweets.json": {"replies": 6},
    "formats/snscrape/sknitd/text-query-tweets.json.gz": {"replies": 171},
    # A retweet of a quote is no quote: the original is.
    "formats/v1/twut/10-sample.jsonl": {"quotes": 0},
    "formats/v1/twut/500-sample.jsonl.gz": {"quotes": 22},
}


def read_text(path):
    content = path.read_bytes()
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    return content.decode("utf-8-sig")


def list_top_level_ids(path):
    """The ids of a file's own posts, without the embedded ones. They are found without the product's readers."""
    text = read_text(path)
    if ".csv" in path.name:
        ids = list_csv_ids(text)
    elif path.suffix == ".js":
        ids = list_json_ids(json.loads(text.partition("=")[2]))
    else:
        ids = list_json_ids(parse_json_or_lines(text))
    return sorted(set(ids))


def list_csv_ids(text):
    reader = csv.DictReader(text.splitlines(keepends=True))
    column = next(name for name in ("status_id", "id_str", "id") if name in reader.fieldnames)
    # rtweet puts an x before each id.
    return [record[column].lstrip("x") for record in reader]


def parse_json_or_lines(text):
    with suppress(ValueError):
        return json.loads(text)
    records = []
    for line in text.split("\n"):
        with suppress(ValueError):
            records.append(json.loads(line))
    return records


def list_json_ids(value):
    if isinstance(value, list):
        return [post_id for item in value for post_id in list_json_ids(item)]
    if not isinstance(value, dict):
        return []
    if "commit" in value:  # a Jetstream event
        commit = value["commit"]
        if commit["collection"] != "app.bsky.feed.post":
            return []
        return [f"at://{value['did']}/app.bsky.feed.post/{commit['rkey']}"]
    if "actor" in value:  # an item of a Mastodon outbox
        return [value["object"]["id"] if isinstance(value["object"], dict) else value["id"]]
    for envelope in ("data", "tweet", "post", "orderedItems", "statuses"):
        if value.get(envelope):
            return list_json_ids(value[envelope])
    for key in ("uri", "rest_id", "id_str", "id"):
        if key in value:
            return [str(value[key])] if value[key] else []
    return []


def edges_from(edges, ids):
    return edges.filter(pl.col("source").is_in(ids))


def edges_to(edges, ids):
    return edges.filter(pl.col("target").is_in(ids))


@pytest.mark.parametrize("counts", INDEPENDENT_COUNTS, ids=lambda counts: counts["file"].removeprefix("formats/"))
def test_a_public_file_matches_its_independent_counts(data, counts):
    path = data / counts["file"]
    dataset = read(path)
    ids = list_top_level_ids(path)
    posts = dataset.tweets.filter(pl.col("id").is_in(ids))
    left_out, reason = LEFT_OUT.get(path.name, (0, None))
    reasons = [why for _line, why in readings(path)[0].ledger.left_out]

    assert reasons.count(reason) == left_out
    assert posts.height == int(counts["distinct_posts"]) - left_out
    if left_out:
        # The other counts include the posts that are left out.
        return
    assert edges_to(dataset.posts, ids)["source"].n_unique() == int(counts["authors"] or 1)
    assert f"{posts['created_at'].max():%Y-%m-%d %H:%M}" == counts["last_utc"]
    # Responses were counted by record, so they can be compared only if no post is repeated.
    if counts["records"] == counts["distinct_posts"]:
        kinds = ("retweets", "replies", "quotes")
        found = {kind: edges_from(getattr(dataset, kind), ids).height for kind in kinds}
        expected = {kind: int(counts[kind]) for kind in kinds} | KNOWN_DIFFERENCES.get(counts["file"], {})
        assert found == expected


def collect_edges(dataset, ids):
    """The edges that the given posts state themselves, by kind."""
    responses = edges_from(pl.concat([dataset.retweets, dataset.replies, dataset.quotes]), ids)
    retweeted_ids = edges_from(dataset.retweets, ids)["target"].to_list()
    # The CSV names those mentioned by handle alone.
    handle = pl.col("target").replace(dataset.users["id"], dataset.users["handle"])
    return {
        "responses": pairs(responses),
        "authors": pairs(edges_to(dataset.posts, ids + responses["target"].to_list())),
        "hashtags": pairs(edges_from(dataset.tags, ids + retweeted_ids)),
        "mentions": pairs(edges_from(dataset.mentions, ids).with_columns(handle)),
    }


def test_json_and_its_csv_give_the_same_users_and_edges(data):
    json_path = data / "formats/v2/twarc-network/tweets.jsonl.gz"
    from_json = read(json_path)
    from_csv = read(data / "formats/twarc_csv/generated/twarc-network.csv.gz")
    # The JSON also has the whole of each tweet that is answered or quoted, so only the top-level posts are compared.
    ids = list_top_level_ids(json_path)

    assert collect_edges(from_json, ids) == collect_edges(from_csv, ids)
    merged = merge(from_csv, from_json).dataset
    assert set(merged.users["id"]) == set(from_json.users["id"])
    assert set(merged.tweets["id"]) == set(from_json.tweets["id"])


@pytest.mark.parametrize(
    ("path", "table", "count"),
    [
        ("corpora/hongkong_v2", "posts", 7919),
        ("corpora/pheme/who-follows-whom.tsv.gz", "follows", 94_353),
        ("interactions/CollegeMsg.txt.gz", "interactions", 59_835),
        ("petitions/wethepeople/petitions_complete.csv.gz", "petitions", 4095),
        ("petitions/changeorg_india.xlsx", "petitions", 3081),
        ("petitions/changeorg_api/api_updates.json.gz", "updates", 43),
        ("petitions/shared_on_twitter", "petitions", 199),
    ],
)
def test_a_public_data_set_has_its_published_size(data, path, table, count):
    found = getattr(read(data / path), table)
    if table == "posts":
        # The published size leaves out the tweets that are only referred to.
        ids = [tweet["id"] for file in (data / path).rglob("data_*") for tweet in json.loads(read_text(file))]
        found = edges_to(found, ids)
    assert found.height == count


def test_both_api_versions_of_one_campaign_give_the_same_graph():
    for version in ("v1", "v2"):
        groundswell.open().demo(raw=version, tweets=600, out=version)
    from_v1 = read("v1")
    from_v2 = read("v2")

    for table in ("posts", "retweets", "replies", "quotes", "mentions", "tags", "shares"):
        edges = pairs(getattr(from_v1, table))
        assert edges
        assert edges == pairs(getattr(from_v2, table))
    assert read("v1", "v2").tweets.height == 600


@pytest.mark.parametrize(
    "table",
    [
        "id,thread_id,timestamp,unix_timestamp,author,author_fullname,author_id,body,is_retweet,retweeted_user,is_reply,replied_user,hashtags,mentions\n"
        "5,5,2024-03-04 00:00:00,1709510400,bob,Bob B,2,RT @ann: hello #A,yes,ann,no,,A,ann\n",
        "id,time,created_at,from_user_name,text,retweet_count,to_user_name,in_reply_to_status_id,from_user_id,from_user_realname,from_user_followercount\n"
        "5,1709510400,2024-03-04 00:00:00,bob,RT @ann: hello #A,0,,,2,Bob B,7\n",
    ],
    ids=["4CAT", "DMI-TCAT"],
)
def test_a_retweet_is_read_from_a_capture_tools_table(table):
    dataset = read(write("export.csv", table))

    assert row(dataset.tweets, id="5")["created_at"] == day(0)
    assert row(dataset.users, id="2")["name"] == "Bob B"
    assert set(dataset.posts["source"]) == {"2", "@ann"}
    assert dataset.retweets.height == 1
    assert dataset.mentions.is_empty()
    assert set(dataset.hashtags["name"]) == {"a"}


@pytest.mark.parametrize("writer", [nx.write_gml, nx.write_graphml, nx.write_gexf])
def test_a_graph_file_gives_weighted_edges_and_node_attributes(writer):
    graph = nx.DiGraph([("a", "b", {"weight": 2.5})])
    graph.add_node("alone", team="red")
    writer(graph, "graph.txt")
    dataset = read("graph.txt")
    assert dataset.interactions.select("source", "target", "weight").rows() == [("a", "b", 2.5)]
    assert row(dataset.users, id="alone")["team"] == "red"


def test_mangled_files_give_data_or_a_message_but_never_a_traceback():
    samples = [file.read_bytes() for file in village()]
    rng = random.Random(0)
    outcomes = set()
    for _ in range(120):
        path = write("mangled", mangle(rng.choice(samples), rng))
        try:
            dataset = read(path)
        except groundswell.InputError:
            outcomes.add("refused")
        else:
            outcomes.add("loaded" if dataset.rows else "empty")
    assert outcomes >= {"loaded", "refused"}
