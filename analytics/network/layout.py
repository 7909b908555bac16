"""Positions for drawing a network."""

import random
import threading

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.network.kernels.csr import Adjacency, sum_over_neighbours

_CORE = 700
_ROUNDS = 6
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ACROSS_COMMUNITIES = 0.12
_igraph_random = threading.Lock()  # igraph has one generator for the whole process


def compute_layout(rows: Adjacency, communities: Ints, seed: int = 0) -> Floats:
    """x and y, within about 1 of the origin.

    Forces place the best-connected nodes; the rest settle near their neighbours.
    """
    places, placed = np.zeros((rows.size, 2)), np.zeros(rows.size, bool)
    core, core_places = _force_directed(rows, communities, seed)
    places[core], placed[core] = core_places, True
    scatter = np.random.default_rng(seed).normal(0, 0.03, places.shape)
    for _ in range(_ROUNDS):
        pull = sum_over_neighbours(rows, placed)
        fresh = (pull > 0) & ~placed
        for axis in range(2):
            places[fresh, axis] = sum_over_neighbours(rows, places[:, axis])[fresh] / pull[fresh] + scatter[fresh, axis]
        placed |= fresh
    # What is cut off from the core goes in a ring around it, each community in one spot.
    spots = np.unique(communities[~placed], return_inverse=True)[1]
    radius = 1.06 + 0.1 * spots / max(spots.max(initial=0), 1)
    places[~placed] = (
        radius[:, None] * np.c_[np.cos(spots * _GOLDEN_ANGLE), np.sin(spots * _GOLDEN_ANGLE)] + scatter[~placed] / 2
    )
    return places


def _force_directed(rows: Adjacency, communities: Ints, seed: int) -> tuple[Ints, Floats]:
    import igraph

    chosen = np.sort(np.argsort(-rows.degrees(), kind="stable")[:_CORE])
    owners = rows.owners()
    kept = np.isin(owners, chosen) & np.isin(rows.neighbours, chosen) & (owners < rows.neighbours)
    if not kept.any():
        return chosen[:0], np.empty((0, 2))
    one, other = owners[kept], rows.neighbours[kept]
    graph = igraph.Graph(len(chosen), np.searchsorted(chosen, np.c_[one, other]).tolist())
    # A hub's many ties would otherwise pull everything into one ball.
    degrees = np.maximum(rows.degrees(), 1)
    pull = np.where(communities[one] == communities[other], 1, _ACROSS_COMMUNITIES) / np.sqrt(
        np.minimum(degrees[one], degrees[other])
    )
    graph.es["weight"], graph.vs["node"] = (pull / pull.mean()).tolist(), chosen.tolist()
    graph = graph.connected_components().giant()
    with _igraph_random:
        igraph.set_random_number_generator(random.Random(seed))
        places = np.array(graph.layout_fruchterman_reingold(weights="weight", niter=150, grid=False).coords)
        igraph.set_random_number_generator(random)
    places -= np.median(places, axis=0)
    # The crowded middle is spread and stragglers are drawn in, so that the nodes fill the picture.
    distance = np.maximum(np.hypot(*places.T), 1e-9)
    even = np.sqrt(np.searchsorted(np.sort(distance), distance, "right") / len(distance))
    radius = (np.tanh(distance / np.quantile(distance, 0.8)) + even) / 2
    return np.array(graph.vs["node"]), places * (radius / distance)[:, None]
