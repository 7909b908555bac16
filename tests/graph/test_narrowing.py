"""A small change that is merged on its own leaves the graph that a merge of all the loads gives."""

import random
from itertools import groupby

import polars as pl
import pytest

from groundswell.graph import model, narrowing, revision
from groundswell.graph.dataset import Dataset
from groundswell.graph.indexed import segment
from groundswell.graph.merge.compacting import compact
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.graph.store import MemoryStore
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import read_frame

from samples import START, day, merge_in_order

WORDS = ["otters", "weirs", "mills", "locks", "reeds"]
PAGES = [f"https://petitions.example.org/{name}" for name in ("a", "b", "c?id=1", "c?id=2", "c?id=1&via=x")]


class Inventor:
    """Draws small files in which ids, handles, texts, times and addresses often meet those of other files."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.size = self.chance.choice([3, 6, 12])

    def number(self):
        return self.chance.randrange(self.size)

    def maybe(self, value, share=0.5):
        return value if self.chance.random() < share else None

    def handle(self, user):
        name = f"name{user if self.chance.random() < 0.9 else self.number()}"
        return name.title() if self.chance.random() < 0.2 else name

    def text(self, post):
        """A post's text mostly follows from its number, so that copies of it can be recognised."""
        chance = random.Random(post if self.chance.random() < 0.85 else self.chance.random())
        opening = f"@name{chance.randrange(self.size)} @name{chance.randrange(self.size)} " * chance.randrange(2)
        link = chance.choice(["", "", *PAGES])
        return f"{opening}{chance.choice(WORDS)} #{chance.choice(WORDS)} @name{chance.randrange(self.size)} {link}"

    def post(self):
        post = self.chance.randrange(2 * self.size)
        author = post % self.size if self.chance.random() < 0.95 else self.number()
        other = self.chance.randrange(2 * self.size) if self.chance.random() < 0.2 else post // 3
        row = {
            "id": self.maybe(str(100 + post), 0.7),
            "user_id": self.maybe(str(author + 1)),
            "screen_name": self.handle(author),
            "created_at": self.maybe(day(post // 2).isoformat(), 0.9),
            "collected_at": self.maybe(day(30 + self.number()).isoformat()),
            "retweet_count": self.maybe(str(self.number())),
            "text": self.text(post),
            "reply_to_id": None,
            "retweet_id": None,
        }
        if post % 3 == 1:
            row["text"] = f"RT @{self.handle(other % self.size)}: {self.text(other)}"
            row["retweet_id"] = self.maybe(str(100 + other), 0.3)
        elif post % 3 == 2:
            row["reply_to_id"] = self.maybe(str(100 + other), 0.8)
        return row

    def user_key(self):
        user = self.number()
        return self.chance.choice([str(user + 1), "@" + self.handle(user)])

    def petition(self):
        page = self.chance.randrange(len(PAGES))
        url = PAGES[page] if self.chance.random() < 0.8 else self.chance.choice(PAGES)
        return {"id": self.maybe(f"p{page}"), "url": url, "title": WORDS[page], "goal": str(self.number())}

    def row(self, kind):
        user = self.number()
        time = self.maybe(day(self.number()).isoformat())
        match kind:
            case "tweets":
                return self.post()
            case "users":
                return {"user_id": self.maybe(str(user + 1)), "screen_name": self.handle(user), "bio": self.maybe("hi")}
            case "follows" | "interactions":
                return {"source": self.user_key(), "target": self.user_key(), "at": time}
            case "petitions":
                return self.petition()
        return {"screen_name": self.handle(user), "petition_url": self.chance.choice(PAGES), "signed_at": time}

    def dataset(self):
        kinds = ["tweets"] * 7 + ["users", "follows", "interactions", "petitions", "signatures", "deleted", "updates"]
        kind = self.chance.choice(kinds)
        if kind == "deleted":
            return Dataset.of(deleted=pl.DataFrame({"id": [str(100 + self.number())]}))
        if kind == "updates":
            petition = self.chance.choice(["p0", "petitions.example.org/a"])
            news = pl.DataFrame({"source": [f"u{self.number()}"], "target": [petition]})
            return compact([Dataset.of(updates=news.select(id="source"), petition_updates=news)])
        rows = [self.row(kind) for _ in range(self.chance.randint(1, 3))]
        # Read singly, the rows may contradict each other without being refused.
        frames = [pl.DataFrame([row], dict.fromkeys(row, pl.String)) for row in rows]
        return compact([read_frame(frame, LoadOptions(kind=kind)).rows for frame in frames])


def change_at_random(store, inventor):
    """Add, drop or replace loads, and return the update."""
    chance = inventor.chance
    change = Revision(store)
    action = chance.choice(["add"] * 5 + ["drop", "replace"]) if len(change.loads) > 1 else "add"
    record = Load("digest", "file", "format", 1, 0, START, content="")
    if action == "add":
        for _ in range(chance.choice([1, 1, 2])):
            change.add(record, inventor.dataset())
    else:
        dropped = chance.choice(change.loads)
        change.drop([dropped])
        if action == "replace":
            change.put_in_place(dropped, record, inventor.dataset())
    return change.plan()


def merge_everything(store):
    loads = store.read_loads()
    rows = store.read_rows([load.rows for load in loads])
    commands = [[rows[load.rows] for load in group] for _, group in groupby(loads, lambda load: load.rank)]
    return merge_in_order(commands).dataset


def list_rows(dataset):
    return {table.table: sorted(map(repr, frame.rows())) for table, frame in dataset.tables().items()}


@pytest.fixture
def scopes(monkeypatch):
    """Each change's scope, or None where all the rows were merged."""
    found = []

    def narrow(*arguments):
        found.append(narrowing.narrow_change(*arguments))
        return found[-1]

    monkeypatch.setattr(revision, "narrow_change", narrow)
    return found


@pytest.mark.parametrize("seed", range(6))
def test_small_changes_give_what_a_merge_of_everything_gives(seed, scopes, monkeypatch):
    # With a low limit, the data is spread over several segments, and found through their indexes.
    monkeypatch.setattr(segment, "SMALL_ROWS", [3, 1000][seed % 2])
    inventor = Inventor(seed)
    store = MemoryStore()
    for step in range(20):
        store.write_update(change_at_random(store, inventor))
        expected = merge_everything(store)
        assert list_rows(store.read_dataset()) == list_rows(expected), step
        assert store.read_graph().fingerprint == expected.fingerprint == store.read_history().merged_version
    assert len(scopes) == 19
    assert all(scopes)


def test_a_new_post_is_merged_without_the_rest_of_its_author_s_posts_or_its_hashtag_s(scopes):
    def add_posts(numbers):
        posts = pl.DataFrame({"id": numbers}).with_columns(
            user_id=pl.lit("1"), screen_name=pl.lit("ann"), text=pl.lit("#otters @bob"), reply_to_id=pl.col("id") - 1
        )
        change = Revision(store)
        change.add(Load("digest", "file", "format", 1, 0, START), read_frame(posts, LoadOptions()).rows)
        store.write_update(change.plan())

    store = MemoryStore()
    add_posts(range(100, 1100))
    add_posts([1100])
    assert sorted(scopes[-1].scope.nodes[model.TWEET]) == ["1099", "1100"]
    assert store.read_dataset().replies.height == 1001
