"""The graph measures, from edge arrays, against the fastest library that gives as good an answer."""

from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels import betweenness, cohesion, communities, distances, link_analysis, two_hops
from groundswell.analytics.network.kernels.csr import Graph

from harness import DATA, peer, ratio, timed

GRAPHS = ("git_edges.csv.gz", "deezer_HU_edges.csv.gz", "soc-Slashdot0902.txt.gz")
PIVOTS = 256
# Both sides run these on a graph that is already built.
SEARCHES = ("betweenness", "closeness", "two-hop shares")
# Modularities within this share of each other count as equal.
EQUAL = 0.995


def jaccard(rows):
    return cohesion.compute_jaccard(
        cohesion.compute_overlap(rows).common, rows.degrees()[rows.owners()], rows.degrees()[rows.neighbours]
    )


def unweighted(graph):
    return graph.undirected._replace(weights=np.ones(len(graph.undirected.weights)))


WORK = {
    "PageRank": (2, lambda graph: link_analysis.compute_pagerank(graph).values),
    "Leiden": (2, lambda graph: communities.detect_communities(unweighted(graph)).labels),
    "Louvain": (2, lambda graph: communities.detect_communities(unweighted(graph), "louvain").labels),
    "k-core": (2, lambda graph: cohesion.compute_core_numbers(graph.undirected)),
    "clustering": (
        2,
        lambda graph: cohesion.compute_clustering(graph.undirected, cohesion.compute_overlap(graph.undirected)),
    ),
    "Jaccard": (2, lambda graph: jaccard(graph.undirected)),
    "betweenness": (10, lambda graph: betweenness.compute_betweenness(graph, PIVOTS).values),
    "closeness": (50, lambda graph: distances.compute_closeness(graph, PIVOTS).harmonic),
    "two-hop shares": (
        10,
        lambda graph: two_hops.count_two_hop_neighbours(
            graph.undirected, np.ones(graph.size, bool), np.arange(graph.size) % 3 == 0
        )[1],
    ),
}


def agrees(measure, ours, theirs, graph, sources):
    if measure in ("Leiden", "Louvain"):
        mine, other = (
            communities.compute_modularity(unweighted(graph), np.unique(labels, return_inverse=True)[1])
            for labels in (ours, theirs)
        )
        assert mine >= 0.97 * other, f"{measure}: {mine} against {other}"
        return other >= EQUAL * mine
    if measure == "Jaccard":
        return np.isclose(ours.mean(), 1 - theirs.mean())
    if measure in ("betweenness", "closeness"):  # both are samples
        return spearmanr(ours[sources] if measure == "closeness" else ours, theirs).statistic > 0.7
    return np.abs(ours - theirs).sum() <= 1e-6 * np.abs(ours).sum()


def measure_graph(name, scratch):
    opened = groundswell.open(no_db=True)
    opened.load(DATA / "graphs" / name)
    edges = np.unique(
        Activity(opened.session.store.dataset()).interactions.select("source", "target").to_numpy().astype(np.int64),
        axis=0,
    )
    np.save(Path(scratch, "edges.npy"), edges)
    seconds = peer("graph_libraries.py", Path(scratch, "edges.npy"), PIVOTS, Path(scratch, "answers.npz"))
    answers, rows, total = np.load(Path(scratch, "answers.npz")), [], 0

    def build():
        return Graph(int(edges.max()) + 1, *edges.T)

    built = build()
    for measure, (target, work) in WORK.items():
        make = (lambda: built) if measure in SEARCHES else build
        ours, answer = timed(lambda work=work, make=make: work(make()), 3)
        equals = [
            library
            for library in seconds[measure]
            if agrees(measure, answer, answers[f"{measure}/{library}"], build(), answers["sources"])
        ]
        assert equals or measure in ("Leiden", "Louvain"), f"no peer agrees on {measure}"
        best = min(equals or seconds[measure], key=seconds[measure].get)
        rows.append(
            ratio(
                f"{name.partition('.')[0]}: {measure}",
                ours,
                best + ", of lower modularity" * (not equals),
                seconds[measure][best],
                target,
            )
        )
        total += seconds[measure][best]
    together = timed(lambda: [work(graph) for graph in [build()] for _, work in WORK.values()], 2)[0]
    return [
        *rows,
        ratio(f"{name.partition('.')[0]}: all of these", together, "the fastest for each, summed", total, 10),
    ]


def measure(scratch, _):
    return [row for name in GRAPHS for row in measure_graph(name, scratch)]
