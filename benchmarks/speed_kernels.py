"""Times each graph measure, starting from edge arrays, against the fastest library that gives as good an answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import spearmanr

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.betweenness import compute_betweenness
from groundswell.analytics.network.kernels.cohesion import (
    compute_clustering,
    compute_core_numbers,
    compute_jaccard,
    compute_overlap,
)
from groundswell.analytics.network.kernels.communities import compute_modularity, detect_communities
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.kernels.distances import compute_closeness
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.network.kernels.two_hops import count_two_hop_neighbours

from harness import DATA, Row, compare_times, run_peer_script, timed

GRAPHS = ("git_edges.csv.gz", "deezer_HU_edges.csv.gz", "soc-Slashdot0902.txt.gz")
PIVOTS = 256
COMMUNITY_METHODS = ("Leiden", "Louvain")
# A peer's communities are as good as ours if they reach this share of our modularity.
EQUAL_MODULARITY_SHARE = 0.995
# The benchmark fails if ours fall below this share of a peer's.
MIN_MODULARITY_SHARE = 0.97
MIN_RANK_CORRELATION = 0.7


class Task(NamedTuple):
    """One measure to time.

    Attributes:
        run: Computes the measure for a graph.
        includes_build: Whether both sides' times include building the graph from its edges.
    """

    run: Callable[[Graph], Any]
    includes_build: bool = True


def _drop_weights(graph: Graph) -> Adjacency:
    return graph.undirected._replace(weights=np.ones(len(graph.undirected.weights)))


def _compute_edge_jaccard(graph: Graph) -> Floats:
    adjacency = graph.undirected
    degrees = adjacency.degrees()
    return compute_jaccard(
        compute_overlap(adjacency).common, degrees[adjacency.owners()], degrees[adjacency.neighbours]
    )


def _count_flagged_at_two_hops(graph: Graph) -> Ints:
    known = np.ones(graph.size, bool)
    flagged = np.arange(graph.size) % 3 == 0
    _, flagged_counts = count_two_hop_neighbours(graph.undirected, known, flagged)
    return flagged_counts


# The names are those that peers/graph_libraries.py reports.
TASKS = {
    "PageRank": Task(lambda graph: compute_pagerank(graph).values),
    "Leiden": Task(lambda graph: detect_communities(_drop_weights(graph)).labels),
    "Louvain": Task(lambda graph: detect_communities(_drop_weights(graph), "louvain").labels),
    "k-core": Task(lambda graph: compute_core_numbers(graph.undirected)),
    "clustering": Task(lambda graph: compute_clustering(graph.undirected, compute_overlap(graph.undirected))),
    "Jaccard": Task(_compute_edge_jaccard),
    "betweenness": Task(lambda graph: compute_betweenness(graph, PIVOTS).values, includes_build=False),
    "closeness": Task(lambda graph: compute_closeness(graph, PIVOTS).harmonic, includes_build=False),
    "two-hop shares": Task(_count_flagged_at_two_hops, includes_build=False),
}


def _is_as_good(task_name: str, ours: Any, theirs: Any, graph: Graph, peer_sources: Ints) -> bool:
    """Return whether a peer's answer is as good as ours. A peer gives closeness only for `peer_sources`."""
    if task_name in COMMUNITY_METHODS:
        our_modularity = _score_communities(graph, ours)
        their_modularity = _score_communities(graph, theirs)
        failure = f"{task_name}: {our_modularity} against {their_modularity}"
        assert our_modularity >= MIN_MODULARITY_SHARE * their_modularity, failure
        return their_modularity >= EQUAL_MODULARITY_SHARE * our_modularity
    if task_name == "Jaccard":
        # The peer gives distances, and lists the edges in another order.
        return np.isclose(ours.mean(), 1 - theirs.mean())
    # These two are sampled, so only their ranks are compared.
    if task_name == "betweenness":
        return spearmanr(ours, theirs).statistic > MIN_RANK_CORRELATION
    if task_name == "closeness":
        return spearmanr(ours[peer_sources], theirs).statistic > MIN_RANK_CORRELATION
    return np.abs(ours - theirs).sum() <= 1e-6 * np.abs(ours).sum()


def _score_communities(graph: Graph, labels: Ints) -> float:
    _, dense_labels = np.unique(labels, return_inverse=True)
    return compute_modularity(_drop_weights(graph), dense_labels)


def _read_edges(file_name: str) -> Ints:
    """Return a row of source and target for each distinct edge in a graph file."""
    opened = groundswell.open(no_db=True)
    opened.load(DATA / "graphs" / file_name)
    interactions = Activity(opened.session.store.read_dataset()).interactions
    return np.unique(interactions.select("source", "target").to_numpy().astype(np.int64), axis=0)


def _build_graph(edges: Ints) -> Graph:
    sources, targets = edges.T
    return Graph(int(edges.max()) + 1, sources, targets)


def _run_peers(edges: Ints, scratch: Path) -> tuple[dict[str, dict[str, float]], Any]:
    """Return the seconds for each task and library, and the answers, whose keys are "task/library"."""
    edges_path = scratch / "edges.npy"
    answers_path = scratch / "answers.npz"
    np.save(edges_path, edges)
    seconds = run_peer_script("graph_libraries.py", edges_path, PIVOTS, answers_path)
    return seconds, np.load(answers_path)


def _run_task(task: Task, edges: Ints, built_graph: Graph) -> Any:
    return task.run(_build_graph(edges) if task.includes_build else built_graph)


def _run_all_tasks(edges: Ints) -> list[Any]:
    graph = _build_graph(edges)
    return [task.run(graph) for task in TASKS.values()]


def _measure_graph(file_name: str, scratch: Path) -> list[Row]:
    graph_name, _, _ = file_name.partition(".")
    edges = _read_edges(file_name)
    graph = _build_graph(edges)
    peer_seconds, peer_answers = _run_peers(edges, scratch)
    rows = []
    peer_total = 0.0
    for name, task in TASKS.items():
        our_seconds, answer = timed(partial(_run_task, task, edges, graph), 3)
        seconds_by_library = peer_seconds[name]
        good_libraries = [
            library
            for library in seconds_by_library
            if _is_as_good(
                name, answer, peer_answers[f"{name}/{library}"], _build_graph(edges), peer_answers["sources"]
            )
        ]
        assert good_libraries or name in COMMUNITY_METHODS, f"no peer agrees on {name}"
        fastest = min(good_libraries or seconds_by_library, key=seconds_by_library.get)
        peer_name = fastest if good_libraries else f"{fastest}, of lower modularity"
        rows.append(compare_times(f"{graph_name}: {name}", our_seconds, peer_name, seconds_by_library[fastest]))
        peer_total += seconds_by_library[fastest]

    our_total, _ = timed(partial(_run_all_tasks, edges), 2)
    label = f"{graph_name}: all of these"
    rows.append(compare_times(label, our_total, "the fastest for each, summed", peer_total))
    return rows


def measure(scratch: Path, _tweets: int) -> list[Row]:
    """Return the rows of the table of graph measures in docs/speed.md.

    Args:
        scratch: A folder for the files that are exchanged with the peers.
        _tweets: Unused, since the graphs are fixed.
    """
    return [row for file_name in GRAPHS for row in _measure_graph(file_name, scratch)]
