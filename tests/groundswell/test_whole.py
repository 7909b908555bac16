"""One run of everything on the synthetic campaign, and all that is built on its stored results.

The tests share one database and run in order: those that add posts or kill the server come last.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import groundswell
from groundswell.cypher.catalogue import read_named_queries

from samples import fetch_answer, serving, tweet, user

pytestmark = pytest.mark.slow


class Demo(NamedTuple):
    """The demo's open workspace, what `demo` returned, and the folder of its files."""

    opened: object
    outcome: object
    out: Path


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        # The demo must ignore the user's own server.
        patch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
        outcome = groundswell.open(folder).demo(tweets=6000, out=folder / "out")
    with groundswell.open(outcome.summary["workspace"]) as opened:
        opened.query("RETURN 1")
        yield Demo(opened, outcome, folder / "out")


def test_the_demo_exercises_every_feature(demo):
    assert "not_predicted" not in demo.outcome.summary
    assert demo.outcome.keys() >= {"churn", "topics", "issues", "recommendations", "events", "segments"}
    assert not demo.outcome.dictionary["meaning"].str.contains("Imported").any()


def test_the_demos_report_draws_every_chart_offline(demo, page):
    page.goto((demo.out / "report.html").as_uri())
    chart_count = page.locator(".chart").count()
    assert chart_count >= 15
    # Plotly draws a chart in three layers.
    assert page.locator(".chart .main-svg").count() >= 3 * chart_count
    assert page.errors == []
    assert len(page.requested) == 1


def test_predictions_read_back_from_neo4j_as_they_were_computed(demo):
    read_back = demo.opened.export().polars
    assert read_back.keys() == demo.outcome.polars.keys()
    for name, table in demo.outcome.polars.items():
        assert_frame_equal(read_back[name], table)


def compute_first_answers(tables):
    """Return, for each named query on predictions, one of its columns and the value that should come first in it."""
    users = tables["users"]
    tweets = tables["tweets"]
    influence_at_risk = pl.col("churn_risk") * pl.col("influence")
    at_risk = users.filter(pl.col("churn_risk") >= 0.5).sort(influence_at_risk, descending=True)
    community_risks = users.group_by("community").agg(pl.col("churn_risk").sum())
    undecided = tables["petitions"].filter(pl.col("outcome").is_null())
    surprise = (pl.col("retweets") + 1) / (pl.col("expected_retweets") + 1)
    topic_chances = tweets.drop_nulls("topic").group_by("topic").agg(pl.col("p_retweet").mean())
    return {
        "at_risk": ("id", at_risk["id"][0]),
        "community_risk": ("id", community_risks.sort("churn_risk")["community"][-1]),
        "likely_petitions": ("id", undecided.sort("success_probability")["id"][-1]),
        "people_to_ask": ("score", tables["recommendations"]["score"].max()),
        "surprising_tweets": ("id", tweets.drop_nulls("expected_retweets").sort(surprise)["id"][-1]),
        "topic_engagement": ("number", topic_chances.sort("p_retweet")["topic"][-1]),
        "top_events": ("id", tables["events"].sort("novelty")["id"][-1]),
        "event_tweets": ("id", tables["event_tweets"].filter(event=0)["tweet"].min()),
        "segments": ("tweets", tables["segments"]["tweets"][0]),
    }


def test_the_named_queries_on_predictions_agree_with_the_tables(demo):
    for name, (column, expected) in compute_first_answers(demo.outcome.polars).items():
        assert demo.opened.query(name)[column][0] == expected, name
    offers = demo.outcome.polars["recommendations"]
    someone = offers["user"][0]
    recommended = demo.opened.query("recommended_petitions", user=someone)["id"].tolist()
    assert recommended == offers.filter(user=someone)["petition"].to_list()


def test_each_query_file_on_predictions_runs_as_it_is_and_answers_as_its_defaults_do(demo):
    for name in [*compute_first_answers(demo.outcome.polars), "recommended_petitions"]:
        pasted = fetch_answer(demo.opened, read_named_queries()[name].text).rows
        assert pasted, name
        assert pasted == fetch_answer(demo.opened, name).rows


