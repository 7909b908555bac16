"""Invented files, and short ways to read them."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.api.querying import query
from groundswell.graph.merge import merge, merge_stacked
from groundswell.graph.merge.loose_ends import Surroundings
from groundswell.graph.merge.stacking import stack_datasets
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import read_frame, read_source
from groundswell.loaders.sources import find_sources

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
START = datetime(2024, 3, 4, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def write(name, content):
    """A file in the current folder. A list becomes JSON Lines."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(json.dumps(record) + "\n" for record in content) if isinstance(content, list) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def readings(*paths, **options):
    with ExitStack() as cleanup:
        return [read_source(source, LoadOptions(**options)) for path in paths for source in find_sources(path, cleanup)]


def read(*paths, **options):
    return merge(*(reading.rows for reading in readings(*paths, **options))).dataset


def from_frames(*frames, **options):
    return merge(*(read_frame(pl.DataFrame(frame), LoadOptions(**options)).rows for frame in frames)).dataset


def activity_of(*frames, as_of=None):
    return Activity(from_frames(*frames).window(as_of=as_of))


def pairs(frame):
    return set(frame.select("source", "target").iter_rows())


def row(frame, **key):
    return frame.filter(**key).row(0, named=True)


def user(number, name=None, **more):
    return {"id": number, "id_str": str(number), "screen_name": name or f"user{number}", **more}


def tweet(number, author, text="words", at=START, tags=(), mentions=(), links=(), **more):
    """A tweet as API v1.1 gives it."""
    entities = {
        "hashtags": [{"text": tag} for tag in tags],
        "user_mentions": list(mentions),
        "urls": [{"expanded_url": link} for link in links],
    }
    created = at.strftime("%a %b %d %H:%M:%S +0000 %Y")
    return {
        "id": number,
        "id_str": str(number),
        "user": author,
        "text": text,
        "created_at": created,
        "entities": entities,
        **more,
    }


def retweet(number, author, original, at):
    return tweet(
        number,
        author,
        f"RT @{original['user']['screen_name']}: {original['text'][:12]}…",
        at,
        retweeted_status=original,
    )


def reply(number, author, parent, text, at, **more):
    other = parent["user"]
    fields = {
        "in_reply_to_status_id_str": parent["id_str"],
        "in_reply_to_user_id_str": other["id_str"],
        "in_reply_to_screen_name": other["screen_name"],
    }
    return tweet(number, author, f"@{other['screen_name']} {text}", at, mentions=[other], **fields, **more)


def village():
    """Two triangles of people, joined by cai's mention of dee. eli and fay fall silent after the first days."""
    ann, bob, cai, dee, eli, fay = (
        user(number, name, followers_count=10 * number)
        for number, name in enumerate(["Ann", "bob", "cai", "dee", "eli", "fay"], 1)
    )
    link = "https://petitions.example.org/otters?utm_source=x"
    otters = tweet(
        101,
        ann,
        "Otters are back in the river #Otters #river",
        day(0),
        ["Otters", "river"],
        links=[link],
        retweet_count=2,
    )
    answer = reply(103, bob, otters, "where exactly?", day(1))
    soil = tweet(106, dee, "Soil news #soil #river", day(1), ["soil", "river"], retweet_count=1)
    posts = [
        otters,
        retweet(102, bob, otters, day(0.5)),
        answer,
        reply(104, cai, answer, "by the weir", day(2)),
        retweet(105, cai, otters, day(19)),
        soil,
        retweet(107, eli, soil, day(2)),
        reply(108, fay, soil, "good to hear #soil", day(3), tags=["soil"]),
        tweet(109, fay, "thanks @eli", day(3.5), mentions=[eli]),
        tweet(110, cai, "ask @dee about #otters", day(18), ["otters"], mentions=[dee]),
        tweet(111, ann, "More #otters today", day(19.5), ["otters"]),
        tweet(112, dee, "Still here", day(20)),
        tweet(113, bob, "Me too", day(20)),
    ]
    return [
        write("village/tweets.jsonl", posts),
        write("village/follows.csv", "follower,followed\n2,1\n3,1\n5,4\n"),
        write(
            "village/petitions.csv",
            "id,url,title,goal,signatures\np1,http://www.petitions.example.org/otters/,Protect the otters,100,150\n",
        ),
        write("village/signatures.csv", "user_id,petition_id,signed_at,comment\n4,p1,2024-03-06,For the pups\n"),
    ]


def merge_in_order(commands):
    """Merge all that a series of commands loaded, given as each command's datasets."""
    parts = [part for command in commands for part in command]
    ranks = [rank for rank, command in enumerate(commands) for _ in command]
    return merge_stacked(stack_datasets(parts), ranks, Surroundings())


def add_dataset(opened, dataset):
    """Merge a dataset into a session's store, as a load would."""
    store = opened.session.store
    with store.locked():
        revision = Revision(store)
        revision.add(Load(dataset.fingerprint, "dataset", "dataset", dataset.rows, 0, START, content=""), dataset)
        store.write_update(revision.plan())


def fetch_answer(opened, text, **parameters):
    """Run a query, and return its plain rows with the nodes and relationships in them."""
    answer, _ = query(opened.session, text, parameters, write=False, timeout=None)
    return answer


def command(*arguments, stdin="", **environment):
    """Run the real command line."""
    line = [sys.executable, "-m", "groundswell", *map(str, arguments)]
    return subprocess.run(line, input=stdin, capture_output=True, text=True, env=os.environ | environment, check=False)


@contextmanager
def serving(workspace, *options):
    """Run `serve`, and give an HTTP client that has its token."""
    line = [sys.executable, "-m", "groundswell", "serve", "--port", "0", "--workspace", workspace, *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            link, url, token = (process.stdout.readline().partition(": ")[2].strip() for _ in range(3))
            with httpx.Client(
                base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=60, trust_env=False
            ) as client:
                client.link, client.pid = link, process.pid
                yield client
        finally:
            process.terminate()
