import polars as pl

from groundswell.graph.erasure import erase, find_traces
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.workspace import Workspace

from samples import from_frames


def forgetting(dataset, *ids):
    forgotten = Forgotten(Workspace())
    forgotten.add(find_traces(dataset, pl.Series(ids)))
    return lambda later: erase(later, Forgotten(Workspace()).find_traces(later))


def posts(*rows):
    return from_frames([dict(zip(("id", "user_id", "screen_name", "text"), row, strict=True)) for row in rows])


def test_someone_else_who_has_used_the_handle_stays():
    first, second = ("1", "7", "shared", "mine"), ("2", "8", "shared", "also mine")
    for known in (posts(first), posts(first, second)):
        assert forgetting(known, "7")(posts(first, second)).tweets["text"].to_list() == ["also mine"]


def test_one_who_was_known_only_by_handle_is_kept_out_under_their_id():
    erase_forgotten = forgetting(posts(("1", None, "ann", "hello")), "@ann")
    assert erase_forgotten(posts(("2", "7", "Ann", "again"), ("3", "8", "bob", "hi"))).users["id"].to_list() == ["8"]


def test_later_files_lose_their_addresses_on_every_platform():
    erase_forgotten = forgetting(
        posts(("1", "7", "ann", "a"), ("2", "8", "bob.bsky.social", "b"), ("3", "9", "cai@host.org", "c")),
        "7",
        "8",
        "9",
    )
    text = (
        "https://x.com/Ann/status/1 https://bsky.app/profile/bob.bsky.social https://host.org/@cai https://x.com/anna"
    )
    left = erase_forgotten(posts(("4", "10", "dee", text)))
    assert left.tweets["text"].to_list() == ["@[forgotten] " * 3 + "https://x.com/anna"]
    assert left.links["url"].to_list() == ["https://x.com/anna"]
