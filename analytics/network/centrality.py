"""Where each node stands in a graph."""

from typing import Any

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.betweenness import compute_betweenness
from groundswell.analytics.network.kernels.cohesion import Overlap, compute_clustering, compute_core_numbers
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.kernels.distances import compute_closeness
from groundswell.analytics.network.kernels.link_analysis import Iterated, compute_hits, compute_pagerank
from groundswell.analytics.network.kernels.participation import sum_squared_group_weights
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots

# Sources times edges that a search may take. A source costs closeness a thirtieth of what it costs betweenness.
_BETWEENNESS_BUDGET = 150_000_000
_FEWEST_PIVOTS, _MOST_PIVOTS = 256, 1024
_CLOSENESS_FACTOR = 8


def choose_pivot_count(graph: Graph) -> int:
    affordable = _BETWEENNESS_BUDGET // max(len(graph.undirected.neighbours) // 2, 1)
    return min(max(affordable // _FEWEST_PIVOTS * _FEWEST_PIVOTS, _FEWEST_PIVOTS), _MOST_PIVOTS)


def compute_centralities(
    graph: Graph, shared: Overlap, pivots: int | None, seed: int, exact_up_to: int = EXACT_UP_TO
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The measures, and for each that iterates or samples, how it went."""
    rows = graph.undirected
    rank, (hub, authority) = compute_pagerank(graph), compute_hits(graph)
    between = compute_betweenness(graph, pivots or choose_pivot_count(graph), seed, exact_up_to)
    near = compute_closeness(graph, pivots or choose_pivot_count(graph) * _CLOSENESS_FACTOR, seed, exact_up_to)
    directed_ties = graph.incoming.degrees() + graph.outgoing.degrees()
    measures = {
        "in_degree": graph.incoming.degrees(),
        "out_degree": graph.outgoing.degrees(),
        "in_strength": graph.incoming.strengths(),
        "out_strength": graph.outgoing.strengths(),
        "pagerank": rank.values,
        "closeness": near.closeness,
        "harmonic": near.harmonic,
        "betweenness": between.values,
        "core": compute_core_numbers(rows),
        "clustering": compute_clustering(rows, shared),
        "hub": hub,
        "authority": authority.values,
        "reciprocity": safe_divide(2 * (directed_ties - rows.degrees()), directed_ties),
        "component": graph.components,
    }
    methods = {"pagerank": _convergence(rank), "hits": _convergence(authority)}
    return measures, methods | {
        "betweenness": _sampling(between.pivots, seed),
        "closeness": _sampling(near.pivots, seed),
    }


def compute_participation(rows: Adjacency, communities: Ints) -> Floats:
    """1 - the sum over communities of the squared share of the node's weight that goes there (Guimerà and Amaral)."""
    return np.maximum(1 - safe_divide(sum_squared_group_weights(*rows, communities), np.square(rows.strengths())), 0)


def _convergence(result: Iterated) -> dict[str, Any]:
    return {"iterations": int(result.iterations), "converged": bool(result.converged)}


def _sampling(pivots: Pivots, seed: int) -> dict[str, Any]:
    return {"exact": True} if pivots.exact else {"exact": False, "pivots": pivots.count, "seed": seed}
