"""Times whole processes that turn API v2 pages into a network file, and an edge list into a table of measures."""

from pathlib import Path

import networkx as nx
import polars as pl

from harness import (
    DATA,
    Row,
    clear_folder,
    compare_times,
    ensure_campaign,
    ensure_peer_program,
    run_peer_script,
    run_program,
    time_command,
    timed,
)
from speed_kernels import PIVOTS

TWEETS = 100_000
EDGES = 170_000


def _run_twarc(file: Path, out: Path) -> None:
    # twarc2 requires a token even for a command that only reads a file.
    options = ["--log", out / "twarc.log", "--bearer-token", "unused"]
    run_program(ensure_peer_program("twarc2"), *options, "network", "--format", "gexf", file, out / "twarc.gexf")


def _check_agreement(out: Path, explorer_retweets: int) -> None:
    """Check that our network has twarc's edges, apart from its loops, and twitter-explorer's number of retweets."""
    ours = nx.read_gexf(out / "interaction.gexf")
    handles = nx.get_node_attributes(ours, "label")
    our_edges = {(handles[source], handles[target]) for source, target in ours.edges()}
    twarc_edges = {(source, target) for source, target in nx.read_gexf(out / "twarc.gexf").edges() if source != target}
    assert our_edges == twarc_edges
    assert explorer_retweets == sum(count for _, count in ours.nodes(data="retweets"))


def _compare_edge_list(scratch: Path) -> Row:
    file = scratch / "edges.csv"
    pl.read_csv(DATA / "graphs/deezer_HU_edges.csv.gz").sample(EDGES, seed=0).write_csv(file)
    out = clear_folder(scratch, "edge-features")
    our_seconds = time_command("export", file, "--no-db", "--out", out, repeats=3)
    peer = timed(lambda: run_peer_script("igraph_features.py", file, PIVOTS, out / "igraph.csv"), repeats=3)
    ours = pl.read_parquet(out / "users.parquet")
    theirs = pl.read_csv(out / "igraph.csv", schema_overrides={"id": pl.String, "harmonic": pl.Float64})
    assert dict(ours.select("id", "core").iter_rows()) == dict(theirs.select("id", "core").iter_rows())
    work = f"{EDGES:,} edges of `deezer_HU_edges` to a table of measures"
    return compare_times(work, our_seconds, "igraph, six measures", peer.seconds)


def measure(scratch: Path, _tweets: int) -> list[Row]:
    """Compare `export` with twarc-network, twitter-explorer and igraph.

    Args:
        scratch: A folder for the campaign and the network files.
        _tweets: Unused, since the size is fixed.
    """
    file = ensure_campaign(scratch, TWEETS, "v2") / "tweets.jsonl"
    out = clear_folder(scratch, "networks")
    our_seconds = time_command("export", file, "--no-db", "--format", "gexf", "--out", out, repeats=2)
    twarc = timed(lambda: _run_twarc(file, out))
    explorer = timed(lambda: run_peer_script("twitter_explorer.py", file, out / "explorer.gml"))
    _check_agreement(out, explorer.result)
    work = f"{TWEETS:,} v2 tweets to a network file"
    return [
        compare_times(work, our_seconds, "twarc-network", twarc.seconds),
        compare_times(work, our_seconds, "twitter-explorer, retweets only", explorer.seconds),
        _compare_edge_list(scratch),
    ]
