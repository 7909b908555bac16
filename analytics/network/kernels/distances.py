"""Closeness and harmonic centrality, by breadth-first search from 256 pivots at a time.

`pivots.py` explains pivots and lanes. Here a node's mask of lanes is a row of four 64-bit words.
"""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, bit_count, kernel
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots, choose_pivots
from groundswell.graph.parallel import map_on_workers

_WORDS = 4  # `_step_bottom_up` is unrolled for this number
LANES = 64 * _WORDS
# Once the frontier holds more than one in this many edges, a bottom-up step is cheaper than a top-down one.
_BOTTOM_UP_RATIO = 6
# The columns of `_sum_distances`.
_DISTANCE = 0
_INVERSE_DISTANCE = 1


class Distances(NamedTuple):
    """The result of `compute_closeness`.

    Attributes:
        closeness: Each node's closeness centrality, from 0 to 1.
        harmonic: Each node's harmonic centrality, from 0 to 1.
        pivots: The nodes that were searched from.
    """

    closeness: Floats
    harmonic: Floats
    pivots: Pivots


def compute_closeness(graph: Graph, pivot_count: int, seed: int = 0, exact_up_to: int = EXACT_UP_TO) -> Distances:
    """Compute each node's closeness and harmonic centrality, ignoring directions and weights.

    For a node that can reach r of the n - 1 others:

        closeness = r / (n - 1) / mean distance to them
        harmonic = sum of (1 / distance) / (n - 1)

    The first is from Wasserman and Faust (1994), "Social Network Analysis"; the second from Boldi and Vigna (2014),
    "Axioms for Centrality". In a large component, both are estimated from the distances to the pivots.

    Args:
        graph: The graph.
        pivot_count: How many pivots to sample from each large component.
        seed: The seed of the sample.
        exact_up_to: Values are exact in components of up to this many nodes.

    Example:
        >>> result = compute_closeness(Graph(3, [0, 1], [1, 2]), 256)
        >>> result.closeness.round(2).tolist()
        [0.67, 1.0, 0.67]
        >>> result.harmonic.tolist()
        [0.75, 1.0, 0.75]
    """
    adjacency = graph.undirected
    components = graph.components
    degrees = adjacency.degrees()
    mass = (degrees > 0).astype(np.float64)
    pivots = choose_pivots(components, degrees, mass, pivot_count, exact_up_to, seed)

    def search(batch: slice) -> Floats:
        lanes = pivots.lanes[batch] % LANES
        return _sum_distances(adjacency.offsets, adjacency.neighbours, components, pivots.nodes[batch], lanes)

    batch_results = map_on_workers(search, pivots.split_into_batches(LANES), threads=THREADS)
    sums = sum(batch_results, np.zeros((graph.size, 2)))
    sample_sizes = np.bincount(components[pivots.nodes], minlength=graph.size)[components].astype(np.float64)
    sample_sizes[pivots.nodes] -= 1  # a pivot has no distance to itself
    reachable_share = (np.bincount(components)[components] - 1) / max(graph.size - 1, 1)
    return Distances(
        closeness=reachable_share * sample_sizes / np.maximum(sums[:, _DISTANCE], 1),
        harmonic=reachable_share * sums[:, _INVERSE_DISTANCE] / np.maximum(sample_sizes, 1),
        pivots=pivots,
    )


@kernel
def _sum_distances(offsets: Ints, neighbours: Ints, components: Ints, sources: Ints, lanes: Ints) -> Floats:
    """Return each node's sum of distances, and of inverse distances, from the sources."""
    size = len(components)
    sums = np.zeros((size, 2))
    frontier = np.zeros((size, _WORDS), np.uint64)  # the lanes that reached each node in the last step
    arriving = np.zeros((size, _WORDS), np.uint64)  # the lanes that reach it in this step
    unseen = np.empty((size, _WORDS), np.uint64)  # the lanes of its component that have yet to reach it
    component_lanes = np.zeros((size, _WORDS), np.uint64)
    active = np.empty(size, np.int32)  # the nodes with any lane in `frontier`
    reached = np.empty(size, np.int32)  # the nodes with any lane in `arriving`
    active_count = len(sources)
    active_edges = 0
    for k in range(active_count):
        v = sources[k]
        word = lanes[k] // 64
        bit = np.uint64(1) << np.uint64(lanes[k] % 64)
        frontier[v, word] = bit
        component_lanes[components[v], word] |= bit
        active[k] = v
        active_edges += offsets[v + 1] - offsets[v]
    for v in range(size):
        for word in range(_WORDS):
            unseen[v, word] = component_lanes[components[v], word] & ~frontier[v, word]

    distance = 0
    while active_count:
        distance += 1
        if active_edges * _BOTTOM_UP_RATIO > len(neighbours):
            count = _step_bottom_up(offsets, neighbours, frontier, unseen, arriving, reached)
        else:
            count = _step_top_down(offsets, neighbours, active[:active_count], frontier, unseen, arriving, reached)
        for v in active[:active_count]:
            for word in range(_WORDS):
                frontier[v, word] = 0
        active_edges = 0
        for v in reached[:count]:
            arrivals = 0
            for word in range(_WORDS):
                arrivals += bit_count(arriving[v, word])
                unseen[v, word] &= ~arriving[v, word]
            sums[v, _DISTANCE] += arrivals * distance
            sums[v, _INVERSE_DISTANCE] += arrivals / distance
            active_edges += offsets[v + 1] - offsets[v]
        # The buffers swap roles for the next step.
        frontier, arriving = arriving, frontier
        active, reached = reached, active
        active_count = count
    return sums


@kernel
def _step_top_down(
    offsets: Ints, neighbours: Ints, active: Ints, frontier: Ints, unseen: Ints, arriving: Ints, reached: Ints
) -> int:
    """Send each active node's lanes to its neighbours. Fill `arriving` and `reached`, and count the nodes reached."""
    count = 0
    for v in active:
        for i in range(offsets[v], offsets[v + 1]):
            w = np.uint32(neighbours[i])
            before = np.uint64(0)
            after = np.uint64(0)
            for word in range(_WORDS):
                before |= arriving[w, word]
                arriving[w, word] |= frontier[v, word] & unseen[w, word]
                after |= arriving[w, word]
            if after and not before:
                reached[count] = w
                count += 1
    return count


@kernel
def _step_bottom_up(
    offsets: Ints, neighbours: Ints, frontier: Ints, unseen: Ints, arriving: Ints, reached: Ints
) -> int:
    """Do the same as `_step_top_down`, by letting every unfinished node collect its neighbours' lanes."""
    count = 0
    for v in range(len(unseen)):
        if not (unseen[v, 0] | unseen[v, 1] | unseen[v, 2] | unseen[v, 3]):
            continue
        # Four variables stay in registers, which an array would not.
        word0 = np.uint64(0)
        word1 = np.uint64(0)
        word2 = np.uint64(0)
        word3 = np.uint64(0)
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            word0 |= frontier[w, 0]
            word1 |= frontier[w, 1]
            word2 |= frontier[w, 2]
            word3 |= frontier[w, 3]
        word0 &= unseen[v, 0]
        word1 &= unseen[v, 1]
        word2 &= unseen[v, 2]
        word3 &= unseen[v, 3]
        if word0 | word1 | word2 | word3:
            arriving[v, 0] = word0
            arriving[v, 1] = word1
            arriving[v, 2] = word2
            arriving[v, 3] = word3
            reached[count] = v
            count += 1
    return count
