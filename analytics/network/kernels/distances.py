"""Closeness and harmonic centrality, by breadth-first searches that carry 256 sources as bits."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, bit_count, kernel
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots, choose_pivots
from groundswell.analytics.parallel import map_on_workers

_WORDS = 4
LANES = 64 * _WORDS
# Once the frontier holds this share of all edges, it is cheaper for every node to look at its neighbours.
_PULL_SHARE = 6


class Distances(NamedTuple):
    closeness: Floats
    harmonic: Floats
    pivots: Pivots


def compute_closeness(graph: Graph, count: int, seed: int = 0, exact_up_to: int = EXACT_UP_TO) -> Distances:
    """With r others in reach at mean distance d, closeness is r / (n - 1) / d.

    Harmonic centrality is sum(1 / distance) / (n - 1).
    """
    rows, components = graph.undirected, graph.components
    degrees = rows.degrees()
    pivots = choose_pivots(components, degrees, (degrees > 0).astype(np.float64), count, exact_up_to, seed)

    def search(batch: slice) -> Floats:
        return _search(rows.offsets, rows.neighbours, components, pivots.nodes[batch], pivots.lanes[batch] % LANES)

    sums = sum(map_on_workers(search, pivots.batches(LANES), threads=THREADS), np.zeros((graph.size, 2)))
    sampled = np.bincount(components[pivots.nodes], minlength=graph.size)[components].astype(np.float64)
    sampled[pivots.nodes] -= 1  # a pivot has no distance to itself
    reach = (np.bincount(components)[components] - 1) / max(graph.size - 1, 1)
    return Distances(reach * sampled / np.maximum(sums[:, 0], 1), reach * sums[:, 1] / np.maximum(sampled, 1), pivots)


@kernel
def _search(offsets: Ints, neighbours: Ints, components: Ints, sources: Ints, lanes: Ints) -> Floats:
    """Each node's sum of distances, and of inverse distances, from the sources."""
    size = len(components)
    sums = np.zeros((size, 2))
    frontier, arriving = np.zeros((size, _WORDS), np.uint64), np.zeros((size, _WORDS), np.uint64)
    # The lanes of its component that have yet to reach each node.
    in_use, awaited = np.zeros((size, _WORDS), np.uint64), np.empty((size, _WORDS), np.uint64)
    active, reached = np.empty(size, np.int32), np.empty(size, np.int32)
    count, edges = len(sources), 0
    for k in range(count):
        v, bit = sources[k], np.uint64(1) << np.uint64(lanes[k] & 63)
        frontier[v, lanes[k] >> 6] = bit
        in_use[components[v], lanes[k] >> 6] |= bit
        active[k] = v
        edges += offsets[v + 1] - offsets[v]
    for v in range(size):
        for word in range(_WORDS):
            awaited[v, word] = in_use[components[v], word] & ~frontier[v, word]

    distance = 0
    while count:
        distance += 1
        if edges * _PULL_SHARE > len(neighbours):
            found = _pull(offsets, neighbours, frontier, awaited, arriving, reached)
        else:
            found = _push(offsets, neighbours, active[:count], frontier, awaited, arriving, reached)
        for v in active[:count]:
            for word in range(_WORDS):
                frontier[v, word] = 0
        edges = 0
        for v in reached[:found]:
            arrivals = 0
            for word in range(_WORDS):
                arrivals += bit_count(arriving[v, word])
                awaited[v, word] &= ~arriving[v, word]
            sums[v, 0] += arrivals * distance
            sums[v, 1] += arrivals / distance
            edges += offsets[v + 1] - offsets[v]
        frontier, arriving, active, reached, count = arriving, frontier, reached, active, found
    return sums


@kernel
def _push(
    offsets: Ints, neighbours: Ints, active: Ints, frontier: Ints, awaited: Ints, arriving: Ints, reached: Ints
) -> int:
    found = 0
    for v in active:
        for i in range(offsets[v], offsets[v + 1]):
            w = np.uint32(neighbours[i])
            before = after = np.uint64(0)
            for word in range(_WORDS):
                before |= arriving[w, word]
                arriving[w, word] |= frontier[v, word] & awaited[w, word]
                after |= arriving[w, word]
            if after and not before:
                reached[found] = w
                found += 1
    return found


@kernel
def _pull(offsets: Ints, neighbours: Ints, frontier: Ints, awaited: Ints, arriving: Ints, reached: Ints) -> int:
    found = 0
    for v in range(len(awaited)):
        if not (awaited[v, 0] | awaited[v, 1] | awaited[v, 2] | awaited[v, 3]):
            continue
        # Four plain words stay in registers.
        a = b = c = d = np.uint64(0)
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            a, b, c, d = a | frontier[w, 0], b | frontier[w, 1], c | frontier[w, 2], d | frontier[w, 3]
        a, b, c, d = a & awaited[v, 0], b & awaited[v, 1], c & awaited[v, 2], d & awaited[v, 3]
        if a | b | c | d:
            arriving[v, 0], arriving[v, 1], arriving[v, 2], arriving[v, 3] = a, b, c, d
            reached[found] = v
            found += 1
    return found
