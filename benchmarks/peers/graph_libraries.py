"""Time each graph measure in each library that has it, starting from an array of edges.

graph_libraries.py EDGES.npy PIVOTS ANSWERS.npz

It prints the seconds by measure and library as JSON, and saves each answer under "measure/library".
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import igraph
import networkit as nk
import numpy as np
import rustworkx as rx
from scipy.sparse import csr_matrix
from sknetwork import clustering, ranking, topology

MAX_REPEATS = 3
# A measure is not repeated once it has taken this long in all.
REPEAT_BUDGET_SECONDS = 0.8
PAGERANK_TOLERANCE = 1e-10


class EdgeList:
    """A graph's edges, from which each library's graph is built anew whenever it is asked for.

    Args:
        edges: A row of source and target for each distinct directed edge. Nodes are numbered from 0.
    """

    def __init__(self, edges: np.ndarray) -> None:
        self.size = int(edges.max()) + 1
        self.directed = edges
        self.undirected = np.unique(np.sort(edges, axis=1), axis=0)

    def _get_edges(self, directed: bool) -> np.ndarray:
        return self.directed if directed else self.undirected

    def to_igraph(self, *, directed: bool = False) -> igraph.Graph:
        """Build an igraph graph."""
        return igraph.Graph(self.size, self._get_edges(directed), directed=directed)

    def to_networkit(self, *, directed: bool = False) -> nk.Graph:
        """Build a NetworKit graph."""
        sources, targets = self._get_edges(directed).T.astype(np.uint64)
        ends = (np.ascontiguousarray(sources), np.ascontiguousarray(targets))
        return nk.GraphFromCoo(ends, n=self.size, directed=directed)

    def to_scipy(self, *, directed: bool = False) -> csr_matrix:
        """Build an adjacency matrix, for scikit-network."""
        edges = self._get_edges(directed)
        matrix = csr_matrix((np.ones(len(edges)), edges.T), shape=(self.size, self.size))
        return matrix if directed else matrix + matrix.T

    def to_rustworkx(self) -> rx.PyDiGraph:
        """Build a directed rustworkx graph."""
        graph = rx.PyDiGraph()
        graph.extend_from_edge_list(list(map(tuple, self.directed.tolist())))
        return graph


def _run_networkit_pagerank(edges: EdgeList) -> list[float]:
    graph = edges.to_networkit(directed=True)
    sinks = nk.centrality.SinkHandling.DistributeSinks
    return nk.centrality.PageRank(graph, tol=PAGERANK_TOLERANCE, distributeSinks=sinks).run().scores()


def _run_rustworkx_pagerank(edges: EdgeList) -> list[float]:
    return list(rx.pagerank(edges.to_rustworkx(), tol=PAGERANK_TOLERANCE / edges.size, max_iter=500).values())


def _run_sknetwork_pagerank(edges: EdgeList) -> np.ndarray:
    return ranking.PageRank(n_iter=200, tol=PAGERANK_TOLERANCE).fit_predict(edges.to_scipy(directed=True))


def _run_sknetwork_communities(method: type, edges: EdgeList) -> np.ndarray:
    return method(modularity="newman", return_probs=False, return_aggregate=False).fit_predict(edges.to_scipy())


def _run_networkit_clustering(edges: EdgeList) -> list[float]:
    return nk.centrality.LocalClusteringCoefficient(edges.to_networkit(), turbo=True).run().scores()


def _run_networkit_jaccard(edges: EdgeList) -> np.ndarray:
    """Return each edge's Jaccard distance from its triangles, since `JaccardDistance` returns nothing in Python."""
    graph = edges.to_networkit()
    graph.indexEdges()
    triangles = np.array(nk.sparsification.TriangleEdgeScore(graph).run().scores())
    # NetworKit numbers edges by their larger end.
    ends = edges.undirected[np.argsort(edges.undirected[:, 1], kind="stable")]
    degrees = np.bincount(edges.undirected.ravel())
    return 1 - triangles / (degrees[ends].sum(axis=1) - triangles)


def _count_flagged_at_two_hops(graph: igraph.Graph, flagged: np.ndarray) -> list[int]:
    return [flagged[graph.neighborhood(node, 2, mindist=2)].sum() for node in range(graph.vcount())]


def list_tasks(edges: EdgeList, sources: list[int]) -> dict[str, dict[str, Callable[[], Any]]]:
    """Return the function to time, by measure and library. All but the last three measures build their graph.

    Args:
        edges: The graph.
        sources: The nodes from which betweenness and closeness search.
    """
    prebuilt = edges.to_igraph()
    flagged = np.arange(edges.size) % 3 == 0
    return {
        "PageRank": {
            "igraph": lambda: edges.to_igraph(directed=True).pagerank(),
            "NetworKit": partial(_run_networkit_pagerank, edges),
            "rustworkx": partial(_run_rustworkx_pagerank, edges),
            "scikit-network": partial(_run_sknetwork_pagerank, edges),
        },
        "Leiden": {
            "igraph": lambda: edges.to_igraph().community_leiden("modularity").membership,
            "NetworKit": lambda: nk.community.ParallelLeiden(edges.to_networkit()).run().getPartition().getVector(),
            "scikit-network": partial(_run_sknetwork_communities, clustering.Leiden, edges),
        },
        "Louvain": {
            "NetworKit": lambda: nk.community.PLM(edges.to_networkit()).run().getPartition().getVector(),
            "scikit-network": partial(_run_sknetwork_communities, clustering.Louvain, edges),
        },
        "k-core": {
            "igraph": lambda: edges.to_igraph().coreness(),
            "NetworKit": lambda: nk.centrality.CoreDecomposition(edges.to_networkit()).run().scores(),
            "scikit-network": lambda: topology.get_core_decomposition(edges.to_scipy()),
        },
        "clustering": {
            "igraph": lambda: edges.to_igraph().transitivity_local_undirected(mode="zero"),
            "NetworKit": partial(_run_networkit_clustering, edges),
        },
        "Jaccard": {"NetworKit": partial(_run_networkit_jaccard, edges)},
        "betweenness": {"igraph": lambda: prebuilt.betweenness(sources=sources)},
        "closeness": {"igraph": lambda: prebuilt.harmonic_centrality(sources)},
        "two-hop shares": {"igraph": partial(_count_flagged_at_two_hops, prebuilt, flagged)},
    }


def time_task(task: Callable[[], Any]) -> tuple[float, Any]:
    """Return the best time of up to three runs, and the last answer."""
    times: list[float] = []
    while len(times) < MAX_REPEATS and sum(times) < REPEAT_BUDGET_SECONDS:
        started = time.perf_counter()
        answer = task()
        times.append(time.perf_counter() - started)
    return min(times), answer


def main() -> None:
    """Time every task on the graph that the command line names."""
    edges_path, pivots, answers_path = sys.argv[1:]
    edges = EdgeList(np.load(edges_path))
    sources = np.random.default_rng(0).choice(edges.size, int(pivots), replace=False).tolist()
    nk.setSeed(0, False)
    seconds: dict[str, dict[str, float]] = {}
    answers = {}
    for measure, tasks in list_tasks(edges, sources).items():
        seconds[measure] = {}
        for library, task in tasks.items():
            seconds[measure][library], answer = time_task(task)
            answers[f"{measure}/{library}"] = np.array(answer)
    np.savez(answers_path, sources=sources, **answers)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
