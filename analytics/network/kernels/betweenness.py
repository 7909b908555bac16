"""Betweenness centrality, by Brandes' method on 64 sources at a time."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, kernel, lowest_bit
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.pivots import EXACT_UP_TO, Pivots, choose_pivots
from groundswell.analytics.parallel import map_on_workers

LANES = 64


class Betweenness(NamedTuple):
    values: Floats
    pivots: Pivots


def compute_betweenness(graph: Graph, count: int, seed: int = 0, exact_up_to: int = EXACT_UP_TO) -> Betweenness:
    """The share of shortest paths between pairs of other nodes that pass through each node, undirected and unweighted.

    Leaves are folded into their neighbours first, and the paths that end at a node's own leaves are counted exactly.
    A path of length d credits its i-th node with (i - 1) / (d - 2) of it, or half if d is 2; the search from the other
    end gives the rest. This shifts Geisberger, Sanders and Schultes' linear scaling by a step: exact values stay as
    they are, and a pivot's own neighbours, the main source of sampling error, get next to nothing from it.
    """
    rows, size = graph.undirected, graph.size
    degrees = rows.degrees()
    leaves = np.bincount(rows.neighbours[rows.offsets[:-1][degrees == 1]], minlength=size) * (degrees > 1)
    # Well-connected nodes go first, so that the busiest rows share the processor's cache.
    kept = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees > 1)].astype(np.int32)
    offsets, neighbours = _subgraph(rows.offsets, rows.neighbours, kept)
    mass = 1.0 + leaves[kept]
    components = graph.components[kept]
    pivots = choose_pivots(components, degrees[kept], mass, count, exact_up_to, seed)

    def search(batch: slice) -> Floats:
        order = batch.start + np.argsort(components[pivots.nodes[batch]], kind="stable")
        sources = pivots.nodes[order]
        first_source = np.searchsorted(components[sources], components).astype(np.uint64)
        return _credit(
            offsets, neighbours, mass, sources, pivots.lanes[order] % LANES, pivots.stands_for[order], first_source
        )

    others = np.bincount(graph.components)[graph.components] - 1
    pairs = leaves * (others - leaves) + leaves * (leaves - 1) / 2
    pairs[kept] += sum(map_on_workers(search, pivots.batches(LANES), threads=THREADS), np.zeros(len(kept)))
    return Betweenness(pairs * 2 / max((size - 1) * (size - 2), 1), pivots)


@kernel
def _subgraph(offsets: Ints, neighbours: Ints, kept: Ints) -> tuple[Ints, Ints]:
    number = np.full(len(offsets) - 1, -1, np.int32)
    for k in range(len(kept)):
        number[kept[k]] = k
    ends, inner, count = np.zeros(len(kept) + 1, np.int64), np.empty(len(neighbours), np.uint32), 0
    for k in range(len(kept)):
        for i in range(offsets[kept[k]], offsets[kept[k] + 1]):
            if number[neighbours[i]] >= 0:
                inner[count] = number[neighbours[i]]
                count += 1
        ends[k + 1] = count
    return ends, inner[:count]


@kernel
def _sift(offsets: Ints, neighbours: Ints, v: int, mask: int, wanted: Ints, met: Ints, met_lanes: Ints) -> int:
    """List the neighbours that want any lane of the mask. It has no branch, which the processor would mispredict."""
    count = np.uint64(0)
    for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
        lanes = mask & wanted[neighbours[i]]
        met[count], met_lanes[count] = neighbours[i], lanes
        count += np.uint64(lanes != 0)
    return int(count)


@kernel
def _count_paths(offsets: Ints, neighbours: Ints, sources: Ints, lanes: Ints, paths: Floats) -> tuple[Ints, Ints, Ints]:
    """Fill `paths`, and list level by level each node reached, with the lanes that reach it at that level."""
    size = len(paths)
    nodes, masks = np.empty(size * LANES + 1, np.uint32), np.empty(size * LANES + 1, np.uint64)
    level_starts = np.zeros(size + 2, np.int64)
    met, met_lanes = np.empty(size, np.uint32), np.empty(size, np.uint64)
    unseen, arriving = ~np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    one = np.uint64(1)
    for k in range(len(sources)):
        nodes[k], masks[k] = sources[k], one << np.uint64(lanes[k])
        unseen[sources[k]] = ~masks[k]
        paths[sources[k], lanes[k]] = 1
    level, end = 0, len(sources)
    while end > level_starts[level]:
        level_starts[level + 1] = end
        for entry in range(level_starts[level], level_starts[level + 1]):
            v, mask = nodes[entry], masks[entry]
            for k in range(_sift(offsets, neighbours, v, mask, unseen, met, met_lanes)):
                w, fresh = met[k], met_lanes[k]
                nodes[end] = w
                end += arriving[w] == 0
                arriving[w] |= fresh
                while fresh:
                    lane = lowest_bit(fresh)
                    paths[w, lane] += paths[v, lane]
                    fresh &= fresh - one
        level += 1
        for entry in range(level_starts[level], end):
            w = nodes[entry]
            masks[entry] = arriving[w]
            unseen[w] &= ~arriving[w]
            arriving[w] = 0
    return nodes, masks, level_starts[: level + 1]


@kernel
def _credit(
    offsets: Ints, neighbours: Ints, mass: Floats, sources: Ints, lanes: Ints, stands_for: Floats, first_source: Ints
) -> Floats:
    """The pairs that each node lies between, as far as these sources account for them.

    The sources of a node's component stand together in order of lane, from `first_source`.
    """
    size = len(mass)
    # Holds counts of paths at first. Going back, each entry is replaced by what its node passes on per path.
    paths = np.zeros((size, LANES))
    nodes, masks, level_starts = _count_paths(offsets, neighbours, sources, lanes, paths)
    credit, deeper, gathered = np.zeros(size), np.zeros(size, np.uint64), np.zeros(LANES)
    met, met_lanes = np.empty(size, np.uint32), np.empty(size, np.uint64)
    one = np.uint64(1)
    for level in range(len(level_starts) - 2, 0, -1):
        for entry in range(level_starts[level], level_starts[level + 1]):
            v, mask = nodes[entry], masks[entry]
            for k in range(_sift(offsets, neighbours, v, mask, deeper, met, met_lanes)):
                w, shared = met[k], met_lanes[k]
                while shared:
                    lane = lowest_bit(shared)
                    gathered[lane] += paths[w, lane]
                    shared &= shared - one
            while mask:
                lane = lowest_bit(mask)
                credit[v] += max(level - 1, 1) * paths[v, lane] * gathered[lane] * stands_for[first_source[v] + lane]
                own = mass[v] / paths[v, lane]
                paths[v, lane] = own / (level - 2) + gathered[lane] if level > 2 else own / 2
                gathered[lane] = 0
                mask &= mask - one
        if level + 2 < len(level_starts):
            for entry in range(level_starts[level + 1], level_starts[level + 2]):
                deeper[nodes[entry]] = 0
        for entry in range(level_starts[level], level_starts[level + 1]):
            deeper[nodes[entry]] = masks[entry]
    return credit
