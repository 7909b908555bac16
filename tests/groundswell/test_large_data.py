"""Data that is divided, indexed and kept on disk gives the same results as data that is simply held in memory."""

import json

import pytest
from polars.testing import assert_frame_equal

import groundswell
from groundswell.graph.errors import InputError
from groundswell.graph.neo import indexes
from groundswell.loaders import read_json

from campaigns import treat_as_large
from dumps import dump_graph, fetch, read_all_bytes, read_all_text
from samples import day, readings, tweet, user, village, write


def export_in_two_loads(files):
    opened = groundswell.open(no_db=True)
    opened.load(files.write_tweets("early.jsonl", slice(1800)), files.others)
    opened.load(files.write_tweets("late.jsonl", slice(1500, None)))
    return opened.export().polars, opened.export(as_of=opened.export().tweets["created_at"].median()).polars


def test_every_exported_table_is_the_same(campaign_files, monkeypatch):
    expected = export_in_two_loads(campaign_files)
    treat_as_large(monkeypatch)
    for tables, expected_tables in zip(export_in_two_loads(campaign_files), expected, strict=True):
        assert tables.keys() == expected_tables.keys()
        for name, table in tables.items():
            assert_frame_equal(table, expected_tables[name], check_exact=True)


def status(number, reply_to=None):
    account = {"id": "1", "acct": "ann", "username": "ann", "url": "https://social.example.org/@ann"}
    return {
        "id": str(number),
        "uri": f"https://social.example.org/users/ann/statuses/{number}",
        "created_at": day(number).isoformat(),
        "content": f"<p>post {number}</p>",
        "visibility": "public",
        "account": account,
        "in_reply_to_id": reply_to,
    }


def write_awkward_records():
    """Records that depend on others far away in the file, and faults of each kind."""
    ann = user(1, "ann")
    records = [
        status(2, reply_to="1"),
        tweet(7, ann, "first words #old", day(0), ["old"]),
        {"source": "5", "target": "6"},
        tweet(8, ann, "no time", day(0)) | {"created_at": "soon"},
        {"limit": {"track": 3}},
        status(1),
        {"source": "6", "target": "7"},
        tweet(7, ann, "first words, corrected #new", day(0), ["new"]),
    ]
    return write("mixed.jsonl", "\n".join([*map(json.dumps, records), "not json", '{"id": 9, "te']))


def test_a_file_reads_the_same_in_chunks_of_one_record(monkeypatch):
    file = write_awkward_records()
    (whole,) = readings(file)
    monkeypatch.setattr(read_json, "CHARACTERS_PER_CHUNK", 1)
    (divided,) = readings(file)
    assert divided.rows == whole.rows
    assert divided.rows.replies["target"].to_list() == [status(1)["uri"]]
    assert divided.rows.tags["target"].to_list() == ["new"]
    assert sorted(divided.ledger.left_out) == sorted(whole.ledger.left_out)
    assert (divided.ledger.records, divided.ledger.format) == (10, whole.ledger.format)
    with pytest.raises(InputError, match="line 4: the time can't be read"):
        readings(file, strict=True)


