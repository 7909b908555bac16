"""Times what follows a first load: small loads, a new analysis and an export. The peer is release 0.1."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import polars as pl

from harness import (
    DATA,
    GROUNDSWELL,
    Program,
    Row,
    clear_folder,
    compare_times,
    ensure_campaign,
    ensure_release,
    profile_command,
    run_program,
    start_service,
    timed,
)

RELEASE = "0.1"
SMALL_STORE = 10_000
FURTHER_POSTS = 1_000
# The first half of these warm the service up.
SINGLE_POSTS = 40


class Collection(NamedTuple):
    """One collection, cut into the files that are loaded in turn.

    Attributes:
        first: Nearly all of it.
        small: The end of that, to load on its own.
        further: The next `FURTHER_POSTS`.
        one: The next post.
        hundredth: The next posts, a hundredth as many as in `first`.
        records: The next `SINGLE_POSTS`, as JSON values.
    """

    first: Path
    small: Path
    further: Path
    one: Path
    hundredth: Path
    records: list[dict]


def _list_spans(first: int) -> dict[str, slice]:
    one = first + FURTHER_POSTS
    records = one + 1 + first // 100
    return {
        "first": slice(0, first),
        "small": slice(first - SMALL_STORE, first),
        "further": slice(first, one),
        "one": slice(one, one + 1),
        "hundredth": slice(one + 1, records),
        "records": slice(records, records + SINGLE_POSTS),
    }


def _cut_campaign(scratch: Path, tweets: int) -> Collection:
    spans = _list_spans(tweets)
    whole = ensure_campaign(scratch, spans["records"].stop, "v1") / "tweets.jsonl"
    files = {name: scratch / f"{name}.jsonl" for name in spans}
    for name, span in spans.items():
        with whole.open() as lines, files[name].open("w") as part:
            part.writelines(islice(lines, span.start, span.stop))
    return Collection(**files | {"records": list(map(json.loads, files["records"].read_text().splitlines()))})


def _cut_real_posts(scratch: Path) -> Collection:
    posts = pl.read_csv(DATA / "corpora/rstats_daily/rstats_daily.csv.gz", infer_schema=False).sort("created_at")
    spans = _list_spans((posts.height - FURTHER_POSTS - SINGLE_POSTS - 1) * 100 // 101)
    files = {name: scratch / f"{name}.csv" for name in spans}
    for name, span in spans.items():
        posts[span].write_csv(files[name])
    return Collection(**files | {"records": posts[spans["records"]].to_dicts()})


@contextmanager
def _hold_server(program: Program, workspace: Path) -> Iterator[None]:
    run_program(*program, "db", "start", "--workspace", workspace)
    try:
        yield
    finally:
        run_program(*program, "db", "stop", "--workspace", workspace)


def _time_steps(program: Program, scratch: Path, first: Path, posts: Collection) -> tuple[dict[str, float], float]:
    """Return the seconds of each step in a new workspace, and the peak gigabytes of the first."""
    # A stopped server's supervisor may still write to its workspace, so the next series needs another one.
    workspace = clear_folder(scratch, f"updates-{first.stem}-{'ours' if program is GROUNDSWELL else RELEASE}")
    out = ("--out", clear_folder(scratch, "updates-out"))

    def time(*arguments: object) -> float:
        return profile_command(program, *arguments, "--workspace", workspace).seconds

    run = profile_command(program, "run", first, "--no-predict", "--workspace", workspace, *out)
    seconds = {"first `run --no-predict`": run.seconds}
    with _hold_server(program, workspace):
        seconds[f"`load` {FURTHER_POSTS:,} more"] = time("load", posts.further)
        seconds["`load` one more"] = time("load", posts.one)
        steps = [time("load", posts.hundredth), time("analyze"), time("export", *out)]
        seconds["`load` 1% more, `analyze` and `export`"] = sum(steps)
        seconds["`export` with nothing changed"] = time("export", *out)
        with start_service(workspace, program) as client:
            # Release 0.1 takes many seconds for each on a large graph, so warming up makes no difference to it.
            records = posts.records if program is GROUNDSWELL else posts.records[:4]
            latencies = [timed(lambda record=record: client.request("/posts", [record])).seconds for record in records]
        seconds["`POST /posts` of one post, warm"] = median(latencies[len(latencies) // 2 :])
    return seconds, run.peak_gigabytes


def _warm_up(program: Program, scratch: Path) -> None:
    """Have a program download Neo4j and compile its kernels, so that no timed step does."""
    places = ("--workspace", clear_folder(scratch, "warm-up"), "--out", clear_folder(scratch, "warm-up-out"))
    run_program(*program, "demo", *places)


def _compare(scratch: Path, posts: Collection) -> list[Row]:
    release = ensure_release(scratch)
    for program in (GROUNDSWELL, release):
        _warm_up(program, scratch)
    ours, our_memory = _time_steps(GROUNDSWELL, scratch, posts.first, posts)
    released, released_memory = _time_steps(release, scratch, posts.first, posts)
    small, small_memory = _time_steps(GROUNDSWELL, scratch, posts.small, posts)
    figures = [(f"{work}, s", ours[work], small[work], released[work]) for work in ours]
    figures.insert(1, ("its peak memory, GB", our_memory, small_memory, released_memory))
    return [
        {
            "Work": work,
            "Groundswell": f"{own:.3g}",
            f"With only {SMALL_STORE:,} stored": f"{with_few:.3g}",
            f"Release {RELEASE}": f"{earlier:.3g}",
            "Ratio": f"{earlier / own:.1f}x",
        }
        for work, own, with_few, earlier in figures
    ]


def measure_campaign(scratch: Path, tweets: int) -> list[Row]:
    """Compare the steps on the synthetic campaign.

    Args:
        scratch: A folder for the files and workspaces.
        tweets: The size of the first load.
    """
    return _compare(scratch, _cut_campaign(scratch, tweets))


def measure_real_posts(scratch: Path, _tweets: int) -> list[Row]:
    """Compare the steps on `rstats_daily`.

    Args:
        scratch: A folder for the files and workspaces.
        _tweets: Unused, since the size is fixed.
    """
    return _compare(scratch, _cut_real_posts(scratch))


def measure_commands(scratch: Path, _tweets: int) -> list[Row]:
    """Compare a first `demo`, a small `run`, the slowest predictions and `forget`.

    Args:
        scratch: A folder for the files and workspaces.
        _tweets: Unused, since the sizes are fixed.
    """
    ours, released = (_time_commands(program, scratch) for program in (GROUNDSWELL, ensure_release(scratch)))
    return [compare_times(work, ours[work], f"release {RELEASE}", released[work]) for work in ours]


def _time_commands(program: Program, scratch: Path) -> dict[str, float]:
    def time(*arguments: object, **environment: Path) -> float:
        return profile_command(program, *arguments, "--workspace", scratch / "commands", **environment).seconds

    def time_anew(*arguments: object, **environment: Path) -> float:
        clear_folder(scratch, "commands")
        return time(*arguments, "--out", clear_folder(scratch, "commands-out"), **environment)

    empty_caches = {name: clear_folder(scratch, name) for name in ("GROUNDSWELL_CACHE", "NUMBA_CACHE_DIR")}
    seconds = {"the first `demo` after installing": time_anew("demo", **empty_caches)}
    _warm_up(program, scratch)
    small = ensure_campaign(scratch, SMALL_STORE, "v1") / "tweets.jsonl"
    seconds[f"`run --no-predict` on {SMALL_STORE:,} tweets"] = time_anew("run", small, "--no-predict")
    large = ensure_campaign(scratch, 100_000, "v1")
    time_anew("run", large, "--no-predict")
    with _hold_server(program, scratch / "commands"):
        for command in ("engagement train", "petitions recommend"):
            seconds[f"`{command}` at 100,000 tweets"] = time(*command.split())
    seconds["`forget` at 100,000 tweets"] = time("forget", "demo_7")
    return seconds
