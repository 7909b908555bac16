"""What version 0.1 stored still opens. The files in tests/support were made by it, and must never change."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import groundswell

from dumps import dump_graph, fetch, read_all_text
from samples import ROOT, tweet, user, village, write

SUPPORT = ROOT / "tests/support"


def store_old_record(graph, name, details):
    """Record a result as format 1 did, as being of the present data."""
    record = {
        "fingerprint": graph.session.store.read_dataset().fingerprint,
        "settings": {"since": None, "as_of": None, "horizon": None, "seed": 0},
        "details": details,
        "finished": True,
    }
    query = "CREATE (:GroundswellAnalysis {name: $name, record: $record})"
    graph.query(query, name=name, record=json.dumps(record), write=True)


def test_a_graph_opens_with_its_columns_loads_and_community_ids(graph):
    graph.query(SUPPORT / "format_1.cypher", write=True)
    outcome = graph.export()
    users = outcome.users[["id", "followers", "team", "community"]].values.tolist()
    assert users == [["1", 10, "red", 7], ["@bob", 3, "blue", 7]]
    assert outcome.ties["weight"].tolist() == [1]
    assert outcome.petitions["shares"].tolist() == [2]
    assert graph.loads()["file"].tolist() == ["old.jsonl"]
    assert graph.results()["settings"][0]["horizon"] == "7d"
    assert graph.query("MATCH (m:GroundswellMeta) RETURN m.format AS format")["format"].tolist() == [2]


@pytest.mark.slow
def test_a_backup_opens_whole_and_its_loads_go_on():
    """It has the village, two small tables, a user's own additions, an analysis, and a forgotten user 77."""
    with groundswell.open("restored") as opened:
        opened.db.restore(SUPPORT / "format_1_backup.zip")
        data = "MATCH (n:!(GroundswellLoad|GroundswellFile|GroundswellMeta|GroundswellAnalysis)) RETURN count(n)"
        assert fetch(opened, data + ", COUNT { ()-->() }") == [[29, 58]]
        (key,) = json.loads(Path("restored/secrets/forgotten").read_text())
        assert key not in read_all_text(opened)
        assert opened.export(pseudonymise=True).users["id"].min() == "u_13e2b6da43b097360aeb"

        assert len(opened.load(village()).summary["load"]["already_loaded"]) == 4
        whole = dump_graph(opened)
        opened.load(write("team.csv", "user_id,bio,team\n1,Otter fan,blue\n"))
        opened.load(write("later.jsonl", [tweet(901, user(77, "back_again"))]))
        assert fetch(opened, "MATCH (u:User) WHERE u.id IN ['1', '77'] RETURN u.team") == [["blue"]]
        opened.unload(8, 9)
        assert dump_graph(opened) == whole
        opened.load(write("edges.csv", "source,target,weight\n1,2,5\n2,3,1\n"))
        assert fetch(opened, "MATCH ()-[r:INTERACTED]->() RETURN sum(r.weight)") == [[6]]

        with pytest.raises(groundswell.UsageError, match="unload 2 1 3 4 5 6 7"):
            opened.unload("team.csv")
        opened.db.reset()
        left = fetch(opened, "MATCH (a)-[r]->(b) RETURN labels(a), properties(a), type(r), properties(b) ORDER BY a.id")
        assert left == [
            [["User", "Volunteer"], {"id": "1", "contact": "555"}, "LEADS", {"tags": ["a"]}],
            [["User"], {"id": "staff-1", "name": "Here first", "community": "North branch"}, "KNOWS", {"id": "2"}],
        ]
        assert fetch(opened, "MATCH (n) RETURN count(n)") == [[4]]


def test_a_prediction_is_exported_and_reported_until_the_data_changes_and_forget_removes_it(graph, open_remote):
    tweets, *others = village()
    graph.load(tweets)
    graph.query("MATCH (u:User {id: '1'}) SET u.p_join = 0.25", write=True)
    store_old_record(graph, "participation", {"says": ["Who joins: an old sentence."], "method": "An old method."})
    assert graph.run(no_predict=True, out="out").users.set_index("id")["p_join"].dropna().to_dict() == {"1": 0.25}
    assert "Who joins: an old sentence." in Path("out/report.html").read_text()

    graph.load(others)
    assert "p_join" not in graph.export().users
    assert graph.results().set_index("analysis").loc["event_engagement", "reason"] == "data_changed"

    open_remote().forget("fay")
    assert graph.query("MATCH (n) WHERE n:GroundswellAnalysis OR n.p_join IS NOT NULL RETURN n").empty


def test_the_upgrade_cleans_what_was_left_of_a_forgotten_user(graph, open_remote):
    graph.query(SUPPORT / "format_1.cypher", write=True)
    handle = hashlib.blake2b(b"zelda_q", key=b"secret", person=b"handles", digest_size=12).hexdigest()
    cypher = "MATCH (m:GroundswellMeta), (u:User {id: '1'}) SET m.forgotten = $list, u.name = 'Fan of @Zelda_Q'"
    graph.query(cypher, list=json.dumps({"secret": [handle]}), write=True)
    assert open_remote().export().users["name"][0] == "Fan of @[forgotten]"
    assert "secret" not in read_all_text(graph).replace("secrets", "")


def test_the_options_that_were_recorded_are_kept_and_the_loss_of_the_others_is_told(graph, caplog):
    graph.load(village())
    store_old_record(graph, "churn", {"label": "drop", "horizon": "5d"})
    assert graph.results()["settings"][0] == {"label": "drop", "horizon": "5d", "seed": 0}
    assert "horizon of 5d" in graph.run().summary["not_predicted"]["churn"]
    assert "didn't record all the options" in caplog.text


@pytest.mark.parametrize(
    ("draft", "p_retweet", "expected_retweets"),
    [
        (
            {"text": "otters in the river #win", "author": "user3", "at": "2024-04-10T09:00"},
            0.6040795925871393,
            1.5083958739109073,
        ),
        ({"text": "soil meeting today #day"}, 0.13975077022675775, 0.5391098617567888),
    ],
)
def test_a_model_gives_the_scores_that_it_gave(draft, p_retweet, expected_retweets):
    opened = groundswell.open("old")
    shutil.copy(SUPPORT / "format_1_engagement.npz", opened.session.workspace.folder("models") / "engagement.npz")
    summary = opened.engagement.score(**draft).summary["draft"]
    assert summary["p_retweet"] == pytest.approx(p_retweet, abs=1e-9)
    assert summary["expected_retweets"] == pytest.approx(expected_retweets, abs=1e-9)
    assert summary["helps"] or summary["hurts"]
