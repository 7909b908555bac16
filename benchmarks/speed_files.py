"""From an API v2 file to a network file, as whole processes."""

import networkx as nx

from harness import campaign, command, fresh, peer, peer_program, ratio, run, timed


def measure(scratch, _):
    file, out = campaign(scratch, 100_000, "v2") / "tweets.jsonl", fresh(scratch, "networks")
    ours = timed(lambda: command("export", file, "--no-db", "--format", "gexf", "--out", out), 2)[0]
    twarc = timed(
        lambda: run(
            peer_program("twarc2"),
            "--log",
            out / "twarc.log",
            "--bearer-token",
            "unused",
            "network",
            "--format",
            "gexf",
            file,
            out / "twarc.gexf",
        )
    )[0]
    explorer, retweets = timed(lambda: peer("twitter_explorer.py", file, out / "explorer.gml"))
    mine, theirs = (nx.read_gexf(out / name) for name in ("interaction.gexf", "twarc.gexf"))
    assert {(mine.nodes[a]["label"], mine.nodes[b]["label"]) for a, b in mine.edges()} == {
        (a, b) for a, b in theirs.edges() if a != b
    }
    assert retweets == sum(count for _, count in mine.nodes(data="retweets"))
    work = "100,000 v2 tweets to a network file"
    return [
        ratio(work, ours, "twarc-network", twarc, 5),
        ratio(work, ours, "twitter-explorer, retweets only", explorer, 5),
    ]
