"""All the measures of a node's position in a graph, computed together."""

from typing import Any

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.betweenness import compute_betweenness
from groundswell.analytics.network.kernels.cohesion import Overlap, compute_clustering, compute_core_numbers
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.kernels.distances import compute_closeness
from groundswell.analytics.network.kernels.link_analysis import IterativeScores, compute_hits, compute_pagerank
from groundswell.analytics.network.kernels.participation import sum_squared_group_weights
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots

# The default limit on pivots times edges for betweenness.
_BETWEENNESS_BUDGET = 150_000_000
_MIN_PIVOTS = 256
_MAX_PIVOTS = 1024
# Closeness gets this many times more pivots, since one costs it a thirtieth of what it costs betweenness.
_CLOSENESS_PIVOT_FACTOR = 8


def choose_pivot_count(graph: Graph) -> int:
    """Choose the default number of pivots for betweenness: a multiple of 256 up to 1,024, fewer for more edges.

    Args:
        graph: The graph.
    """
    edge_count = len(graph.undirected.neighbours) // 2
    affordable = _BETWEENNESS_BUDGET // max(edge_count, 1)
    rounded_down = affordable // _MIN_PIVOTS * _MIN_PIVOTS
    return min(max(rounded_down, _MIN_PIVOTS), _MAX_PIVOTS)


def compute_centralities(
    graph: Graph, overlap: Overlap, pivot_count: int | None, seed: int, exact_up_to: int = EXACT_UP_TO
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Compute every measure of each node's position that needs no communities.

    Args:
        graph: The graph.
        overlap: The result of `compute_overlap` for `graph.undirected`.
        pivot_count: How many pivots betweenness and closeness sample, or None to choose from the graph's size.
        seed: The seed of the samples.
        exact_up_to: Nothing is sampled in components of up to this many nodes.

    Returns:
        The measures, as an array for each column name; and the methods, which say whether each iterative measure
        converged and how each sampled measure was sampled.
    """
    default_count = choose_pivot_count(graph)
    pagerank = compute_pagerank(graph)
    hubs, authorities = compute_hits(graph)
    betweenness = compute_betweenness(graph, pivot_count or default_count, seed, exact_up_to)
    distances = compute_closeness(graph, pivot_count or default_count * _CLOSENESS_PIVOT_FACTOR, seed, exact_up_to)
    measures = {
        "in_degree": graph.incoming.degrees(),
        "out_degree": graph.outgoing.degrees(),
        "in_strength": graph.incoming.strengths(),
        "out_strength": graph.outgoing.strengths(),
        "pagerank": pagerank.values,
        "closeness": distances.closeness,
        "harmonic": distances.harmonic,
        "betweenness": betweenness.values,
        "core": compute_core_numbers(graph.undirected),
        "clustering": compute_clustering(graph.undirected, overlap),
        "hub": hubs,
        "authority": authorities.values,
        "reciprocity": compute_reciprocity(graph),
        "component": graph.components,
    }
    methods = {
        "pagerank": _describe_convergence(pagerank),
        "hits": _describe_convergence(authorities),
        "betweenness": _describe_sampling(betweenness.pivots, seed),
        "closeness": _describe_sampling(distances.pivots, seed),
    }
    return measures, methods


def compute_reciprocity(graph: Graph) -> Floats:
    """Compute the share of each node's edges that have an edge in the other direction, or NaN if it has no edges.

        reciprocity = 2 * mutual neighbours / (in_degree + out_degree)

    This is NetworkX's definition.

    Args:
        graph: The graph.

    Example:
        >>> compute_reciprocity(Graph(4, [0, 1, 1], [1, 0, 2])).round(2).tolist()
        [1.0, 0.67, 0.0, nan]
    """
    edge_counts = graph.incoming.degrees() + graph.outgoing.degrees()
    mutual_neighbours = edge_counts - graph.undirected.degrees()
    return safe_divide(2 * mutual_neighbours, edge_counts)


def compute_participation(adjacency: Adjacency, communities: Ints) -> Floats:
    """Compute how evenly each node's weight is spread over communities, or NaN if it has no edges.

        participation = 1 - sum over communities of (weight to the community / strength)^2

    See Guimerà and Amaral (2005), "Functional Cartography of Complex Metabolic Networks".

    Args:
        adjacency: A weighted undirected graph.
        communities: Each node's community, from 0 to below the number of nodes.

    Example:
        >>> path = Graph(3, [0, 1], [1, 2]).undirected
        >>> compute_participation(path, np.array([0, 0, 1], np.int32)).tolist()
        [0.0, 0.5, 0.0]
    """
    concentration = safe_divide(sum_squared_group_weights(*adjacency, communities), np.square(adjacency.strengths()))
    return np.maximum(1 - concentration, 0)


def _describe_convergence(scores: IterativeScores) -> dict[str, Any]:
    return {"iterations": int(scores.iterations), "converged": bool(scores.converged)}


def _describe_sampling(pivots: Pivots, seed: int) -> dict[str, Any]:
    if pivots.exact:
        return {"exact": True}
    return {"exact": False, "pivots": pivots.count, "seed": seed}
