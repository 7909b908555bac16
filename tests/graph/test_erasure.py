"""Keeping forgotten people out of data that is loaded later."""

import polars as pl

from groundswell.graph.erasure import erase, find_traces
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.workspace import Workspace

from samples import from_frames


def forget(dataset, *ids):
    """Put some users of a dataset on the workspace's list of the forgotten."""
    Forgotten(Workspace()).add(find_traces(dataset, pl.Series(ids)))


def erase_forgotten(dataset):
    """Return a dataset without the people on the workspace's list, as a later load would leave it."""
    return erase(dataset, Forgotten(Workspace()).find_traces(dataset))


def make_dataset(*posts):
    """Return a dataset of posts, each given as its id, its author's id and handle, and its text."""
    columns = ("id", "user_id", "screen_name", "text")
    return from_frames([dict(zip(columns, post, strict=True)) for post in posts])


def test_someone_else_who_has_used_the_handle_stays():
    theirs = ("1", "7", "shared", "mine")
    someone_elses = ("2", "8", "shared", "also mine")
    both = make_dataset(theirs, someone_elses)
    for known_when_forgetting in (make_dataset(theirs), both):
        forget(known_when_forgetting, "7")
        assert erase_forgotten(both).tweets["text"].to_list() == ["also mine"]


def test_one_who_was_known_only_by_handle_is_kept_out_under_their_id():
    forget(make_dataset(("1", None, "ann", "hello")), "@ann")
    later = make_dataset(("2", "7", "Ann", "again"), ("3", "8", "bob", "hi"))
    assert erase_forgotten(later).users["id"].to_list() == ["8"]


def test_later_files_lose_their_profile_links_on_every_platform():
    known = make_dataset(("1", "7", "ann", "a"), ("2", "8", "bob.bsky.social", "b"), ("3", "9", "cai@host.org", "c"))
    forget(known, "7", "8", "9")
    text = (
        "https://x.com/Ann/status/1 https://bsky.app/profile/bob.bsky.social https://host.org/@cai https://x.com/anna"
    )
    remaining = erase_forgotten(make_dataset(("4", "10", "dee", text)))
    assert remaining.tweets["text"].to_list() == ["@[forgotten] " * 3 + "https://x.com/anna"]
    assert remaining.links["url"].to_list() == ["https://x.com/anna"]
