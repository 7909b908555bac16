from hypothesis import given

from groundswell.graph.merge import merge

from samples import day, from_frames, pairs, read, retweet, row, tweet, user, write
from strategies import datasets


def merged(*parts):
    return merge(*parts).dataset


@given(datasets(), datasets(), datasets())
def test_order_and_grouping_change_nothing(a, b, c):
    assert merged(a, b, c) == merged(merged(c, a), b) == merged(merged(b, c), a)


@given(datasets(), datasets())
def test_loading_again_changes_nothing(a, b):
    assert merged(merged(a, b), a) == merged(a, b)


def test_the_later_sighting_wins_and_a_null_never_does():
    early = tweet(1, user(7, "old_name", followers_count=90, location="Leeds"), at=day(0))
    late = tweet(2, user(7, "new_name", followers_count=40), at=day(5))
    person = row(read(write("a.jsonl", [late, early])).users, id="7")
    assert (person["screen_name"], person["followers"], person["location"], person["observed_at"]) == (
        "new_name",
        40,
        "Leeds",
        day(5),
    )


def test_on_a_tie_the_larger_count_wins():
    rows = [{"id": "1", "text": "a", "retweet_count": count} for count in (3, 8, 5)]
    assert from_frames(rows).tweets["retweets"].to_list() == [8]


def test_a_handle_joins_its_id_from_an_earlier_or_later_file_and_across_a_rename():
    by_handle = from_frames([{"id": "1", "screen_name": "Old_Name", "text": "hi @new_name"}])
    by_id = read(write("a.jsonl", [tweet(2, user(7, "old_name"), at=day(0)), tweet(3, user(7, "new_name"), at=day(1))]))
    for dataset in (merged(by_handle, by_id), merged(by_id, by_handle)):
        assert dataset.users["id"].to_list() == ["7"]
        assert pairs(dataset.posts) == {("7", "1"), ("7", "2"), ("7", "3")}
        assert pairs(dataset.mentions) == {("1", "7")}


def test_a_handle_that_two_ids_used_joins_neither_even_after_it_had_joined_one():
    by_handle = from_frames([{"id": "1", "screen_name": "shared", "text": "hi"}])
    first, second = (read(write(f"{n}.jsonl", [tweet(n, user(n, "shared"))])) for n in (7, 8))
    dataset = merged(merged(by_handle, first), second)
    assert pairs(dataset.posts) == {("@shared", "1"), ("7", "7"), ("8", "8")}


def test_repeated_edges_count_but_loading_them_again_adds_none():
    edges = read(write("edges.txt", "1 2\n1 2\n2 3\n"))
    assert merged(edges, edges).interactions.height == 3


def test_a_retweet_is_a_tweet_whose_content_is_on_the_original():
    original = tweet(1, user(1), "a long text about #otters", tags=["otters"])
    dataset = read(write("a.jsonl", [retweet(2, user(2), original, day(1))]))
    assert dict(dataset.tweets.select("id", "text").iter_rows()) == {"1": "a long text about #otters", "2": None}
    assert (pairs(dataset.retweets), pairs(dataset.tags), pairs(dataset.mentions)) == (
        {("2", "1")},
        {("1", "otters")},
        set(),
    )


def test_the_same_post_with_and_without_an_id_is_stored_once():
    with_id = read(write("a.jsonl", [tweet(5, user(1, "ann"), "same words", day(1))]))
    without = from_frames([{"user": "ann", "text": "same words", "created_at": day(1).isoformat()}])
    assert merged(without, with_id).tweets["id"].to_list() == ["5"]


def test_a_retweet_finds_its_original_though_two_ids_have_used_the_handle():
    original = read(write("a.jsonl", [tweet(1, user(7, "shared"), "my own words"), tweet(2, user(8, "shared"))]))
    copy = from_frames([{"id": "3", "user": "bob", "text": "RT @shared: my own words"}])
    assert pairs(merged(original, copy).retweets) == {("3", "1")}
