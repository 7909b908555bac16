"""The whole job on a second server, which is reached through NEO4J_URI and speaks Cypher 25."""

import pytest

import groundswell
from groundswell.cypher.catalogue import read_named_queries
from groundswell.graph.local import config

from dumps import fetch
from faults import ADDITIONS
from samples import serving, tweet, user, village, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def second_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, groundswell.open(tmp_path_factory.mktemp("second server")) as owner:
        patch.setattr(config, "PRIVACY", config.PRIVACY | {"db.query.default_language": "CYPHER_25"})
        # Only Cypher 25 has LET.
        assert fetch(owner, "LET one = 1 RETURN one") == [[1]]
        yield owner.db.status(show_password=True)


@pytest.fixture
def opened(second_server, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", second_server["uri"].replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_PASSWORD", second_server["password"])
    with groundswell.open() as opened:
        yield opened
        opened.query("MATCH (n) DETACH DELETE n", write=True)


@pytest.mark.long
def test_the_whole_job_runs_under_cypher_25(opened, memory, campaign_files):
    files = [campaign_files.tweets, *campaign_files.others]
    outcome = opened.run(files, **campaign_files.options)
    assert outcome.users["pagerank"].tolist() == memory.analyze(files).users["pagerank"].tolist()
    assert not opened.results()["out_of_date"].any()
    for name in read_named_queries():
        opened.query(name)

    opened.load(write("handles.csv", "id,screen_name,user_id,text\n1,ann,1,hi @zoe\n"))
    opened.query(ADDITIONS + " WITH * MATCH (z:User {id: '@zoe'})<-[m]-() SET z:Friend, m.note = 1", write=True)
    opened.load(write("ids.jsonl", [tweet(2, user(7, "zoe"))]))
    assert fetch(opened, "MATCH (z:Friend)<-[m]-() RETURN z.id, m.note") == [["7", 1]]
    opened.unload(campaign_files.tweets)
    opened.forget("zoe")
    opened.db.reset()
    assert fetch(opened, "MATCH (n) RETURN labels(n)[0] AS label ORDER BY label") == [["Team"], ["User"]]


def test_the_service_follows_that_server_and_shows_no_path_of_its_own(opened, tmp_path):
    opened.load(village())
    with serving("served") as client:
        assert client.get("/users/ann").json()["in_degree"] == 2
        assert client.post("/posts", json=[tweet(200, user(9, "new"))]).json()["nodes"]["User"]["new"] == 1
        refusal = client.post("/posts", content=b"nothing that loads")
    assert refusal.status_code == 400
    assert "POST /posts" in refusal.text
    assert tmp_path.name not in refusal.text
    assert opened.loads()["file"].tolist()[-1] == "POST /posts"
    assert opened.query("overview")["tweets"].tolist() == [14]