def compile_identifying_pattern(outcome):
    """Return a regex for the demo's handles, names, ids and links, and for a sample of its posts and biographies."""
    handle = r"demo_\d"
    user_id = r"(?<![.\d])90000\d{5}\b"
    tweet_id = r"\b1876\d{15}\b"
    posts = outcome.polars["tweets"]["text"].tail(50)
    biographies = outcome.polars["users"]["description"]
    long_biographies = biographies.filter(biographies.str.len_chars() > 35).str.strip_chars().head(20)
    texts = [re.escape(text) for text in (*posts, *long_biographies)]
    return re.compile("|".join([handle, "Demo user", user_id, tweet_id, "petitions.example", *texts]))


def test_pseudonymised_outputs_hold_no_original_and_still_join(demo):
    tables = demo.opened.run(no_predict=True, pseudonymise=True, out="out", format="csv", every="70d").polars
    demo.opened.export(pseudonymise=True, out="out", format="gexf")
    demo.opened.petitions.recommend(petition="demo-70", pseudonymise=True, out="out", format="csv")
    identifying = compile_identifying_pattern(demo.outcome)
    assert identifying.search((demo.out / "report.html").read_text())
    for path in Path("out").iterdir():
        leak = identifying.search(path.read_text())
        assert leak is None, path.name

    user_ids = set(tables["users"]["id"])
    assert set(tables["ties"]["source"]) <= user_ids
    assert set(tables["tweets"]["author"]) <= user_ids
    assert set(tables["recommendations"]["user"]) <= user_ids
    assert set(tables["tweets"]["retweet_of"].drop_nulls()) <= set(tables["tweets"]["id"])
    assert sorted(tables["users"]["pagerank"]) == sorted(demo.outcome.users["pagerank"])


@pytest.fixture(scope="module")
def client(demo):
    """An HTTP client of `serve` on the demo's workspace."""
    with serving(demo.opened.session.workspace.path) as client:
        yield client


def test_a_pseudonymised_service_names_nobody(demo):
    with serving(demo.opened.session.workspace.path, "--pseudonymise") as client:
        leader = client.get("/communities").json()[0]["leaders"][0]
        paths = [f"/users/{leader}{ending}" for ending in ("", "/ties", "/churn", "/recommendations")]
        paths.append("/communities/0")
        for result in client.get("/analyses").json():
            path = f"/analyses/{result['analysis']}"
            paths.append(path)
            paths += [f"{path}/{table}" for table in result["tables"]]
        assert len(paths) > 25
        identifying = compile_identifying_pattern(demo.outcome)
        for path in paths:
            answer = client.get(path)
            assert answer.status_code == 200, path
            assert identifying.search(answer.text) is None, path
        assert client.get("/users/demo_1").status_code == 404
        assert client.get("/queries/influencers").status_code == 403
        assert client.post("/posts", json=[tweet(5, user(77))]).status_code == 403


def test_the_service_looks_up_a_user(demo, client):
    users = demo.outcome.polars["users"]
    known = users.drop_nulls("churn_risk").filter(pl.col("in_degree") > 0).row(0, named=True)
    assert client.get(f"/users/@{known['screen_name'].upper()}").json()["pagerank"] == known["pagerank"]
    assert client.get(f"/users/{known['id']}/churn").json()["churn_risk"] == known["churn_risk"]
    ties = client.get(f"/users/{known['id']}/ties").json()
    assert [tie["target"] for tie in ties] == demo.opened.query("closest_ties", user=known["id"])["id"].tolist()
    assert client.get(f"/users/{known['id']}/recommendations").json()[0]["rank"] == 1


def test_the_service_lists_current_results_and_their_tables(demo, client):
    assert not any(result["out_of_date"] for result in client.get("/analyses").json())
    assert client.get("/analyses/events/events").json()["total"] == len(demo.outcome.events)
    assert len(client.get("/events").json()) == len(demo.outcome.events)


def test_the_service_runs_a_named_query_with_parameters(client):
    assert len(client.get("/queries/influencers", params={"limit": 3}).json()["rows"]) == 3


