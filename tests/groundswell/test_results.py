"""Sequences of commands: what each one stores, what it leaves, and what is then out of date."""

import json
from pathlib import Path

import polars as pl
import pytest

import groundswell
from groundswell.graph.neo import results as stored_results

from dumps import fetch
from samples import command, day, village, write

MEMBERSHIPS = (
    "MATCH (u:User) RETURN u.id AS id, u.community AS community, "
    "COLLECT { MATCH (u)-[:MEMBER_OF]->(c) RETURN c.id } AS member_of ORDER BY id"
)


@pytest.fixture(params=["memory", pytest.param("graph", marks=pytest.mark.slow)])
def opened(request):
    """A session with each kind of store."""
    return request.getfixturevalue(request.param)


def get_result(opened, name):
    return opened.results().set_index("analysis").loc[name]


def list_out_of_date(opened):
    results = opened.results()
    return set(results["analysis"][results["out_of_date"]])


def make_open_petitions():
    """Petitions whose outcome is known only with --final and --success-at, and people who signed one each."""
    numbers = range(30)
    petitions = pl.DataFrame(
        {
            "id": [f"p{number}" for number in numbers],
            "title": [f"{('save otters', 'fix roads')[number % 2]} now" for number in numbers],
            "signatures": [(500, 5)[number % 2] for number in numbers],
            "created_at": [day(number) for number in numbers],
        }
    )
    signatures = petitions.select(petition_id="id", user_id="user_" + pl.col("id"), signed_at="created_at")
    return petitions, signatures


def write_transcript(name, subjects):
    return write(name, "\n".join(subject for subject in subjects for _ in range(10)))


def test_recommending_and_a_run_that_learns_nothing_leave_the_probabilities(opened):
    opened.petitions.score(*make_open_petitions(), final=True, success_at=100)
    expected = opened.export().petitions["success_probability"]
    assert expected.notna().all()
    opened.petitions.recommend()
    assert opened.petitions.score().petitions["success_probability"].isna().all()
    opened.petitions.score(final=True, success_at=100, as_of=day(3))
    opened.petitions.recommend(as_of=day(3))
    exported = opened.export()
    assert exported.petitions["success_probability"].equals(expected)
    assert exported.recommendations["user"].nunique() == 30
    assert list_out_of_date(opened) == set()


def test_recommending_as_of_a_date_leaves_the_scores_of_all_the_data(opened):
    opened.petitions.score(*make_open_petitions(), final=True, success_at=100)
    expected = opened.export().petitions
    opened.petitions.recommend(as_of=day(25))
    assert opened.export().petitions.equals(expected)
    assert len(opened.export(as_of=day(25)).recommendations) > 0
    assert list_out_of_date(opened) == set()


def test_finding_no_event_leaves_the_stored_events(memory, campaign_files):
    expected = memory.events.detect(campaign_files.tweets).events
    early = memory.session.store.read_dataset().tweets["created_at"].sort()[30]
    assert (len(expected) > 0, len(memory.events.detect(as_of=early).events)) == (True, 0)
    assert memory.export().events.equals(expected)


def test_a_result_that_lost_a_node_stays_out_of_date_when_a_load_brings_the_node_back(graph):
    files = village()
    graph.analyze(files)
    graph.query("MATCH (u:User {id: '2'}) DETACH DELETE u", write=True)
    graph.load(files, reload=True)
    assert list_out_of_date(graph) == {"network"}
    graph.export()
    assert graph.query("MATCH (u:User) WHERE u.pagerank IS NULL RETURN u").empty
    graph.query("MATCH (c:Community) DETACH DELETE c", write=True)
    graph.run(no_predict=True)
    assert len(graph.query("communities")) == 2


def test_a_query_says_when_a_result_is_only_of_a_window(graph):
    graph.analyze(village(), as_of=day(5))
    (notice,) = graph.query("influencers").attrs["notices"]
    assert (notice["reason"], notice["out_of_date"]) == ("window", False)
    assert "9 March 2024" in notice["message"]


def test_another_transcript_puts_the_sentiment_of_the_first_out_of_date(opened):
    subjects = ["wonderful otters herons salmon", "awful budget mayor taxes", "good school teachers pupils"]
    tweets = pl.DataFrame({"id": f"t{n}", "text": subjects[n % 3], "created_at": day(n / 1000)} for n in range(60))
    opened.events.sentiment(tweets, transcript=write_transcript("a.txt", subjects))
    assert len(opened.export().segments) == 3

    opened.events.align(transcript=write_transcript("b.txt", subjects[:2]))
    exported = opened.export()
    assert (len(exported.segments), "sentiment" in exported.tweets) == (2, False)
    assert get_result(opened, "sentiment")["reason"] == "input_changed"

    # The transcript is kept with the result, so its file is no longer needed.
    Path("b.txt").unlink()
    assert len(opened.events.sentiment().segment_sentiment) == 2
    assert list_out_of_date(opened) == set()


def test_looking_with_other_options_changes_nothing_that_is_stored(opened):
    expected = opened.analyze(village(), horizon="7d").users
    before = opened.results()
    opened.to_networkx(edges="retweet")
    opened.export(as_of=day(2))
    opened.report(resolution=9)
    assert opened.results().equals(before)
    assert opened.export().users.equals(expected)


