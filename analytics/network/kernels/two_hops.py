"""Exact sums over the nodes at two hops, without listing the pairs."""

import numpy as np

from groundswell.analytics.compiled import Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency

_SHARED_HUBS = 4


def count_two_hop_neighbours(rows: Adjacency, known: Ints, flagged: Ints) -> tuple[Ints, Ints]:
    """Among each node's nodes at distance exactly two: how many are `known`, and how many of those are `flagged`.

    Nodes are visited in the order of their largest neighbours, so a hub's row is marked once for all who share it.
    """
    # Both counts ride in one integer, which halves the work.
    value = known.astype(np.int64) + ((known & flagged).astype(np.int64) << 32)
    hubs = _largest_neighbours(rows.offsets, rows.neighbours)
    order = np.lexsort(hubs.T[::-1])
    totals = np.zeros(rows.size, np.int64)

    def count(span: tuple[int, int]) -> None:
        _count(rows.offsets, rows.neighbours, value, hubs, order[span[0] : span[1]], totals)

    run_on_threads(count, split_range(rows.size))
    return totals & 0xFFFFFFFF, totals >> 32


@kernel
def _largest_neighbours(offsets: Ints, neighbours: Ints) -> Ints:
    hubs = np.full((len(offsets) - 1, _SHARED_HUBS), -1, np.int32)
    degrees = np.empty(_SHARED_HUBS, np.int64)
    for v in range(len(hubs)):
        degrees[:] = 0
        for i in range(offsets[v], offsets[v + 1]):
            w = neighbours[i]
            degree, place = offsets[w + 1] - offsets[w], _SHARED_HUBS
            while place and degrees[place - 1] < degree:
                place -= 1
                if place + 1 < _SHARED_HUBS:
                    degrees[place + 1], hubs[v, place + 1] = degrees[place], hubs[v, place]
            if place < _SHARED_HUBS:
                degrees[place], hubs[v, place] = degree, w
    return hubs


@kernel
def _mark(offsets: Ints, neighbours: Ints, value: Ints, w: int | np.int64, marks: Ints, alive: Ints, token: int) -> int:
    """Mark w's neighbours that no living token has marked, and return their total value."""
    total = 0
    for i in range(np.uint64(offsets[w]), np.uint64(offsets[w + 1])):
        x = np.uint32(neighbours[i])
        previous = marks[x]
        fresh = not alive[previous]
        total += value[x] * fresh
        marks[x] = token if fresh else previous
    return total


@kernel
def _count(offsets: Ints, neighbours: Ints, value: Ints, hubs: Ints, nodes: Ints, totals: Ints) -> None:
    marks = np.zeros(len(value), np.uint32)
    alive = np.zeros(len(nodes) * (_SHARED_HUBS + 1) + 1, np.bool_)
    # A stack of the hubs now marked, each with its token and the total up to it.
    stacked, tokens = np.full(_SHARED_HUBS, -2, np.int32), np.zeros(_SHARED_HUBS, np.int64)
    running, token = np.zeros(_SHARED_HUBS + 1, np.int64), 0
    for v in nodes:
        depth = 0
        while depth < _SHARED_HUBS and stacked[depth] == hubs[v, depth]:
            depth += 1
        for level in range(depth, _SHARED_HUBS):
            alive[tokens[level]] = False
        for level in range(depth, _SHARED_HUBS):
            token += 1
            stacked[level], tokens[level], alive[token] = hubs[v, level], token, True
            running[level + 1] = running[level]
            if stacked[level] >= 0:
                running[level + 1] += _mark(offsets, neighbours, value, np.int64(stacked[level]), marks, alive, token)
        token += 1
        alive[token], total = True, running[_SHARED_HUBS]
        for i in range(offsets[v], offsets[v + 1]):
            is_stacked = False
            for hub in stacked:
                is_stacked |= hub == neighbours[i]
            if not is_stacked:
                total += _mark(offsets, neighbours, value, np.int64(neighbours[i]), marks, alive, token)
        # The node itself and its neighbours may be marked, but are nearer than two hops.
        total -= value[v] * alive[marks[v]]
        for i in range(offsets[v], offsets[v + 1]):
            total -= value[neighbours[i]] * alive[marks[neighbours[i]]]
        totals[v], alive[token] = total, False
