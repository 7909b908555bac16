"""The named Cypher queries, on the analysed village."""

import os
import time

import pytest

import groundswell
from groundswell.cypher.catalogue import read_named_queries

from samples import fetch_answer, village

# For each query, on the village: its parameters, the columns looked at, and their first rows.
EXPECTED = {
    "overview": (
        {},
        "users tweets retweets replies hashtags follows petitions communities",
        [(6, 13, 3, 3, 3, 3, 1, 2)],
    ),
    "activity": ({}, "posts", [(2,), (2,), (2,), (2,), (1,), (2,), (2,)]),
    "influencers": ({"limit": "2"}, "screen_name community", [("dee", "#soil"), ("Ann", "#otters #river")]),
    "brokers": ({}, "id betweenness", [("3", 0.6), ("4", 0.6)]),
    "most_active": ({"limit": 2}, "id posts", [("2", 3), ("3", 3)]),
    "user_profile": ({"user": "@ANN"}, "id followers posts", [("1", 10, 2)]),
    "user_posts": ({"user": "3", "limit": 2}, "id retweet", [("105", True), ("110", False)]),
    "closest_ties": ({"user": "bob"}, "screen_name", [("Ann",), ("cai",)]),
    "people_to_connect": ({"user": "dee"}, "rank id", [(1, "1"), (2, "2")]),
    "path_between": ({"source": "bob", "target": "1"}, "users", [(["bob", "Ann"],)]),
    "communities": ({}, "name size", [("#otters #river", 3), ("#soil", 3)]),
    "community_profile": ({"community": 1}, "name leaders", [("#soil", ["dee", "eli", "fay"])]),
    "community_members": ({}, "id", [("1",), ("2",), ("3",)]),
    "community_bridges": ({}, "name close_ties", [("#soil", 1)]),
    "top_hashtags": ({}, "hashtag uses", [("otters", 3), ("river", 2), ("soil", 2)]),
    "rising_hashtags": ({}, "hashtag", [("otters",)]),
    "hashtag_neighbours": ({"hashtag": "#River"}, "hashtag together", [("otters", 1), ("soil", 1)]),
    "hashtag_timeline": ({}, "uses", [(1,), (1,), (1,)]),
    "hashtag_users": ({}, "id uses", [("1", 2), ("3", 1)]),
    "top_tweets": ({}, "id retweets", [("101", 2), ("106", 1)]),
    "top_links": ({}, "url tweets", [("https://petitions.example.org/otters?utm_source=x", 1)]),
    "conversation": ({"tweet": "104"}, "id author", [("101", "Ann"), ("103", "bob"), ("104", "cai")]),
    "cascade": ({}, "user minutes_later", [("bob", 720), ("cai", 19 * 1440)]),
    "text_search": ({"text": 'weir" (the'}, "id", [("104",)]),
    "neighbours_leaving": ({}, "id neighbours_known", [("4", 3)]),
    "lapsed_influencers": ({}, "id", [("5",), ("6",)]),
    "top_petitions": ({}, "id sharers signers", [("p1", 3, 1)]),
    "petition_sharers": ({"petition": "p1"}, "user shares", [("1", 1), ("2", 1), ("3", 1)]),
}
# These are tested on the synthetic campaign, in tests/groundswell/test_whole.py.
ON_PREDICTIONS = (
    "at_risk community_risk likely_petitions people_to_ask recommended_petitions surprising_tweets topic_engagement "
    "top_events event_tweets segments"
).split()


@pytest.fixture(scope="module")
def village_graph(server, tmp_path_factory):
    """The shared server, holding only the village and its network analysis."""
    os.chdir(tmp_path_factory.mktemp("queries"))
    server.query("MATCH (n) DETACH DELETE n", write=True)
    server.analyze(village(), horizon="7d")
    return server


@pytest.mark.parametrize("name", EXPECTED)
def test_a_query_returns_the_expected_rows(village_graph, name):
    parameters, columns, rows = EXPECTED[name]
    answer = village_graph.query(name, parameters)[columns.split()].round(9)
    assert [tuple(row) for row in answer.to_numpy(object)] == rows


def test_the_ego_network_is_a_graph(village_graph):
    answer = fetch_answer(village_graph, "ego_network", user="ann")
    assert sorted(node["id"] for node in answer.nodes.values()) == ["1", "2", "3"]
    assert len(answer.relationships) == 6


def test_every_query_is_tested():
    assert set(read_named_queries()) == {*EXPECTED, "ego_network", *ON_PREDICTIONS}


def test_each_file_runs_as_it_is_and_answers_as_its_defaults_do(village_graph):
    for name in read_named_queries().keys() - set(ON_PREDICTIONS):
        pasted = fetch_answer(village_graph, read_named_queries()[name].text).rows
        assert pasted, name
        assert pasted == fetch_answer(village_graph, name).rows


def test_the_server_itself_refuses_a_write(village_graph):
    with pytest.raises(groundswell.DatabaseError, match="--write"):
        village_graph.query("MATCH (u:User) CALL (u) { SET u.x = 1 }")


def test_a_slow_query_stops_at_its_timeout(village_graph):
    with pytest.raises(groundswell.DatabaseError, match=r"stopped after 0\.2 seconds"):
        village_graph.query(
            "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b MATCH (u:User) RETURN sum(a + b)", timeout=0.2
        )
    time.sleep(0.1)
    assert len(village_graph.query("SHOW TRANSACTIONS")) == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"limit": "many"}, "takes a whole number"), ({"lmit": 3}, "has no parameter lmit. It has limit")],
)
def test_a_wrong_parameter_is_named(village_graph, parameters, message):
    with pytest.raises(groundswell.UsageError, match=message):
        village_graph.query("influencers", parameters)