def test_analysing_a_part_renumbers_no_community(opened, campaign_files):
    expected = opened.analyze(campaign_files.tweets).users["community"]
    for as_of in opened.session.store.read_dataset().tweets["created_at"].sort()[[20, 300]]:
        opened.analyze(as_of=as_of)
    assert opened.analyze().users["community"].equals(expected)


@pytest.mark.slow
def test_run_repeats_each_analysis_with_its_own_settings_unless_given_others(opened, campaign_files):
    opened.load(campaign_files.write_tweets("early.jsonl", slice(2450)), campaign_files.others)
    opened.churn(label="drop", horizon="14d")
    opened.petitions.recommend(top=3)
    opened.events.detect(bin="2d")
    opened.run(campaign_files.write_tweets("late.jsonl", slice(2450, None)), fraction=0.4)
    settings = opened.results().set_index("analysis")["settings"]
    assert [settings["churn"][name] for name in ("label", "horizon", "fraction")] == ["drop", "14d", 0.4]
    assert (settings["recommendations"]["top"], settings["events"]["bin"]) == (3, "2d")
    assert list_out_of_date(opened) == set()


@pytest.mark.slow
def test_a_draft_is_scored_by_a_model_of_the_present_data(opened, campaign_files):
    def score():
        return opened.engagement.score(text="Otters are back!", no_advice=True)

    opened.engagement.train(campaign_files.write_tweets("early.jsonl", slice(1000)), seed=3)
    assert "engagement" not in score().summary
    late = campaign_files.write_tweets("late.jsonl", slice(1000, 1500))
    opened.load(late)
    fresh = groundswell.open(no_db=True).engagement.score("early.jsonl", late, text="Otters are back!", seed=3)
    assert score().summary["draft"]["p_retweet"] == fresh.summary["draft"]["p_retweet"]
    assert "engagement" not in score().summary


def test_without_a_database_no_model_is_saved(memory, campaign_files):
    memory.engagement.train(campaign_files.write_tweets("early.jsonl", slice(800)))
    assert not list(Path().rglob("*.npz"))
    with pytest.raises(groundswell.UsageError, match="files that you name"):
        groundswell.open(no_db=True).engagement.score(text="hello")


def test_a_report_shows_an_old_result_under_its_date_and_none_of_a_later_window(memory, campaign_files):
    memory.churn(campaign_files.write_tweets("early.jsonl", slice(2400)))
    memory.report(campaign_files.write_tweets("late.jsonl", slice(2400, None)), out="out")
    page = Path("out/report.html").read_text()
    date = get_result(memory, "churn")["computed_at"]
    assert "Who may leave" in page
    assert f"The churn risks of {date.day} {date:%B %Y}" in page

    memory.report(as_of=memory.session.store.read_dataset().tweets["created_at"].median(), out="out")
    page = Path("out/report.html").read_text()
    assert "Who may leave" not in page
    assert "The stored churn risks are of another window" in page


def test_a_query_says_when_the_results_that_it_read_are_out_of_date(graph, campaign_files):
    graph.churn(campaign_files.write_tweets("early.jsonl", slice(2400)))
    assert graph.query("at_risk").attrs == {}
    graph.analyze(campaign_files.write_tweets("late.jsonl", slice(2400, None)))
    assert [notice["analysis"] for notice in graph.query("at_risk").attrs["notices"]] == ["churn"]
    assert graph.query("influencers").attrs == {}
    for cypher in ("u {.*}", "properties(u)", "u['churn_risk']", "u"):
        assert graph.query(f"MATCH (u:User) RETURN {cypher}").attrs["notices"][0]["analysis"] == "churn"
    printed = command("query", "at_risk", "--json", "--workspace", graph.session.workspace.path)
    assert json.loads(printed.stdout)["out_of_date"] is True
    assert "are out of date: the data has changed since" in printed.stderr

    graph.query("MATCH (u:User {handle: 'demo_1'}) SET u.note = 'mine'", write=True)
    assert graph.query("influencers").attrs == {}
    graph.query("MATCH (u:User {handle: 'demo_1'}) DETACH DELETE u", write=True)
    printed = command("query", "influencers", "--workspace", graph.session.workspace.path)
    assert "The network measures of" in printed.stderr


@pytest.mark.parametrize("failure", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("has_earlier_result", [True, False])
def test_an_interrupted_store_leaves_the_earlier_result_whole(graph, monkeypatch, failure, has_earlier_result):
    """Ctrl-C is undone at once. `SystemExit` stands for a kill, which the next command undoes."""
    graph.load(village())
    if has_earlier_result:
        graph.analyze()
    memberships = graph.query(MEMBERSHIPS)
    results = graph.results()

    write_relationships = stored_results.write_relationships

    def fail(*arguments):
        write_relationships(*arguments)
        half_written = [record.values() for record in graph.session.database.connect().read(MEMBERSHIPS)]
        assert half_written != memberships.values.tolist()
        monkeypatch.setattr(stored_results, "write_relationships", write_relationships)
        raise failure

    monkeypatch.setattr(stored_results, "write_relationships", fail)
    with pytest.raises(failure):
        graph.analyze(resolution=50)
    assert bool(fetch(graph, "MATCH (a:GroundswellAnalysis) WHERE a.writing IS NOT NULL RETURN a")) == (
        failure is SystemExit
    )
    assert graph.query(MEMBERSHIPS).equals(memberships)
    assert graph.results().equals(results)
    assert len(graph.export().communities) == 2
