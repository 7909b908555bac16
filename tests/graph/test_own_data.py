"""Nothing that a user made in the database is overwritten or removed, and none of it stops a command."""

import polars as pl
import pytest

import groundswell

from dumps import dump_graph, fetch, read_stored
from samples import tweet, user, village, write

STAFF = {"id": "staff-1", "community": "North branch", "contact": "555", "influence": "high"}
INDEXES = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name ORDER BY name"


@pytest.fixture
def blank(graph):
    """The shared server without our indexes. Those that a test makes are named `mine…`, and are dropped afterwards."""
    graph.db.reset()
    yield graph
    for (name,) in fetch(graph, INDEXES):
        if name.startswith("mine"):
            graph.query(f"DROP CONSTRAINT {name} IF EXISTS", write=True)
            graph.query(f"DROP INDEX {name} IF EXISTS", write=True)
    graph.db.reset()


def get_user(opened, key):
    return fetch(opened, "MATCH (u:User {id: $id}) RETURN properties(u)", id=key)[0][0]


@pytest.mark.parametrize("is_made_first", [True, False])
def test_properties_with_our_names_outlast_analyses_and_a_reset(graph, is_made_first):
    if not is_made_first:
        graph.analyze(village())
    graph.query("CREATE (u:User) SET u = $staff", staff=STAFF, write=True)
    assert "staff-1" in set(graph.analyze(village()).users["id"])
    graph.query("MATCH (u:User {id: '1'}) SET u.pagerank = 0.5", write=True)
    graph.analyze(resolution=3)
    assert STAFF.items() <= get_user(graph, "staff-1").items()
    assert get_user(graph, "1")["pagerank"] == 0.5
    graph.db.reset()
    remaining = [properties for (properties,) in fetch(graph, "MATCH (n) RETURN properties(n) ORDER BY n.id")]
    assert remaining == [{"id": "1", "pagerank": 0.5}, STAFF]


def test_a_value_that_a_result_happens_to_share_stays_the_users(graph, memory):
    posts = int(memory.analyze(village()).users.set_index("id").loc["1", "posts"])
    graph.query("CREATE (:User {id: '1', posts: $posts})", posts=posts, write=True)
    graph.analyze(village())
    graph.analyze(resolution=3)
    graph.db.reset()
    assert get_user(graph, "1") == {"id": "1", "posts": posts}


def test_a_reset_leaves_exactly_what_the_user_made_before_or_after_loading(graph):
    graph.query("CREATE (:User {id: 'theirs', name: 'here first'})-[:FOLLOWS]->(:User {id: '2'})", write=True)
    graph.analyze(village())
    graph.query(
        "MATCH (u:User {id: '1'})-[:MEMBER_OF]->(c) SET c.name = 'Renamed' "
        "CREATE (:Invoice {total: 5})-[:FOR]->(u), (:User {email: 'other app'}), (:Tweet {id: '9', text: 'mine'})",
        write=True,
    )
    graph.analyze(seed=1)
    graph.db.reset()
    remaining = [properties for (properties,) in fetch(graph, "MATCH (n) RETURN properties(n)")]
    expected = [{"id": "theirs", "name": "here first"}, {"id": "2"}, {"id": "1"}, {"total": 5}, {"email": "other app"}]
    expected += [{"id": "9", "text": "mine"}, {"id": 0, "name": "Renamed"}]
    assert sorted(map(str, map(sorted, map(dict.items, remaining)))) == sorted(
        str(sorted(each.items())) for each in expected
    )
    assert fetch(graph, "MATCH ()-[r]->() RETURN type(r) ORDER BY type(r)") == [["FOLLOWS"], ["FOR"]]


def test_a_users_indexes_serve_and_stay(blank):
    blank.query("CREATE INDEX mine_id FOR (u:User) ON (u.id)", write=True)
    blank.query("CREATE FULLTEXT INDEX mine_text FOR (t:Tweet) ON EACH [t.text]", write=True)
    blank.analyze(village())
    assert len(blank.query("text_search", text="weir")) == 1
    blank.db.reset()
    assert fetch(blank, INDEXES) == [["mine_id"], ["mine_text"]]


def test_nodes_that_share_a_key_count_as_one(blank, caplog):
    blank.query("CREATE (:User {id: '1', a: 1}), (:User {id: '1', b: 2})", write=True)
    assert len(blank.analyze(village()).users) == 6
    assert "Several User nodes have the id '1'" in caplog.text
    assert fetch(blank, "MATCH ()-[r:POSTS]->() RETURN count(r)") == [[13]]
    blank.db.reset()
    assert fetch(blank, "MATCH (n) RETURN count(n), collect(n.a), collect(n.b)") == [[2, [1], [2]]]
    assert fetch(blank, INDEXES) == []


def test_a_load_that_breaks_a_users_constraint_is_taken_back_whole(blank):
    blank.load(village())
    blank.query("CREATE CONSTRAINT mine_text FOR (t:Tweet) REQUIRE t.text IS UNIQUE", write=True)
    before = dump_graph(blank)
    again = write("again.jsonl", [tweet(300, user(1, "Renamed", followers_count=5), "Still here"), tweet(301, user(9))])
    with pytest.raises(groundswell.DatabaseError, match=r"The loads stay as they were.*Still here"):
        blank.load(again, write("users.csv", "user_id,location\n2,York\n"))
    assert dump_graph(blank) == before
    assert len(blank.loads()) == 4


