"""Erasing people from loads, and keeping them out of data that is loaded later."""

import polars as pl
import pytest

import groundswell
from groundswell.graph.erasure import find_traces
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.merge import merge
from groundswell.graph.workspace import Workspace

from samples import from_frames, pairs


def tabulate(*posts):
    """Return a table of posts, each given as its id, its author's id and handle, and its text."""
    return pl.DataFrame(posts, ["id", "user_id", "screen_name", "text"], orient="row")


def forget(posts, *ids):
    """Put some of the authors of a table of posts on the workspace's list of the forgotten."""
    Forgotten(Workspace()).add(find_traces(merge(from_frames(posts)), pl.Series(ids)))


def load(*frames):
    """Return the data after loading each table in turn, in the workspace that has the list."""
    opened = groundswell.open(no_db=True)
    for frame in frames:
        opened.load(frame)
    return opened.session.store.read_dataset()


def test_someone_else_who_has_used_the_handle_stays():
    theirs = ("1", "7", "shared", "mine")
    both = tabulate(theirs, ("2", "8", "shared", "also mine"))
    for known_when_forgetting in (tabulate(theirs), both):
        forget(known_when_forgetting, "7")
        assert load(both).tweets["text"].to_list() == ["also mine"]


def test_a_post_by_their_handle_never_passes_to_its_other_owner():
    forget(tabulate(("1", "7", "shared", "mine")), "7")
    dataset = load(tabulate(("2", "8", "shared", "the new owner")), tabulate(("3", None, "shared", "whose?")))
    assert pairs(dataset.posts) == {("8", "2"), ("@shared", "3")}


@pytest.mark.parametrize(("then", "now"), [("7", "a:7"), ("a:7", "7"), ("a:7", "b:7")])
def test_a_namespace_does_not_bring_them_back_nor_keep_out_another_with_their_number(then, now):
    forget(tabulate(("1", then, "ann", "mine")), then)
    assert load(tabulate(("2", now, "ann", "mine"))).rows == 0
    assert load(tabulate(("2", now, "bob", "his"))).tweets.height == 1


def test_another_authors_post_may_have_the_row_number_of_theirs():
    forget(tabulate(("1", "7", "ann", "mine")), "7")
    assert load(tabulate(("1", "8", "bob", "his"))).tweets["text"].to_list() == ["his"]
    assert load(tabulate(("1", None, None, "mine"))).rows == 0


def test_one_who_was_known_only_by_handle_is_kept_out_under_their_id():
    forget(tabulate(("1", None, "ann", "hello")), "@ann")
    assert load(tabulate(("2", "7", "Ann", "again"), ("3", "8", "bob", "hi"))).users["id"].to_list() == ["8"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://x.com/Ann/status/1 https://x.com/anna", "@[forgotten] https://x.com/anna"),
        ("https://bsky.app/profile/bob.bsky.social https://host.org/@cai", "@[forgotten] @[forgotten]"),
        (
            "Ask @ann. Or @ANN, @ann's @ann.Thanks @annさん",
            "Ask X. Or X, X's X.Thanks Xさん".replace("X", "@[forgotten]"),
        ),
        ("@bob.bsky.social and @cai@host.org!", "@[forgotten] and @[forgotten]!"),
        ("#Ann and Dee_9 at https://example.org/dee_9", "[forgotten] and [forgotten] at @[forgotten]"),
        ("So true RT @ann: her words", "So true RT @[forgotten]"),
        ("Look. RT @ann: her words <- my reply", "Look. RT @[forgotten] <- my reply"),
        ("#TeamDee_9 #dee_9_fans #dee_99 twitter.com/ann", "[forgotten] [forgotten] #dee_99 @[forgotten]"),
        ("@ann.pl @ann.studio x@ann.edu", None),
        ("@ann.bsky.social @ann@host.org @ann-marie.bsky.social @anna @ann_x", None),
        ("Ann writes to ann@host.org and bob@ann.org about #annual https://bsky.app/profile/ann.bsky.social", None),
    ],
)
def test_their_handles_go_from_what_others_wrote_and_other_peoples_stay(text, expected):
    handles = ["ann", "bob.bsky.social", "cai@host.org", "dee_9"]
    forget(tabulate(*((str(id_), str(id_), handle, "a") for id_, handle in enumerate(handles, 1))), "1", "2", "3", "4")
    dataset = load(tabulate(("50", "60", "eli", text)))
    assert dataset.tweets["text"].to_list() == [expected or text]
    assert all(url in (expected or text) for url in dataset.links["url"])
    assert "ann" not in dataset.hashtags["name"]
