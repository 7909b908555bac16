"""Where each node stands in a graph."""

from typing import Any

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.betweenness import betweenness
from groundswell.analytics.network.kernels.cohesion import Overlap, clustering, core_numbers
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.kernels.distances import closeness
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots
from groundswell.analytics.network.kernels.ranking import Iterated, hits, pagerank
from groundswell.analytics.network.kernels.spread import squared_weights_by_group

# Sources times edges that a search may take. A source costs closeness a thirtieth of what it costs betweenness.
_BETWEENNESS_BUDGET = 150_000_000
_FEWEST_PIVOTS, _MOST_PIVOTS = 256, 1024
_CLOSENESS_FACTOR = 8


def default_pivots(graph: Graph) -> int:
    affordable = _BETWEENNESS_BUDGET // max(len(graph.undirected.neighbours) // 2, 1)
    return min(max(affordable // _FEWEST_PIVOTS * _FEWEST_PIVOTS, _FEWEST_PIVOTS), _MOST_PIVOTS)


def compute_centralities(
    graph: Graph, shared: Overlap, pivots: int | None, seed: int, exact_up_to: int = EXACT_UP_TO
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The measures, and for each that iterates or samples, how it went."""
    rows = graph.undirected
    rank, (hub, authority) = pagerank(graph), hits(graph)
    between = betweenness(graph, pivots or default_pivots(graph), seed, exact_up_to)
    near = closeness(graph, pivots or default_pivots(graph) * _CLOSENESS_FACTOR, seed, exact_up_to)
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
        "core": core_numbers(rows),
        "clustering": clustering(rows, shared),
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


def participation_coefficient(rows: Adjacency, communities: Ints) -> Floats:
    """1 - the sum over communities of the squared share of the node's weight that goes there (Guimerà and Amaral)."""
    return np.maximum(1 - safe_divide(squared_weights_by_group(*rows, communities), np.square(rows.strengths())), 0)


def _convergence(result: Iterated) -> dict[str, Any]:
    return {"iterations": int(result.iterations), "converged": bool(result.converged)}


def _sampling(pivots: Pivots, seed: int) -> dict[str, Any]:
    return {"exact": True} if pivots.exact else {"exact": False, "pivots": pivots.count, "seed": seed}
