"""Writing datasets and results to a real Neo4j, and reading them back."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from polars.testing import assert_frame_equal

import groundswell
from groundswell.graph.local import bulk
from groundswell.graph.neo import batches

from dumps import dump_graph, read_stored
from samples import add_dataset, day, merge_in_order, tweet, user, village, write
from strategies import datasets


@settings(max_examples=10)
@given(first=datasets(), second=datasets())
def test_what_is_written_in_two_loads_reads_back_as_their_merge(graph, first, second):
    graph.query("MATCH (n) DETACH DELETE n", write=True)
    add_dataset(graph, first)
    assert read_stored(graph) == first
    add_dataset(graph, second)
    assert read_stored(graph) == merge_in_order([[first], [second]]).dataset


def test_the_importer_and_bolt_write_the_same_graph(graph, monkeypatch):
    awkward = write(
        "users.csv",
        'user_id,name,bio,Region: name,score\n1,"Say ""hi"",\nback\\slash\\", \\n ,north,1.5\n9,😀,"a\rb",,\n',
    )
    files = [
        *village(),
        awkward,
        write("edges.csv", "source,target,weight,time\n1,2,0.1,2024-03-05T01:02:03.456Z\n1,2,,\n"),
    ]
    graph.analyze(files, horizon="7d")
    monkeypatch.setattr(bulk, "WORTHWHILE_ROWS", 1)
    with groundswell.open("another workspace") as imported:
        assert "index" in imported.analyze(files, horizon="7d").summary["seconds"]
        assert dump_graph(imported) == dump_graph(graph)
        assert imported.loads()["number"].tolist() == graph.loads()["number"].tolist()
        assert "read" not in imported.export().summary["seconds"]
        later = write("later.jsonl", [tweet(200, user(2, "bob"), "hi @cai", day(21), mentions=[user(3, "cai")])])
        for each in (imported, graph):
            each.load(later)
            each.unload(awkward)
        assert dump_graph(imported) == dump_graph(graph)
    with groundswell.open("another workspace") as reopened:
        assert "read" not in reopened.export().summary["seconds"]


def test_files_in_another_order_and_loaded_twice_give_the_same_graph(graph):
    files = village()
    graph.load(files)
    expected = dump_graph(graph)
    graph.query("MATCH (n) DETACH DELETE n", write=True)
    for file in [*reversed(files), files[0]]:
        graph.load(file, reload=True)
    assert dump_graph(graph) == expected


def test_the_database_and_no_db_give_equal_tables(graph, memory, campaign):
    graph.load(campaign)
    with_database = graph.export(out="a").polars
    without = memory.export(campaign, out="b").polars
    assert with_database.keys() == without.keys()
    for name, table in with_database.items():
        assert_frame_equal(table, without[name], check_exact=True)


def test_the_next_analysis_follows_an_edit_made_with_cypher_and_a_repeated_load_does_not_undo_it(graph):
    files = village()
    assert graph.analyze(files).users.set_index("id").loc["1", "in_degree"] == 2
    graph.query("MATCH (u:User {id: '2'}) DETACH DELETE u", write=True)
    outcome = graph.export(files)
    assert outcome.summary["load"]["already_loaded"] == list(map(str, files))
    assert "2" not in set(outcome.users["id"])
    assert graph.query("MATCH (u:User {id: '1'}) RETURN u.in_degree AS n")["n"].tolist() == [1]


def test_a_new_analysis_replaces_the_old_and_leaves_a_users_own_things(graph):
    graph.analyze(village(), horizon="7d")
    graph.query(
        "MATCH (a:User {id: '1'}), (b:User {id: '6'}) SET a.note = 'mine' CREATE (a)-[:CLOSE_TO {mine: "
        "true}]->(b), (:Community {name: 'mine'})",
        write=True,
    )
    graph.analyze(as_of=day(0.75))
    ranked = graph.query("MATCH (u:User) WHERE u.pagerank IS NOT NULL RETURN u.id AS id ORDER BY id")
    assert ranked["id"].tolist() == ["1", "2", "3", "4", "5"]
    assert graph.query("MATCH (u:User) WHERE u.churned IS NOT NULL RETURN u").empty
    ties = graph.query("MATCH (a)-[r:CLOSE_TO]->(b) WHERE r.mine OR b.id = '6' RETURN a.note AS note")
    assert ties["note"].tolist() == ["mine"]
    own_or_empty = graph.query("MATCH (c:Community) WHERE c.name = 'mine' OR NOT (c)<-[:MEMBER_OF]-() RETURN c")
    assert len(own_or_empty) == 1


def test_community_ids_survive_more_data(graph):
    before = graph.analyze(village()).users.set_index("id")["community"]
    clique = "".join(f"{source},{target}\n" for source in range(20, 30) for target in range(20, source))
    crowd = write("crowd.csv", "source,target\n" + clique)
    after = graph.analyze(crowd, resolution=2).users.set_index("id")["community"]
    assert after[before.index].tolist() == before.tolist()
    assert after["20"] not in set(before)


def test_a_newer_format_is_refused_untouched(graph, server):
    graph.load(village())
    graph.query("MATCH (m:GroundswellMeta) SET m.format = 99", write=True)
    before = dump_graph(server)
    with (
        groundswell.open(graph.session.workspace.path) as newer,
        pytest.raises(groundswell.DatabaseError, match="format 99"),
    ):
        newer.load(write("edges.txt", "8 9\n"))
    assert dump_graph(server) == before


def make_random_edges():
    """Return enough edges to be written in parallel batches."""
    ends = np.random.default_rng(0).integers(3000, size=(26_000, 2))
    return pl.DataFrame(ends, ["source", "target"], orient="row")


def test_batches_of_edges_that_are_written_in_parallel_share_no_node():
    edges = make_random_edges()
    for one, other in batches.split_relationships(edges):
        assert min(one.height, other.height) > 0
        assert not set(one.to_numpy().ravel()) & set(other.to_numpy().ravel())


def test_edges_that_are_written_in_parallel_all_arrive(graph):
    edges = make_random_edges()
    graph.load(edges)
    stored = graph.query("MATCH (a)-[:INTERACTED]->(b) RETURN collect([toInteger(a.id), toInteger(b.id)]) AS pairs")
    assert sorted(stored["pairs"][0]) == sorted(edges.to_numpy().tolist())
