"""Betweenness centrality, by Brandes' algorithm on 64 pivots at a time. `pivots.py` explains pivots and lanes."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, kernel, lowest_bit
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots, choose_pivots
from groundswell.graph.parallel import map_on_workers

LANES = 64


class Betweenness(NamedTuple):
    """The result of `compute_betweenness`.

    Attributes:
        values: Each node's betweenness, from 0 to 1.
        pivots: The nodes that were searched from, numbered within the graph without its leaves.
    """

    values: Floats
    pivots: Pivots


def compute_betweenness(graph: Graph, pivot_count: int, seed: int = 0, exact_up_to: int = EXACT_UP_TO) -> Betweenness:
    """Compute the share of shortest paths between other nodes that pass through each node.

        betweenness(v) = 2 / ((n - 1)(n - 2)) * sum over pairs {s, t} of paths(s, t through v) / paths(s, t)

    Directions and weights are ignored. The algorithm is from Brandes (2001), "A Faster Algorithm for Betweenness
    Centrality", with two changes that leave exact values as they are:

    - Leaves are folded into their neighbours first, and the paths that end at a node's own leaves are counted exactly.
    - A path of length d credits its i-th node with (i - 1) / (d - 2) of it, or half if d is 2; the search from the
      other end gives the rest. This shifts Geisberger, Sanders and Schultes' linear scaling by a step, so that a
      pivot's own neighbours, the main source of sampling error, get next to nothing from it.

    Args:
        graph: The graph.
        pivot_count: How many pivots to sample from each large component.
        seed: The seed of the sample.
        exact_up_to: Values are exact in components of up to this many nodes.

    Example:
        >>> path = Graph(5, [0, 1, 2, 3], [1, 2, 3, 4])
        >>> compute_betweenness(path, 256).values.round(2).tolist()
        [0.0, 0.5, 0.67, 0.5, 0.0]
    """
    adjacency = graph.undirected
    degrees = adjacency.degrees()
    leaf_parents = adjacency.neighbours[adjacency.offsets[:-1][degrees == 1]]
    leaf_counts = np.bincount(leaf_parents, minlength=graph.size) * (degrees > 1)

    # Well-connected nodes go first, so that the busiest rows share the processor's cache.
    inner_nodes = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees > 1)].astype(np.int32)
    offsets, neighbours = _extract_subgraph(adjacency.offsets, adjacency.neighbours, inner_nodes)
    mass = 1.0 + leaf_counts[inner_nodes]
    components = graph.components[inner_nodes]
    pivots = choose_pivots(components, degrees[inner_nodes], mass, pivot_count, exact_up_to, seed)

    def search(batch: slice) -> Floats:
        order = batch.start + np.argsort(components[pivots.nodes[batch]], kind="stable")
        sources = pivots.nodes[order]
        lanes = pivots.lanes[order] % LANES
        first_source = np.searchsorted(components[sources], components).astype(np.uint64)
        return _accumulate_dependencies(offsets, neighbours, mass, sources, lanes, pivots.weights[order], first_source)

    pairs = _count_pairs_with_own_leaves(leaf_counts, graph.components)
    batch_results = map_on_workers(search, pivots.split_into_batches(LANES), threads=THREADS)
    pairs[inner_nodes] += sum(batch_results, np.zeros(len(inner_nodes)))
    return Betweenness(pairs * 2 / max((graph.size - 1) * (graph.size - 2), 1), pivots)


def _count_pairs_with_own_leaves(leaf_counts: Ints, components: Ints) -> Floats:
    """Count the pairs that a node lies between because one or both of the pair are its leaves."""
    reachable = np.bincount(components)[components] - 1
    return leaf_counts * (reachable - leaf_counts) + leaf_counts * (leaf_counts - 1) / 2


@kernel
def _extract_subgraph(offsets: Ints, neighbours: Ints, nodes: Ints) -> tuple[Ints, Ints]:
    """Return the offsets and rows of the subgraph on `nodes`, in which `nodes[k]` has the number k."""
    new_number = np.full(len(offsets) - 1, -1, np.int32)
    for k in range(len(nodes)):
        new_number[nodes[k]] = k
    new_offsets = np.zeros(len(nodes) + 1, np.int64)
    new_neighbours = np.empty(len(neighbours), np.uint32)
    count = 0
    for k in range(len(nodes)):
        for i in range(offsets[nodes[k]], offsets[nodes[k] + 1]):
            if new_number[neighbours[i]] >= 0:
                new_neighbours[count] = new_number[neighbours[i]]
                count += 1
        new_offsets[k + 1] = count
    return new_offsets, new_neighbours[:count]


@kernel
def _match_neighbours(
    offsets: Ints, neighbours: Ints, v: int, mask: int, node_masks: Ints, matches: Ints, match_masks: Ints
) -> int:
    """Count v's neighbours whose `node_masks` share a lane with `mask`.

    Those neighbours are written to `matches`, and the lanes that they share to `match_masks`.
    """
    count = np.uint64(0)
    for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
        shared = mask & node_masks[neighbours[i]]
        matches[count] = neighbours[i]
        match_masks[count] = shared
        count += np.uint64(shared != 0)
    return int(count)


@kernel
def _count_paths(offsets: Ints, neighbours: Ints, sources: Ints, lanes: Ints, paths: Floats) -> tuple[Ints, Ints, Ints]:
    """Run Brandes' forward pass, which fills `paths[v, lane]` with the number of shortest paths from the source to v.

    Returns:
        The node of each visit, the lanes that arrive with each visit, and where each level's visits start. A node is
        visited once at each level at which some lane first reaches it.
    """
    size = len(paths)
    visit_nodes = np.empty(size * LANES + 1, np.uint32)
    visit_masks = np.empty(size * LANES + 1, np.uint64)
    level_starts = np.zeros(size + 2, np.int64)
    matches = np.empty(size, np.uint32)
    match_masks = np.empty(size, np.uint64)
    unseen = ~np.zeros(size, np.uint64)  # the lanes that have yet to reach each node
    arriving = np.zeros(size, np.uint64)  # the lanes that reach it at the next level
    one = np.uint64(1)
    for k in range(len(sources)):
        visit_nodes[k] = sources[k]
        visit_masks[k] = one << np.uint64(lanes[k])
        unseen[sources[k]] = ~visit_masks[k]
        paths[sources[k], lanes[k]] = 1

    level = 0
    visit_count = len(sources)
    while visit_count > level_starts[level]:
        level_starts[level + 1] = visit_count
        for visit in range(level_starts[level], level_starts[level + 1]):
            v = visit_nodes[visit]
            mask = visit_masks[visit]
            for k in range(_match_neighbours(offsets, neighbours, v, mask, unseen, matches, match_masks)):
                w = matches[k]
                shared = match_masks[k]
                visit_nodes[visit_count] = w
                visit_count += arriving[w] == 0
                arriving[w] |= shared
                while shared:
                    lane = lowest_bit(shared)
                    paths[w, lane] += paths[v, lane]
                    shared &= shared - one  # clears the lowest bit
        level += 1
        for visit in range(level_starts[level], visit_count):
            w = visit_nodes[visit]
            visit_masks[visit] = arriving[w]
            unseen[w] &= ~arriving[w]
            arriving[w] = 0
    return visit_nodes, visit_masks, level_starts[: level + 1]


@kernel
def _accumulate_dependencies(
    offsets: Ints, neighbours: Ints, mass: Floats, sources: Ints, lanes: Ints, weights: Floats, first_source: Ints
) -> Floats:
    """Run both of Brandes' passes, and return these sources' part of the number of pairs that each node lies between.

    Args:
        offsets: The row offsets of the graph without its leaves.
        neighbours: Its rows.
        mass: 1 plus each node's number of leaves.
        sources: The pivots, sorted by component and then by lane.
        lanes: Each source's lane.
        weights: How many nodes each source represents.
        first_source: For each node, where its component's sources start in `sources`.
    """
    size = len(mass)
    # Holds counts of paths at first. The backward pass replaces each by what its node passes back along each path.
    paths = np.zeros((size, LANES))
    visit_nodes, visit_masks, level_starts = _count_paths(offsets, neighbours, sources, lanes, paths)

    pairs = np.zeros(size)
    next_level = np.zeros(size, np.uint64)  # the lanes that reach each node one level further out
    received = np.zeros(LANES)  # what the current node's successors pass back to it
    matches = np.empty(size, np.uint32)
    match_masks = np.empty(size, np.uint64)
    one = np.uint64(1)
    for level in range(len(level_starts) - 2, 0, -1):
        for visit in range(level_starts[level], level_starts[level + 1]):
            v = visit_nodes[visit]
            mask = visit_masks[visit]
            for k in range(_match_neighbours(offsets, neighbours, v, mask, next_level, matches, match_masks)):
                w = matches[k]
                shared = match_masks[k]
                while shared:
                    lane = lowest_bit(shared)
                    received[lane] += paths[w, lane]
                    shared &= shared - one
            # `level - 1` and `level - 2` are the i - 1 and d - 2 of the linear scaling in `compute_betweenness`.
            while mask:
                lane = lowest_bit(mask)
                pairs[v] += max(level - 1, 1) * paths[v, lane] * received[lane] * weights[first_source[v] + lane]
                mass_per_path = mass[v] / paths[v, lane]
                if level > 2:
                    paths[v, lane] = mass_per_path / (level - 2) + received[lane]
                else:
                    paths[v, lane] = mass_per_path / 2
                received[lane] = 0
                mask &= mask - one
        if level + 2 < len(level_starts):
            for visit in range(level_starts[level + 1], level_starts[level + 2]):
                next_level[visit_nodes[visit]] = 0
        for visit in range(level_starts[level], level_starts[level + 1]):
            next_level[visit_nodes[visit]] = visit_masks[visit]
    return pairs
