"""Times whole processes that turn a file of API v2 pages into a network file."""

from pathlib import Path

import networkx as nx

from harness import (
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

TWEETS = 100_000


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


def measure(scratch: Path, _tweets: int) -> list[Row]:
    """Compare `export` with twarc-network and twitter-explorer.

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
    ]
