"""How time and memory grow with the input: real data, campaigns of each size, and inputs of awkward shapes."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import polars as pl

from harness import DATA, GROUNDSWELL, Profile, Row, clear_folder, ensure_campaign, profile_command

STAGES = ("parse", "merge", "network", "export", "report", "write", "start", "index")
REAL_DATA = ("corpora/pheme", "corpora/rstats_daily", "interactions/CollegeMsg.txt.gz", "petitions/shared_on_twitter")
CAMPAIGN_SIZES = (10_000, 100_000, 1_000_000, 10_000_000)
# The posts of each shape are spread evenly over about three months.
FIRST_POST_EPOCH_SECONDS = 1_600_000_000
SPAN_SECONDS = 8_000_000
POSTS_PER_USER = 10


def _profile_run(scratch: Path, file: Path, option: str) -> Profile:
    places = ("--workspace", clear_folder(scratch, "growth"), "--out", clear_folder(scratch, "growth-out"))
    return profile_command(GROUNDSWELL, "run", file, option, *places)


def measure_sizes(scratch: Path, tweets: int) -> list[Row]:
    """Time `run --no-predict` by stage, on real data and on campaigns of each size.

    Args:
        scratch: A folder for campaigns, workspaces and outputs.
        tweets: Larger campaigns than this are left out.
    """
    files = {}
    for path in REAL_DATA:
        name, _, _ = Path(path).name.partition(".")
        files[f"`{name}`"] = DATA / path
    for size in CAMPAIGN_SIZES:
        if size <= tweets:
            files[f"{size:,} tweets"] = ensure_campaign(scratch, size, "v1") / "tweets.jsonl"
    rows = []
    for name, file in files.items():
        profile = _profile_run(scratch, file, "--no-predict")
        stages = profile.seconds_by_stage
        # The importer writes data and results in one stage. Over Bolt, the results have a stage of their own.
        stages["write"] = stages.get("write", 0) + stages.get("store", 0)
        row = {"Input": name, "Whole, s": f"{profile.seconds:.1f}"}
        row |= {stage: f"{stages.get(stage, 0):.1f}" for stage in STAGES}
        row["Memory, GB"] = f"{profile.peak_gigabytes:.2f}"
        print(row, file=sys.stderr, flush=True)
        rows.append(row)
    return rows


def _make_posts(count: int, **columns: pl.Expr) -> pl.DataFrame:
    """Make plain posts with ids from 1. The given columns are added, or replace the usual ones."""
    number = pl.int_range(count, eager=True)
    usual = {
        "id": number + 1,
        "created_at": FIRST_POST_EPOCH_SECONDS + number * (SPAN_SECONDS // count),
        "user": "u" + (number % (count // POSTS_PER_USER)).cast(pl.String),
        "text": pl.lit("a few plain words"),
    }
    return pl.select(**(usual | columns))


def _make_star(ties: int) -> pl.DataFrame:
    return pl.select(source=pl.int_range(ties) + 1, target=0)


def _make_post_with_many_mentions(mentions: int) -> pl.DataFrame:
    count = 10_000
    is_first = pl.int_range(count) == 0
    handles = " ".join(f"@u{number}" for number in range(mentions))
    return _make_posts(count, text=pl.when(is_first).then(pl.lit(handles)).otherwise(pl.lit("hi @u1")))


def _make_posts_with_one_hashtag(count: int) -> pl.DataFrame:
    """Make posts that all have `#all`, and each also has a hashtag that is on only ten."""
    rare_hashtag = (pl.int_range(count) % (count // 10)).cast(pl.String)
    return _make_posts(count, text="#all #t" + rare_hashtag)


def _make_reply_chain(count: int) -> pl.DataFrame:
    return _make_posts(count, in_reply_to_status_id=pl.int_range(count))


class Shape(NamedTuple):
    """An input on which a naive algorithm would take quadratic time.

    Attributes:
        label: Its name, with a placeholder for the size.
        size: Its full size.
        make: Makes the input for a size.
    """

    label: str
    size: int
    make: Callable[[int], pl.DataFrame]


SHAPES = (
    Shape("one account with {:,} ties", 500_000, _make_star),
    Shape("one tweet with {:,} mentions", 300, _make_post_with_many_mentions),
    Shape("one hashtag on all of {:,} tweets", 200_000, _make_posts_with_one_hashtag),
    Shape("a chain of {:,} replies", 100_000, _make_reply_chain),
)


def measure_shapes(scratch: Path, _tweets: int) -> list[Row]:
    """Time `run --no-db` on each shape, at a tenth of its size and in full.

    Args:
        scratch: A folder for the inputs and outputs.
        _tweets: Unused, since each shape has its own size.
    """
    file = scratch / "shape.csv"
    rows = []
    for shape in SHAPES:
        row = {"Shape": shape.label.format(shape.size)}
        for heading, size in (("A tenth of it", shape.size // 10), ("All of it", shape.size)):
            shape.make(size).write_csv(file)
            profile = _profile_run(scratch, file, "--no-db")
            row[heading] = f"{profile.seconds:.1f} s, {profile.peak_gigabytes:.2f} GB"
        rows.append(row)
    return rows
