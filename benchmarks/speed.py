"""Run Groundswell and its peers side by side, check that they agree, and write the tables of docs/speed.md.

uv run python benchmarks/speed.py [--tweets N] [PARTS…]
"""

import argparse
import tempfile
from pathlib import Path

import speed_cluster
import speed_database
import speed_features
import speed_files
import speed_growth
import speed_kernels
import speed_updates
import speed_waits
from harness import publish

# Each takes a scratch folder and a number of tweets, and returns the rows of the table with that name.
PARTS = {
    "kernels": speed_kernels.measure,
    "files": speed_files.measure,
    "loads": speed_database.measure_loads,
    "other-loads": speed_database.measure_other_loads,
    "analysis": speed_database.measure_analysis,
    "run": speed_database.measure_run,
    "updates": speed_updates.measure_campaign,
    "real-updates": speed_updates.measure_real_posts,
    "commands": speed_updates.measure_commands,
    "cluster": speed_cluster.measure,
    "waits": speed_waits.measure,
    "growth": speed_growth.measure_sizes,
    "shapes": speed_growth.measure_shapes,
    "features": speed_features.measure,
}


def main() -> None:
    """Run the parts that the command line names, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--scratch", help="A folder that keeps the generated campaigns between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(arguments.scratch or temporary)
        for part in arguments.parts or PARTS:
            publish("speed.md", part, PARTS[part](scratch, arguments.tweets))


if __name__ == "__main__":
    main()
