"""Each measure in each library that has it, from edge arrays: `graph_libraries.py EDGES.npy PIVOTS OUT.npz`."""

import json
import sys
import time

import igraph
import networkit as nk
import numpy as np
import rustworkx as rx
from scipy.sparse import csr_matrix
from sknetwork import clustering, ranking, topology

edges, pivots = np.load(sys.argv[1]), int(sys.argv[2])
size, seconds, answers = int(edges.max()) + 1, {}, {}
simple = np.unique(np.sort(edges, axis=1), axis=0)
sources = np.random.default_rng(0).choice(size, pivots, replace=False).tolist()
flags = np.arange(size) % 3 == 0
nk.setSeed(0, False)


def in_igraph(directed=False):
    return igraph.Graph(size, edges if directed else simple, directed=directed)


def in_networkit(directed=False):
    ends = (edges if directed else simple).T.astype(np.uint64)
    return nk.GraphFromCoo((np.ascontiguousarray(ends[0]), np.ascontiguousarray(ends[1])), n=size, directed=directed)


def in_scipy(directed=False):
    matrix = csr_matrix(
        (np.ones(len(edges if directed else simple)), (edges if directed else simple).T), shape=(size, size)
    )
    return matrix if directed else matrix + matrix.T


def in_rustworkx(directed=False):
    graph = rx.PyDiGraph() if directed else rx.PyGraph()
    graph.extend_from_edge_list(list(map(tuple, (edges if directed else simple).tolist())))
    return graph


def networkit_jaccard():
    graph = in_networkit()
    graph.indexEdges()
    triangles = np.array(nk.sparsification.TriangleEdgeScore(graph).run().scores())
    # NetworKit's JaccardDistance returns nothing in Python. It numbers edges by their larger end.
    ends = simple[np.argsort(simple[:, 1], kind="stable")]
    return 1 - triangles / (np.bincount(simple.ravel())[ends].sum(axis=1) - triangles)


def two_hops():
    return [flags[built.neighborhood(node, 2, mindist=2)].sum() for node in range(size)]


def networkit_pagerank():
    sinks = nk.centrality.SinkHandling.DistributeSinks
    return nk.centrality.PageRank(in_networkit(True), tol=1e-10, distributeSinks=sinks).run().scores()


built = in_igraph()
WORK = {
    "PageRank": {
        "igraph": lambda: in_igraph(True).pagerank(),
        "NetworKit": networkit_pagerank,
        "rustworkx": lambda: list(rx.pagerank(in_rustworkx(True), tol=1e-10 / size, max_iter=500).values()),
        "scikit-network": lambda: ranking.PageRank(n_iter=200, tol=1e-10).fit_predict(in_scipy(True)),
    },
    "Leiden": {
        "igraph": lambda: in_igraph().community_leiden("modularity").membership,
        "NetworKit": lambda: nk.community.ParallelLeiden(in_networkit()).run().getPartition().getVector(),
        "scikit-network": lambda: clustering.Leiden(
            modularity="newman", return_probs=False, return_aggregate=False
        ).fit_predict(in_scipy()),
    },
    "Louvain": {
        "NetworKit": lambda: nk.community.PLM(in_networkit()).run().getPartition().getVector(),
        "scikit-network": lambda: clustering.Louvain(
            modularity="newman", return_probs=False, return_aggregate=False
        ).fit_predict(in_scipy()),
    },
    "k-core": {
        "igraph": lambda: in_igraph().coreness(),
        "NetworKit": lambda: nk.centrality.CoreDecomposition(in_networkit()).run().scores(),
        "scikit-network": lambda: topology.get_core_decomposition(in_scipy()),
    },
    "clustering": {
        "igraph": lambda: in_igraph().transitivity_local_undirected(mode="zero"),
        "NetworKit": lambda: nk.centrality.LocalClusteringCoefficient(in_networkit(), turbo=True).run().scores(),
    },
    "Jaccard": {"NetworKit": networkit_jaccard},
    "betweenness": {"igraph": lambda: built.betweenness(sources=sources)},
    "closeness": {"igraph": lambda: built.harmonic_centrality(sources)},
    "two-hop shares": {"igraph": two_hops},
}

for measure, libraries in WORK.items():
    for library, work in libraries.items():
        times = []
        while len(times) < 3 and sum(times) < 0.8:
            started = time.perf_counter()
            answer = work()
            times.append(time.perf_counter() - started)
        seconds.setdefault(measure, {})[library], answers[f"{measure}/{library}"] = min(times), np.array(answer)
np.savez(sys.argv[3], sources=sources, **answers)
print(json.dumps(seconds))