@pytest.mark.parametrize(
    ("name", "value"),
    [("created_at", "5"), ("created_at", "'soon'"), ("created_at", "[1]"), ("retweets", "'many'"), ("text", "[1]")],
)
def test_a_value_of_another_type_is_named_and_kept(graph, caplog, name, value):
    files = village()
    graph.load(files)
    graph.query(f"MATCH (t:Tweet {{id: '111'}}) SET t.{name} = {value}", write=True)
    graph.analyze()
    assert f"Tweet '111' has the {name}" in caplog.text
    graph.unload(files[0])
    assert fetch(graph, f"MATCH (t:Tweet) RETURN t.id, t.{name} = {value}, size(keys(t))") == [["111", True, 2]]


def test_dates_and_numbers_in_other_forms_are_understood(graph):
    graph.query(
        "CREATE (:Tweet {id: '1', created_at: date('2024-03-04'), retweets: 2.0}), "
        "(:Tweet {id: '2', created_at: '2024-03-04T01:00:00+01:00', retweets: '2'}), (:Tweet {id: 3})",
        write=True,
    )
    tweets = graph.session.store.read_dataset().tweets
    assert (
        tweets.select(pl.col("created_at").dt.to_string("%F %T"), "retweets").rows() == [("2024-03-04 00:00:00", 2)] * 2
    )


def test_additions_follow_a_handle_to_its_id_and_back(graph):
    graph.load(pl.DataFrame({"id": ["1"], "screen_name": ["zoe"], "text": ["hi @amy"]}))
    graph.query(
        "MATCH (u:User {id: '@zoe'})-[p:POSTS]->(), (amy:User {id: '@amy'}) "
        "SET u:Volunteer, u.phone = '555', u.location = 'Mine', p.checked = true "
        "CREATE (u)-[:LEADS]->(:Team), (u)-[:KNOWS]->(amy), (u)-[:FOLLOWS]->(amy)",
        write=True,
    )
    before = dump_graph(graph)
    graph.load(write("a.jsonl", [tweet(2, user(7, "zoe", location="Loaded")), tweet(3, user(8, "amy"))]))
    found = fetch(
        graph,
        "MATCH (:Team)<-[:LEADS]-(u:Volunteer)-[p:POSTS {checked: true}]->(t), (u)-[:KNOWS]->(amy)<-[:FOLLOWS]-(u) "
        "RETURN u.id, u.phone, u.location, t.id, amy.id, COUNT { (:User) }",
    )
    assert found == [["7", "555", "Mine", "1", "8", 2]]
    graph.unload("a.jsonl")
    assert dump_graph(graph) == before


def test_a_relationship_with_a_users_property_stays_when_its_load_goes(graph):
    graph.load(write("edges.csv", "source,target\n1,2\n1,2\n2,3\n"))
    graph.query("MATCH ({id: '1'})-[r]->() WITH r LIMIT 1 SET r.checked = true", write=True)
    graph.unload(1)
    assert fetch(graph, "MATCH (a)-[r]->(b) RETURN a.id, r.checked, b.id, COUNT { (:User) }") == [["1", True, "2", 2]]
    assert graph.session.store.read_dataset() == read_stored(graph)


def test_an_edited_or_annotated_interaction_counts_once_whatever_happens_to_its_file(graph):
    file = write("edges.csv", "source,target,weight,time\n1,2,1,2024-01-01 10:00\n1,3,2,2024-01-01 10:00\n")
    graph.load(file)
    graph.query("MATCH ({id: '2'})<-[r]-(), ({id: '3'})<-[s]-() SET r.weight = 9, s.note = 'mine'", write=True)
    ties = "MATCH ()-[r]->(b) RETURN r.weight, r.note, r.at.hour ORDER BY b.id"
    for options in ({}, {"reload": True}):
        graph.load(file, timezone="Europe/Paris", **options)
        assert fetch(graph, ties) == [[9, None, 10], [2, "mine", 9]]
    graph.unload(file)
    graph.load(file, timezone="Europe/Paris")
    graph.load(write("other.csv", "user_id,bio\n1,hi\n"))
    assert [tie for tie in fetch(graph, ties) if tie[0] == 2] == [[2, "mine", 9]]


def test_an_imported_column_can_change_its_type_around_a_users_value(graph):
    graph.load(write("numbers.csv", "user_id,bio,ward\n1,a,5\n2,b,6\n"))
    graph.load(write("words.csv", "user_id,bio,ward\n3,c,north\n"))
    graph.query("MATCH (u:User {id: '2'}) SET u.ward = 'mine'", write=True)
    wards = "MATCH (u:User) RETURN u.ward ORDER BY u.id"
    assert fetch(graph, wards) == [["5"], ["mine"], ["north"]]
    graph.unload("words.csv")
    assert fetch(graph, wards) == [[5], ["mine"]]


def test_a_deletion_outlasts_later_loads_until_the_file_is_reloaded(graph):
    files = village()
    graph.load(files)
    whole = dump_graph(graph)
    graph.query("MATCH (u:User {id: '2'}) DETACH DELETE u", write=True)
    graph.load(write("other.csv", "source,target\n8,9\n"))
    graph.unload("other.csv")
    assert fetch(graph, "MATCH (u:User {id: '2'}) RETURN u") == []
    graph.load(files, reload=True)
    assert dump_graph(graph) == whole