def test_the_service_scores_a_draft_as_the_library_does(demo, client):
    served = client.post("/score", json={"text": "otters!"}).json()
    assert served["p_retweet"] == demo.opened.engagement.score(text="otters!").scores["p_retweet"][0]


def test_the_service_listens_only_on_loopback(client):
    connections = psutil.Process(client.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [("authorization", "Bearer wrong", 401), ("host", "example.org", 403), ("origin", "https://example.org", 403)],
)
def test_a_wrong_token_host_or_origin_is_refused(client, header, value, status):
    assert client.get("/communities", headers={header: value}).status_code == status


def test_a_streamed_body_that_is_too_large_is_refused(client):
    megabyte = b" " * (1 << 20)
    assert client.post("/posts", content=iter([megabyte] * 11)).status_code == 413


def test_cypher_that_writes_or_reads_files_or_settings_is_refused(client):
    refused = [
        "CREATE (:X)",
        "LOAD CSV FROM 'file:///a.csv' AS row RETURN row",
        "SHOW SETTINGS",
        "CALL dbms.listConfig()",
        str(Path(__file__).parents[2] / "cypher/overview.cypher"),
    ]
    for query in refused:
        assert client.post("/cypher", json={"query": query}).status_code == 400, query


def test_a_long_answer_is_truncated(client):
    many = client.post("/cypher", json={"query": "UNWIND range(1, 20000) AS n RETURN n"}).json()
    assert len(many["rows"]) == 10_000
    assert many["truncated"] is True


def test_every_tab_of_the_console_answers_offline(client, page):
    page.goto(client.link)
    for tab, field, value, expected_selector in (
        ("Users", "user", "demo_1", "text=Closest ties"),
        ("Communities", "number", "0", "text=Leading members"),
        ("Score a draft", "text", "<b>otters</b>", "text=Chance of a retweet"),
        ("Cypher", "query", "ego_network", ".scatterlayer .point"),
        ("Cypher", "query", "RETURN '<img src=x>' AS text", "text=<img src=x>"),
    ):
        page.get_by_role("button", name=tab, exact=True).click()
        page.fill(f"[name={field}]", value)
        page.locator("form:visible button").click()
        page.locator(expected_selector).first.wait_for()
    page.get_by_role("button", name="Report", exact=True).click()
    page.locator("form:visible button").click()
    page.frame_locator("iframe").locator(".main-svg").first.wait_for()
    assert page.errors == []
    assert all(each.startswith(str(client.base_url)) for each in page.requested)


def test_a_new_post_outdates_results_and_outlives_a_killed_database(demo, client):
    added = client.post("/posts", content=json.dumps([tweet(5, user(77, "newcomer"))]))
    assert added.json()["nodes"]["Tweet"]["new"] == 1
    risk = client.get("/users/demo_1/churn").json()
    assert risk["out_of_date"] is True
    assert risk["computed_at"] is not None
    assert "data has changed" in client.get("/queries/at_risk").json()["notices"][0]["message"]
    assert client.post("/score", json={"text": "otters!"}).json()["out_of_date"]
    report = client.get("/report").text
    assert "Who may leave" in report
    assert re.search(r"The churn risks of \d+ \w+ \d{4} at [\d:]+ UTC are out of date", report)

    server = demo.opened.session.database.server.process.find()
    psutil.Process(server.pid).kill()
    deadline = time.monotonic() + 60
    while True:
        answer = client.post("/cypher", json={"query": "MATCH (t:Tweet {id: '5'}) RETURN t.id AS id"})
        if answer.status_code == 200:
            break
        assert answer.status_code == 503
        assert time.monotonic() < deadline
    assert answer.json()["rows"] == [{"id": "5"}]
    while client.get("/users/newcomer").status_code != 200:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_schemathesis_finds_no_server_error(client):
    schemathesis = Path(sys.executable).with_name("st")
    line = [schemathesis, "run", f"{client.base_url}/openapi.json"]
    line += ["--header", f"Authorization: {client.headers['authorization']}"]
    options = "--checks not_a_server_error --max-examples 15 --seed 1 --phases coverage,fuzzing --exclude-path /report"
    result = subprocess.run([*line, *options.split()], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-3000:]
