"""Results as of a time are the same with and without whatever was posted or observed after it."""

import json
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import groundswell
from groundswell.analyses.registry import ANALYSES

from campaigns import run_command
from samples import day, read, write

EARLY_TWEETS = 2000
# The two exceptions: what models use only as labels, and what is only displayed.
OUTCOME_COLUMNS = {"petitions": ("goal", "signatures", "status", "successful", "observed_at")}
DISPLAY_COLUMNS = {"users": ("name", "screen_name"), "churn": ("screen_name",), "communities": ("name",)}


def change_profile(record):
    """Give a later sighting of the author another profile, and their tweet's original other counts."""
    number = int(record["user"]["id_str"])
    record["user"] |= {
        "description": ("otters and the river", "sewage and the council")[number % 2],
        "location": "Elsewhere",
        "verified": number % 3 == 0,
        "followers_count": 10 ** (number % 6),
        "utc_offset": 3600 * (number % 9),
        "name": "Renamed",
    }
    if original := record.get("retweeted_status"):
        original |= {"retweet_count": 999, "favorite_count": 999}
    return record


@pytest.fixture(scope="module")
def sessions(campaign_files, tmp_path_factory):
    """The time, a session that holds only what came before it, and one that holds everything."""
    folder = tmp_path_factory.mktemp("as of")
    records = [json.loads(line) for line in campaign_files.tweets.read_text().splitlines()]
    early = write(folder / "early.jsonl", records[:EARLY_TWEETS])
    late = write(folder / "late.jsonl", [change_profile(record) for record in records[EARLY_TWEETS:]])
    as_of = read(early).tweets["created_at"].max() + timedelta(milliseconds=1)
    late_profiles = pl.DataFrame(
        {"user_id": read(late).users["id"], "team": "red", "observed_at": as_of + timedelta(days=1)}
    )

    before = groundswell.open(no_db=True)
    before.load(early)
    after = groundswell.open(no_db=True)
    after.load(early, late, late_profiles)
    for path in campaign_files.others:
        table = pl.read_csv(path, infer_schema=False)
        time_column = next((name for name in table.columns if name.endswith("_at")), None)
        after.load(path)
        if time_column and path.stem != "petitions":
            table = table.filter(pl.col(time_column).str.to_datetime(time_zone="UTC") < as_of)
        table.write_csv(folder / path.name)
        before.load(folder / path.name)
    return as_of, before, after


@pytest.mark.slow
@pytest.mark.parametrize("name", ANALYSES)
def test_later_posts_and_sightings_change_no_result(sessions, name):
    as_of, *opened = sessions
    without_later, with_later = (run_command(each, ANALYSES[name].command, as_of=as_of) for each in opened)
    assert with_later.summary[name] == without_later.summary[name]
    assert with_later.keys() == without_later.keys()
    assert with_later.polars[ANALYSES[name].tables[0].name].height > 0
    for table, expected in without_later.polars.items():
        found = with_later.polars[table]
        if "team" in found.columns:
            assert found["team"].count() == 0
        compared = pl.exclude("team", *DISPLAY_COLUMNS.get(table, ()))
        assert_frame_equal(found.select(compared), expected.select(compared), check_exact=True)


@pytest.mark.slow
def test_outcomes_are_kept_only_for_the_models_that_learn_them(sessions):
    as_of, _, opened = sessions
    petitions = opened.analyze(as_of=as_of).polars["petitions"]
    assert [petitions[column].count() for column in OUTCOME_COLUMNS["petitions"]] == [0] * 5
    assert "goal" not in opened.petitions.score(as_of=as_of).summary["petitions"]["models"]


def test_a_handle_stands_for_whoever_was_known_to_have_it_then():
    columns = ["id", "user_id", "screen_name", "text", "created_at"]
    early = pl.DataFrame(
        [("1", "10", "ann", "hi @bob @cy", day(0)), ("2", "20", "bob", "hello", day(1))], columns, orient="row"
    )
    late = pl.DataFrame(
        [("3", "30", "cy", "back", day(9)), ("4", "40", "bob", "new owner", day(9))], columns, orient="row"
    )
    without_later, with_later = (
        groundswell.open(no_db=True).analyze(files, as_of=day(5)).polars["users"] for files in ([early], [early, late])
    )
    assert with_later.select("id", "in_degree").rows() == [("10", 0), ("20", 1), ("@cy", 1)]
    assert_frame_equal(with_later, without_later)


def test_a_post_that_was_collected_later_still_gives_its_authors_handle(memory):
    rows = {"id": ["1", "2"], "user_id": ["10", "20"], "screen_name": ["ann", "bob"], "text": ["hi @bob", "hello"]}
    posts = pl.DataFrame(rows | {"created_at": day(0), "observed_at": day(9)})
    assert memory.analyze(posts, as_of=day(5)).users["id"].tolist() == ["10", "20"]


def test_a_users_own_column_without_a_time_is_kept(memory):
    posts = pl.DataFrame({"id": "1", "user_id": "7", "text": "hi", "created_at": [day(0)]})
    memory.load(posts, pl.DataFrame({"user_id": ["7"], "team": "red"}))
    assert memory.analyze(as_of=day(1)).users["team"].tolist() == ["red"]
