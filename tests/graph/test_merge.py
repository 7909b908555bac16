"""The rules by which datasets are merged."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundswell.graph.dataset import Dataset
from groundswell.graph.merge import merge
from groundswell.graph.merge.compacting import compact
from groundswell.graph.model import INTERACTED, TWEET

from samples import day, from_frames, merge_in_order, pairs, read, retweet, row, tweet, user, write
from strategies import datasets


def merged(*parts):
    return merge(*parts).dataset


@pytest.mark.slow
@given(datasets(), datasets(), datasets())
def test_order_and_grouping_change_nothing(a, b, c):
    assert merged(a, b, c) == merged(merged(c, a), b) == merged(merged(b, c), a)


@given(datasets(), datasets())
def test_merging_a_file_in_twice_changes_only_the_interactions_without_a_time(a, b):
    timed = a.with_tables({INTERACTED: a.interactions.drop_nulls("at")})
    assert merged(a, b, timed) == merged(a, b)


@given(datasets(), datasets())
def test_compacting_the_parts_of_a_file_changes_no_merge(a, b):
    parts = [each.with_tables({INTERACTED: each.interactions.clear()}) for each in (a, b)]
    assert merged(compact(parts)) == merged(*parts)


@given(st.lists(st.tuples(st.none() | st.integers(0, 2), st.none() | st.integers(0, 9)), min_size=1, max_size=6))
def test_a_value_follows_the_rule_from_each_load_to_the_next(sightings):
    expected = expected_time = None
    for time, value in sightings:
        if value is not None and (time is None or expected_time is None or time >= expected_time):
            expected, expected_time = value, time
    commands = [
        [
            Dataset.of(
                users=pl.DataFrame({"id": "1", "followers": value, "observed_at": None if time is None else day(time)})
            )
        ]
        for time, value in sightings
    ]
    assert merge_in_order(commands).dataset.users["followers"].to_list() == [expected]


def test_the_later_sighting_wins_and_a_null_never_does():
    early = tweet(1, user(7, "old_name", followers_count=90, location="Leeds"), at=day(0))
    late = tweet(2, user(7, "new_name", followers_count=40), at=day(5))
    dataset = read(write("a.jsonl", [late, early]))
    person = row(dataset.users, id="7")
    assert person["screen_name"] == "new_name"
    assert person["followers"] == 40
    assert person["location"] == "Leeds"
    assert person["observed_at"] == day(5)


def test_on_a_tie_the_larger_count_wins():
    rows = [{"id": "1", "text": "a", "retweet_count": count} for count in (3, 8, 5)]
    assert from_frames(rows).tweets["retweets"].to_list() == [8]


def test_a_handle_joins_its_id_from_an_earlier_or_later_file_and_across_a_rename():
    by_handle = from_frames([{"id": "1", "screen_name": "Old_Name", "text": "hi @new_name"}])
    before_rename = tweet(2, user(7, "old_name"), at=day(0))
    after_rename = tweet(3, user(7, "new_name"), at=day(1))
    by_id = read(write("a.jsonl", [before_rename, after_rename]))
    for dataset in (merged(by_handle, by_id), merged(by_id, by_handle)):
        assert dataset.users["id"].to_list() == ["7"]
        assert pairs(dataset.posts) == {("7", "1"), ("7", "2"), ("7", "3")}
        assert pairs(dataset.mentions) == {("1", "7")}


def test_a_handle_that_two_ids_used_joins_neither_even_after_it_had_joined_one():
    by_handle = from_frames([{"id": "1", "screen_name": "shared", "text": "hi"}])
    first_owner = read(write("7.jsonl", [tweet(7, user(7, "shared"))]))
    second_owner = read(write("8.jsonl", [tweet(8, user(8, "shared"))]))
    joined = merged(by_handle, first_owner)
    dataset = merged(joined, second_owner)
    assert pairs(dataset.posts) == {("@shared", "1"), ("7", "7"), ("8", "8")}


def test_a_row_with_a_time_is_one_event_in_all_files_and_rows_without_one_add_up():
    edges = read(write("edges.csv", "source,target,date\n1,2,2024-01-01\n1,2,2024-01-01\n2,3,\n"))
    assert sorted(merged(edges, edges).interactions["source"]) == ["1", "1", "2", "2"]


def test_a_retweet_is_a_tweet_whose_content_is_on_the_original():
    original = tweet(1, user(1), "a long text about #otters", tags=["otters"])
    dataset = read(write("a.jsonl", [retweet(2, user(2), original, day(1))]))
    text_by_id = dict(dataset.tweets.select("id", "text").iter_rows())
    assert text_by_id == {"1": "a long text about #otters", "2": None}
    assert pairs(dataset.retweets) == {("2", "1")}
    assert pairs(dataset.tags) == {("1", "otters")}
    assert pairs(dataset.mentions) == set()


def test_the_same_post_with_and_without_an_id_is_stored_once():
    with_id = read(write("a.jsonl", [tweet(5, user(1, "ann"), "same words", day(1))]))
    without_id = from_frames([{"user": "ann", "text": "same words", "created_at": day(1).isoformat()}])
    assert merged(without_id, with_id).tweets["id"].to_list() == ["5"]


def test_a_retweet_that_merges_because_its_original_did_has_a_successor_too():
    original = tweet(5, user(1, "ann"), "same words", day(1))
    with_ids = read(write("a.jsonl", [original, retweet(6, user(2, "bob"), original, at=day(2))]))
    without_ids = from_frames(
        [
            {"user": "ann", "text": "same words", "created_at": day(1).isoformat()},
            {"user": "bob", "text": "RT @ann: same words", "created_at": day(2).isoformat()},
        ]
    )
    successors = merge(merged(without_ids), with_ids).successors[TWEET]
    assert sorted(successors["new"]) == ["5", "6"]


def test_a_retweet_finds_its_original_though_two_ids_have_used_the_handle():
    original = tweet(1, user(7, "shared"), "my own words")
    by_other_owner = tweet(2, user(8, "shared"))
    by_id = read(write("a.jsonl", [original, by_other_owner]))
    by_handle = from_frames([{"id": "3", "user": "bob", "text": "RT @shared: my own words"}])
    assert pairs(merged(by_id, by_handle).retweets) == {("3", "1")}


def test_a_stated_author_beats_one_found_through_a_handle_in_any_grouping():
    profile = from_frames([{"user_id": "2", "screen_name": "cai", "bio": "x"}])
    by_handle = from_frames([{"id": "1", "screen_name": "cai", "text": "hi"}])
    by_id = from_frames([{"id": "1", "user_id": "3", "screen_name": "dee", "text": "hi"}])
    for parts in ((profile, by_handle, by_id), (merge(by_handle, by_id).dataset, profile)):
        assert merge(*parts).dataset.posts["source"].to_list() == ["3"]


def test_a_comment_counts_from_when_it_was_made():
    signed = {"petition_id": "p", "user_id": "7"}
    rows = [signed | {"signed_at": day(n), "comment": text} for n, text in ((0, None), (2, "first"), (4, "second"))]
    dataset = from_frames(rows)
    assert dataset.signatures.select("at", "comment").rows() == [(day(0), "first")]
    assert dataset.window(as_of=day(1)).signatures.select("at", "comment").rows() == [(day(0), None)]
