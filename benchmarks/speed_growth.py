"""How time and memory grow with the input: real data, campaigns of each size, and shapes that invite quadratic work."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import polars as pl

from harness import DATA, campaign, fresh

STAGES = ("parse", "merge", "analyze", "export", "report", "write", "start", "index")
REAL = ("corpora/pheme", "corpora/rstats_daily", "interactions/CollegeMsg.txt.gz", "petitions/shared_on_twitter")


def watched(scratch, *arguments):
    """A run's seconds, in all and by stage, and the most memory that the command's own process took."""
    line = [sys.executable, "-m", "groundswell", "run", *arguments, "--json"]
    line += ["--workspace", fresh(scratch, "growth"), "--out", fresh(scratch, "growth-out")]
    started, peak = time.perf_counter(), 0
    with Path(scratch, "summary.json").open("w+") as summary:
        process = subprocess.Popen(line, stdout=summary, stderr=subprocess.DEVNULL)
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            peak = max([peak, *(int(each.split()[1]) for each in status.read_text().splitlines() if "VmHWM" in each)])
            time.sleep(0.05)
        assert process.returncode == os.EX_OK, line
        summary.seek(0)
        return time.perf_counter() - started, json.load(summary)["seconds"], peak * 1024 / 1e9


def measure(scratch, tweets):
    files = {f"`{Path(path).name.partition('.')[0]}`": DATA / path for path in REAL}
    sizes = [size for size in (10_000, 100_000, 1_000_000, 10_000_000) if size <= tweets]
    files |= {f"{size:,} tweets": campaign(scratch, size, "v1") / "tweets.jsonl" for size in sizes}
    rows = []
    for name, file in files.items():
        seconds, stages, memory = watched(scratch, file, "--no-predict")
        stages["write"] = stages.get("write", 0) + stages.get("store", 0)
        rows.append(
            {"Input": name, "Whole, s": f"{seconds:.1f}"}
            | {stage: f"{stages.get(stage, 0):.1f}" for stage in STAGES}
            | {"Memory, GB": f"{memory:.2f}"}
        )
        print(rows[-1], file=sys.stderr, flush=True)
    return rows


def posts(size, **columns):
    number = pl.int_range(size, eager=True)
    usual = {"user": "u" + (number % (size // 10)).cast(pl.String), "text": pl.lit("a few plain words")}
    return pl.select(id=number + 1, created_at=1_600_000_000 + number * (8_000_000 // size), **usual | columns)


def many_mentions(size):
    mentions = " ".join(f"@u{number}" for number in range(size))
    return posts(10_000, text=pl.when(pl.int_range(10_000) == 0).then(pl.lit(mentions)).otherwise(pl.lit("hi @u1")))


SHAPES = {
    "one account with {:,} ties": (500_000, lambda size: pl.select(source=pl.int_range(size) + 1, target=0)),
    "one tweet with {:,} mentions": (300, many_mentions),
    "one hashtag on all of {:,} tweets": (
        200_000,
        lambda size: posts(size, text="#all #t" + (pl.int_range(size) % (size // 10)).cast(pl.String)),
    ),
    "a chain of {:,} replies": (100_000, lambda size: posts(size, in_reply_to_status_id=pl.int_range(size))),
}


def measure_shapes(scratch, _):
    rows = []
    for name, (size, make) in SHAPES.items():
        rows.append({"Shape": name.format(size)})
        for heading, each in (("A tenth of it", size // 10), ("All of it", size)):
            make(each).write_csv(file := Path(scratch, "shape.csv"))
            seconds, _, memory = watched(scratch, file, "--no-db")
            rows[-1][heading] = f"{seconds:.1f} s, {memory:.2f} GB"
    return rows
