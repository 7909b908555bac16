"""One run of everything on the synthetic campaign, and all that is built on its stored results."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import groundswell
from groundswell.cypher.catalogue import read_named_queries

from samples import fetch_answer, serving, tweet, user

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
        outcome = groundswell.open(folder).demo(tweets=6000, out=folder / "out")
    with groundswell.open(outcome.summary["workspace"]) as opened:
        opened.query("RETURN 1")
        yield opened, outcome, folder / "out"


def test_the_demo_exercises_every_feature(demo, page):
    _, outcome, out = demo
    assert "not_predicted" not in outcome.summary
    assert outcome.keys() >= {"churn", "topics", "issues", "recommendations", "events", "segments"}
    assert not outcome.dictionary["meaning"].str.contains("Imported").any()
    page.goto((out / "report.html").as_uri())
    assert page.locator(".chart .main-svg").count() >= 3 * page.locator(".chart").count() >= 45
    assert (page.errors, len(page.requested)) == ([], 1)


def test_predictions_read_back_from_neo4j_as_they_were_computed(demo):
    opened, outcome, _ = demo
    again = opened.export().polars
    assert again.keys() == outcome.polars.keys()
    for name, table in outcome.polars.items():
        assert_frame_equal(again[name], table)


def test_the_named_queries_on_predictions(demo):
    opened, tables = demo[0], demo[1].polars
    users, tweets, offers = tables["users"], tables["tweets"], tables["recommendations"]
    someone, undecided = offers["user"][0], tables["petitions"].filter(pl.col("outcome").is_null())
    surprise = (pl.col("retweets") + 1) / (pl.col("expected_retweets") + 1)
    expected = {
        "at_risk": (
            "id",
            users.filter(pl.col("churn_risk") >= 0.5).sort(pl.col("churn_risk") * pl.col("influence"), descending=True)[
                "id"
            ][0],
        ),
        "community_risk": (
            "id",
            users.group_by("community").agg(pl.col("churn_risk").sum()).sort("churn_risk")["community"][-1],
        ),
        "likely_petitions": ("id", undecided.sort("success_probability")["id"][-1]),
        "people_to_ask": ("score", offers["score"].max()),
        "surprising_tweets": ("id", tweets.drop_nulls("expected_retweets").sort(surprise)["id"][-1]),
        "topic_engagement": (
            "number",
            tweets.drop_nulls("topic").group_by("topic").agg(pl.col("p_retweet").mean()).sort("p_retweet")["topic"][-1],
        ),
        "top_events": ("id", tables["events"].sort("novelty")["id"][-1]),
        "event_tweets": ("id", tables["event_tweets"].filter(event=0)["tweet"].min()),
        "segments": ("tweets", tables["segments"]["tweets"][0]),
    }
    assert {name: (column, opened.query(name)[column][0]) for name, (column, _) in expected.items()} == expected
    recommended = opened.query("recommended_petitions", user=someone)["id"].tolist()
    assert recommended == offers.filter(user=someone)["petition"].to_list()
    for name in [*expected, "recommended_petitions"]:
        pasted = fetch_answer(opened, read_named_queries()[name].text).rows
        assert pasted, name
        assert pasted == fetch_answer(opened, name).rows


def originals(outcome):
    users, tweets = outcome.polars["users"], outcome.polars["tweets"]
    return [
        r"demo_\d",
        "Demo user",
        r"(?<![.\d])90000\d{5}\b",
        r"\b1876\d{15}\b",
        "petitions.example",
        *map(
            re.escape,
            [
                *tweets["text"].tail(50),
                *users["description"].str.strip_chars().filter(users["description"].str.len_chars() > 35).head(20),
            ],
        ),
    ]


def test_pseudonymised_outputs_hold_no_original_and_still_join(demo):
    opened, outcome, _ = demo
    tables = opened.run(no_predict=True, pseudonymise=True, out="out", format="csv", every="70d").polars
    opened.export(pseudonymise=True, out="out", format="gexf")
    opened.petitions.recommend(petition="demo-70", pseudonymise=True, out="out", format="csv")
    pattern = re.compile("|".join(originals(outcome)))
    assert pattern.search((demo[2] / "report.html").read_text())
    assert {path.name: found[0] for path in Path("out").iterdir() if (found := pattern.search(path.read_text()))} == {}
    assert set(tables["ties"]["source"]) | set(tables["tweets"]["author"]) | set(
        tables["recommendations"]["user"]
    ) <= set(tables["users"]["id"])
    assert set(tables["tweets"]["retweet_of"].drop_nulls()) <= set(tables["tweets"]["id"])
    assert sorted(tables["users"]["pagerank"]) == sorted(outcome.users["pagerank"])


@pytest.fixture(scope="module")
def client(demo):
    with serving(demo[0].session.workspace.path) as client:
        yield client


def test_a_pseudonymised_service_names_nobody(demo):
    with serving(demo[0].session.workspace.path, "--pseudonymise") as client:
        leader = client.get("/communities").json()[0]["leaders"][0]
        answers = [
            client.get(path)
            for path in (f"/users/{leader}{end}" for end in ("", "/ties", "/churn", "/recommendations"))
        ] + [client.get("/communities/0")]
        for result in client.get("/analyses").json():
            path = f"/analyses/{result['analysis']}"
            answers += [client.get(path), *(client.get(f"{path}/{table}") for table in result["tables"])]
        assert len(answers) > 25
        assert [(each.status_code, re.search("|".join(originals(demo[1])), each.text)) for each in answers] == [
            (200, None)
        ] * len(answers)
        assert [client.get(path).status_code for path in ("/users/demo_1", "/queries/influencers")] == [404, 403]
        assert client.post("/posts", json=[tweet(5, user(77))]).status_code == 403


def test_look_ups(demo, client):
    known = demo[1].polars["users"].drop_nulls("churn_risk").filter(pl.col("in_degree") > 0).row(0, named=True)
    assert client.get(f"/users/@{known['screen_name'].upper()}").json()["pagerank"] == known["pagerank"]
    assert client.get(f"/users/{known['id']}/churn").json()["churn_risk"] == known["churn_risk"]
    assert [each["target"] for each in client.get(f"/users/{known['id']}/ties").json()] == demo[0].query(
        "closest_ties", user=known["id"]
    )["id"].tolist()
    assert client.get(f"/users/{known['id']}/recommendations").json()[0]["rank"] == 1
    assert not any(each["out_of_date"] for each in client.get("/analyses").json())
    assert client.get("/analyses/events/events").json()["total"] == len(demo[1].events)
    assert len(client.get("/events").json()) == len(demo[1].events)
    assert len(client.get("/queries/influencers", params={"limit": 3}).json()["rows"]) == 3
    assert (
        client.post("/score", json={"text": "otters!"}).json()["p_retweet"]
        == demo[0].engagement.score(text="otters!").scores["p_retweet"][0]
    )


def test_the_guards(client):
    assert {each.laddr.ip for each in psutil.Process(client.pid).net_connections() if each.status == "LISTEN"} == {
        "127.0.0.1"
    }
    headers = [{"authorization": "Bearer wrong"}, {"host": "example.org"}, {"origin": "https://example.org"}]
    assert [client.get("/communities", headers=each).status_code for each in headers] == [401, 403, 403]
    assert client.post("/posts", content=iter([b" " * (1 << 20)] * 11)).status_code == 413
    refused = [
        "CREATE (:X)",
        "LOAD CSV FROM 'file:///a.csv' AS row RETURN row",
        "SHOW SETTINGS",
        "CALL dbms.listConfig()",
        str(Path(__file__).parents[2] / "cypher/overview.cypher"),
    ]
    assert [client.post("/cypher", json={"query": query}).status_code for query in refused] == [400] * 5
    many = client.post("/cypher", json={"query": "UNWIND range(1, 20000) AS n RETURN n"}).json()
    assert (len(many["rows"]), many["truncated"]) == (10_000, True)


def test_the_pages(client, page):
    page.goto(client.link)
    for tab, field, value, shows in (
        ("Users", "user", "demo_1", "text=Closest ties"),
        ("Communities", "number", "0", "text=Leading members"),
        ("Score a draft", "text", "<b>otters</b>", "text=Chance of a retweet"),
        ("Cypher", "query", "ego_network", ".scatterlayer .point"),
        ("Cypher", "query", "RETURN '<img src=x>' AS text", "text=<img src=x>"),
    ):
        page.get_by_role("button", name=tab, exact=True).click()
        page.fill(f"[name={field}]", value)
        page.locator("form:visible button").click()
        page.locator(shows).first.wait_for()
    page.get_by_role("button", name="Report", exact=True).click()
    page.locator("form:visible button").click()
    page.frame_locator("iframe").locator(".main-svg").first.wait_for()
    assert page.errors == []
    assert all(each.startswith(str(client.base_url)) for each in page.requested)


def test_posts_arrive_and_the_service_outlives_the_database(demo, client):
    added = client.post("/posts", content=json.dumps([tweet(5, user(77, "newcomer"))]))
    assert added.json()["nodes"]["Tweet"]["new"] == 1
    risk = client.get("/users/demo_1/churn").json()
    assert (risk["out_of_date"], risk["computed_at"] is not None) == (True, True)
    assert "data has changed" in client.get("/queries/at_risk").json()["notices"][0]["message"]
    assert client.post("/score", json={"text": "otters!"}).json()["out_of_date"]
    report = client.get("/report").text
    assert "Who may leave" in report
    assert re.search(r"The churn risks of \d+ \w+ \d{4} at [\d:]+ UTC are out of date", report)
    psutil.Process(demo[0].session.database.server.process.find().pid).kill()
    deadline = time.monotonic() + 60
    while (
        answer := client.post("/cypher", json={"query": "MATCH (t:Tweet {id: '5'}) RETURN t.id AS id"})
    ).status_code != 200:
        assert (answer.status_code, time.monotonic() < deadline) == (503, True)
    assert answer.json()["rows"] == [{"id": "5"}]
    while client.get("/users/newcomer").status_code != 200:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_schemathesis_finds_no_server_error(client):
    line = [
        Path(sys.executable).with_name("st"),
        "run",
        f"{client.base_url}/openapi.json",
        "--header",
        f"Authorization: {client.headers['authorization']}",
    ]
    options = [
        "--checks",
        "not_a_server_error",
        "--max-examples",
        "15",
        "--seed",
        "1",
        "--phases",
        "coverage,fuzzing",
        "--exclude-path",
        "/report",
    ]
    result = subprocess.run([*line, *options], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-3000:]