def test_daily_updates_leave_the_graph_that_one_load_gives_and_never_read_it(graph, campaign_files, monkeypatch):
    days = [slice(2300), slice(2300, 2450), slice(2450, 2451), slice(2451, None)]
    files = [campaign_files.write_tweets(f"{number}.jsonl", rows) for number, rows in enumerate(days)]
    treat_as_large(monkeypatch)
    monkeypatch.setattr(indexes, "INDEXED_AT_LOAD_UP_TO", 0)
    with groundswell.open("daily") as keeper:
        for file in files:
            with groundswell.open("daily") as daily:
                assert "read" not in daily.analyze(file).summary["seconds"]
                keeper.query("RETURN 1")
        exported = keeper.export()
        assert not {"read", "network", "store"} & exported.summary["seconds"].keys()
        updated = dump_graph(keeper)
        stored = fetch(keeper, "MATCH (u:User)-[:MEMBER_OF]->(c) RETURN u.id, c.id, u.pagerank ORDER BY u.id")
    assert stored == [list(row) for row in exported.polars["users"].select("id", "community", "pagerank").rows()]

    # A community keeps its id from day to day, so only the ids may differ from those of a fresh analysis.
    graph.load(files)
    fresh = graph.analyze().polars["users"]
    assert_frame_equal(exported.polars["users"].drop("community"), fresh.drop("community"), check_exact=True)
    pairs = set(zip(exported.polars["users"]["community"], fresh["community"], strict=True))
    assert len(pairs) == fresh["community"].n_unique() == exported.polars["users"]["community"].n_unique()
    expected = dump_graph(graph)
    assert [edge for edge in updated["edges"] if "MEMBER_OF" not in edge] == [
        edge for edge in expected["edges"] if "MEMBER_OF" not in edge
    ]
    assert [node for node in updated["nodes"] if "'Tweet'" in node] == [
        node for node in expected["nodes"] if "'Tweet'" in node
    ]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_text_that_a_file_corrects_or_rejects_never_reaches_the_cache(graph, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(read_json, "CHARACTERS_PER_CHUNK", 2000)
    ann = user(1, "ann")
    posts = [tweet(100 + number, ann, f"an ordinary post about the river, {number}", day(0)) for number in range(30)]
    posts += [
        tweet(51, ann, "@yorick lives at 12 Secret Street", day(1)),
        tweet(51, ann, "I have taken that address down, and am sorry for having posted it", day(1)),
        tweet(52, ann, "@yorick works at 7 Secret Lane", day(1)) | {"created_at": "soon"},
    ]
    graph.analyze(write("posts.jsonl", posts))
    held = read_all_bytes(graph.session.workspace.path / "cache")
    assert b"taken that address down" in held
    assert b"Secret" not in held


def test_a_damaged_cache_is_made_again(graph):
    expected = graph.analyze(village()).polars["users"]
    workspace = graph.session.workspace.path
    for file in (workspace / "cache").rglob("users.arrow"):
        file.unlink()
        file.write_bytes(b"ARROW1")
    with groundswell.open(workspace) as reopened:
        assert {"read", "network"} <= reopened.export().summary["seconds"].keys()
        again = reopened.export()
        assert not {"read", "network"} & again.summary["seconds"].keys()
        assert_frame_equal(again.polars["users"], expected)
        assert reopened.load(write("more.csv", "source,target\n1,9\n")).summary["load"]["known_users"] == 1


@pytest.mark.slow
def test_forget_imports_the_graph_anew_until_a_user_has_written_to_it(monkeypatch):
    treat_as_large(monkeypatch)
    people = [user(number, name) for number, name in enumerate(["ann", "zelda_quux", "yorick_blip"], 1)]
    posts = [tweet(100 + number, each, f"secret phrase number {number}", day(0)) for number, each in enumerate(people)]
    with groundswell.open("workspace") as opened:
        opened.analyze(write("posts.jsonl", posts))
        opened.load(write("edges.csv", "source,target\n1,2\n1,3\n"))
        opened.forget("zelda_quux")
        assert opened.loads()["number"].tolist() == [1, 2]
        assert opened.results().empty
        opened.load(write("again.jsonl", posts[1:]))
        assert "read" not in opened.analyze().summary["seconds"]
        assert "quux" not in read_all_text(opened)
        held = read_all_bytes("workspace")
        assert b"secret phrase number 2" in held
        assert b"secret phrase number 1" not in held

        opened.query("MATCH (u:User {id: '1'}) SET u.note = 'mine'", write=True)
        opened.forget("yorick_blip")
        assert fetch(opened, "MATCH (u:User) RETURN u.id, u.note") == [["1", "mine"]]
        assert b"secret phrase number 2" not in read_all_bytes("workspace")
