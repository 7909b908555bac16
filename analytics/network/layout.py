"""Positions for drawing a network."""

import random
import threading
from typing import Any

import numpy as np
lazy import igraph

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.csr import Adjacency, sum_over_neighbours

# Only this many nodes of highest degree, the backbone, are placed by the force-directed algorithm.
_BACKBONE_SIZE = 700
_FORCE_ITERATIONS = 150
# How strongly an edge between communities attracts, relative to an edge inside one.
_ATTRACTION_ACROSS_COMMUNITIES = 0.12
# Nodes up to this many hops from the backbone are placed near their neighbours, and the rest in a ring.
_MAX_HOPS = 6
_JITTER = 0.03
_RING_RADIUS = 1.06
_RING_WIDTH = 0.1
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# igraph has one random generator for the whole process.
_igraph_random_lock = threading.Lock()


def compute_layout(adjacency: Adjacency, communities: Ints, seed: int = 0) -> Floats:
    """Place the best-connected nodes by Fruchterman and Reingold's algorithm, and the rest near their neighbours.

    Args:
        adjacency: A weighted undirected graph.
        communities: Each node's community. Members of a community are drawn closer together.
        seed: The seed of the layout.

    Returns:
        A row of x and y for each node, within about 1 of the origin.
    """
    positions = np.zeros((adjacency.size, 2))
    is_placed = np.zeros(adjacency.size, bool)
    backbone, backbone_positions = _place_backbone(adjacency, communities, seed)
    positions[backbone] = backbone_positions
    is_placed[backbone] = True

    jitter = np.random.default_rng(seed).normal(0, _JITTER, positions.shape)
    for _ in range(_MAX_HOPS):
        # Each node goes to the weighted mean of its placed neighbours. Unplaced ones are at 0, so they add nothing.
        weight_to_placed = sum_over_neighbours(adjacency, is_placed)
        is_next = (weight_to_placed > 0) & ~is_placed
        for axis in range(2):
            sums = sum_over_neighbours(adjacency, positions[:, axis])
            positions[is_next, axis] = sums[is_next] / weight_to_placed[is_next] + jitter[is_next, axis]
        is_placed |= is_next

    positions[~is_placed] = _place_in_ring(communities[~is_placed]) + jitter[~is_placed] / 2
    return positions


def _place_backbone(adjacency: Adjacency, communities: Ints, seed: int) -> tuple[Ints, Floats]:
    """Return the nodes of the backbone's largest component, and their positions."""
    degrees = adjacency.degrees()
    nodes = np.sort(np.argsort(-degrees, kind="stable")[:_BACKBONE_SIZE])
    owners = adjacency.owners()
    is_kept = np.isin(owners, nodes) & np.isin(adjacency.neighbours, nodes) & (owners < adjacency.neighbours)
    if not is_kept.any():
        return nodes[:0], np.empty((0, 2))
    sources = owners[is_kept]
    targets = adjacency.neighbours[is_kept]
    attraction = np.where(communities[sources] == communities[targets], 1, _ATTRACTION_ACROSS_COMMUNITIES)
    # A hub's many edges would otherwise pull everything into one ball.
    attraction = attraction / np.sqrt(np.minimum(degrees[sources], degrees[targets]))

    graph = igraph.Graph(len(nodes), np.searchsorted(nodes, np.c_[sources, targets]).tolist())
    graph.es["weight"] = (attraction / attraction.mean()).tolist()
    graph.vs["node"] = nodes.tolist()
    graph = graph.connected_components().giant()
    return np.array(graph.vs["node"]), _spread_over_disc(_run_fruchterman_reingold(graph, seed))


def _run_fruchterman_reingold(graph: Any, seed: int) -> Floats:
    with _igraph_random_lock:
        igraph.set_random_number_generator(random.Random(seed))
        layout = graph.layout_fruchterman_reingold(weights="weight", niter=_FORCE_ITERATIONS, grid=False)
        igraph.set_random_number_generator(random)
    return np.array(layout.coords)


def _spread_over_disc(positions: Floats) -> Floats:
    """Centre the positions, spread the crowded middle and draw in the outliers, so that they fill the unit disc."""
    positions = positions - np.median(positions, axis=0)
    radii = np.maximum(np.hypot(*positions.T), 1e-9)
    squashed_radii = np.tanh(radii / np.quantile(radii, 0.8))
    uniform_radii = np.sqrt(np.searchsorted(np.sort(radii), radii, "right") / len(radii))
    new_radii = (squashed_radii + uniform_radii) / 2
    return positions * (new_radii / radii)[:, None]


def _place_in_ring(communities: Ints) -> Floats:
    """Return positions just outside the unit disc, with one spot for each community."""
    _, spots = np.unique(communities, return_inverse=True)
    radii = _RING_RADIUS + _RING_WIDTH * spots / spots.max(initial=1)
    angles = spots * _GOLDEN_ANGLE
    return radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
