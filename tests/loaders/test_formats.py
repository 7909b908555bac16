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

from samples import SHARED, day, pairs, read, readings, row, village, write

COUNTS = SHARED / "formats" / "counts.tsv"
ROWS = list(csv.DictReader(COUNTS.read_text().splitlines(), delimiter="\t")) if COUNTS.exists() else []
# Posts that the independent count includes and that are never loaded, and why.
LEFT_OUT = {
    "outbox.json.gz": (75, "a direct or followers-only post"),
    "zeeschuimer-export-twitter.com-2026-01-23T160038.ndjson.gz": (9, "advert"),
}
EXPLAINED = {
    # A tweet in another tweet's conversation is a reply, though the file doesn't name its parent.
    "formats/snscrape/hansheng0512/text-query-tweets.json": {"replies": 6},
    "formats/snscrape/sknitd/text-query-tweets.json.gz": {"replies": 171},
    # A retweet of a quote is no quote: the original is.
    "formats/v1/twut/10-sample.jsonl": {"quotes": 0},
    "formats/v1/twut/500-sample.jsonl.gz": {"quotes": 22},
}


def content_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode("utf-8-sig")


def top_level_ids(path):
    """The ids of a file's own records, found without the product's readers."""
    text = content_of(path)
    if ".csv" in path.name:
        rows = list(csv.DictReader(text.splitlines(keepends=True)))
        return {next(each[key] for key in ("status_id", "id_str", "id") if key in each).lstrip("x") for each in rows}
    try:
        records = json.loads(text.partition("=")[2] if path.suffix == ".js" else text)
    except ValueError:
        records = []
        for line in text.split("\n"):
            with suppress(ValueError):
                records.append(json.loads(line))
    ids, pending = set(), [records]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            if "commit" in item:
                ids |= (
                    {f"at://{item['did']}/app.bsky.feed.post/{item['commit']['rkey']}"}
                    if item["commit"]["collection"] == "app.bsky.feed.post"
                    else set()
                )
            elif "actor" in item:
                ids.add(item["object"]["id"] if isinstance(item["object"], dict) else item["id"])
            elif inner := next(
                (item[key] for key in ("data", "tweet", "post", "orderedItems", "statuses") if item.get(key)), None
            ):
                pending.append(inner)
            elif own := next((item[key] for key in ("uri", "rest_id", "id_str", "id") if key in item), None):
                ids.add(str(own))
    return ids


@pytest.mark.parametrize("counts", ROWS, ids=lambda counts: counts["file"].removeprefix("formats/"))
def test_the_independent_counts_are_matched(data, counts):
    path = data / counts["file"]
    dataset, own = read(path), pl.Series(sorted(top_level_ids(path))).implode()
    posts = dataset.tweets.filter(pl.col("id").is_in(own))
    left_out, reason = LEFT_OUT.get(path.name, (0, None))
    assert [why for _, why in readings(path)[0].ledger.left_out].count(reason) == left_out
    assert posts.height == int(counts["distinct_posts"]) - left_out
    if left_out:
        return
    assert dataset.posts.filter(pl.col("target").is_in(own))["source"].n_unique() == int(counts["authors"] or 1)
    assert f"{posts['created_at'].max():%Y-%m-%d %H:%M}" == counts["last_utc"]
    if counts["records"] == counts["distinct_posts"]:
        found = {
            kind: getattr(dataset, kind).filter(pl.col("source").is_in(own)).height
            for kind in ("retweets", "replies", "quotes")
        }
        assert found == {kind: int(counts[kind]) for kind in found} | EXPLAINED.get(counts["file"], {})


def test_json_and_its_csv_give_the_same_users_and_edges(data):
    path = data / "formats/v2/twarc-network/tweets.jsonl.gz"
    from_json, from_csv = read(path), read(data / "formats/twarc_csv/generated/twarc-network.csv.gz")
    own = pl.Series(sorted(top_level_ids(path))).implode()

    def edges(dataset):
        """What the 500 posts say. The JSON also gives the tweets that they answer or quote, whole."""
        spoken = pl.concat([own.explode(), dataset.retweets.filter(pl.col("source").is_in(own))["target"]]).implode()
        responses = pl.concat([dataset.retweets, dataset.replies, dataset.quotes]).filter(pl.col("source").is_in(own))
        authors = dataset.posts.filter(
            pl.col("target").is_in(own) | pl.col("target").is_in(responses["target"].implode())
        )
        # The CSV names those mentioned by handle alone.
        mentions = dataset.mentions.filter(pl.col("source").is_in(own)).with_columns(
            pl.col("target").replace(dataset.users["id"], dataset.users["handle"])
        )
        return [
            pairs(frame)
            for frame in (responses, authors, dataset.tags.filter(pl.col("source").is_in(spoken)), mentions)
        ]

    for one, other in zip(edges(from_json), edges(from_csv), strict=True):
        assert one == other
    both = merge(from_csv, from_json).dataset
    assert (set(both.users["id"]), set(both.tweets["id"])) == (set(from_json.users["id"]), set(from_json.tweets["id"]))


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
def test_published_sizes(data, path, table, count):
    dataset = read(data / path)
    found = getattr(dataset, table)
    if table == "posts":
        own = [each["id"] for file in (data / path).rglob("data_*") for each in json.loads(content_of(file))]
        found = found.filter(pl.col("target").is_in(own))
    assert found.height == count


def test_both_api_versions_of_one_campaign_give_the_same_graph():
    for version in ("v1", "v2"):
        groundswell.open().demo(raw=version, tweets=600, out=version)
    one, other = read("v1"), read("v2")
    for name in ("posts", "retweets", "replies", "quotes", "mentions", "tags", "shares"):
        assert pairs(getattr(one, name)) == pairs(getattr(other, name)) != set()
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
def test_tables_of_capture_tools(table):
    dataset = read(write("export.csv", table))
    assert (row(dataset.tweets, id="5")["created_at"], row(dataset.users, id="2")["name"]) == (day(0), "Bob B")
    assert (
        set(dataset.posts["source"]),
        dataset.retweets.height,
        dataset.mentions.height,
        set(dataset.hashtags["name"]),
    ) == ({"2", "@ann"}, 1, 0, {"a"})


@pytest.mark.parametrize("writer", [nx.write_gml, nx.write_graphml, nx.write_gexf])
def test_graph_files(writer):
    graph = nx.DiGraph([("a", "b", {"weight": 2.5})])
    graph.add_node("alone", team="red")
    writer(graph, "graph.txt")
    dataset = read("graph.txt")
    assert dataset.interactions.select("source", "target", "weight").rows() == [("a", "b", 2.5)]
    assert row(dataset.users, id="alone")["team"] == "red"


def test_mangled_files_give_data_or_a_message_but_never_a_traceback():
    from fuzz import mangled

    samples, chance, outcomes = [file.read_bytes() for file in village()], random.Random(0), set()
    for _ in range(120):
        try:
            outcomes.add(bool(read(write("mangled", mangled(chance.choice(samples), chance))).rows))
        except groundswell.InputError:
            outcomes.add("refused")
    assert outcomes >= {True, "refused"}
