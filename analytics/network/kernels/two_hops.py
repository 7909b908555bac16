"""Exact counts of the nodes at distance two from each node, without listing the pairs.

The nodes two hops from v are found by marking the rows of v's neighbours. Most of that work is in the rows of hubs, so
nodes with the same hubs are visited one after another, and those hubs' marks are kept between them. Each mark is a
*stamp*, a number that is either live or expired. Expiring a stamp erases all of its marks at once.
"""

import numpy as np

from groundswell.analytics.compiled import Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency

# A node's hubs are this many of its neighbours of highest degree.
_HUB_COUNT = 4
_NO_HUB = -1
_NOT_YET_MARKED = -2
# Both counts are packed into one integer, which halves the work.
_FLAGGED_SHIFT = 32
_KNOWN_MASK = (1 << _FLAGGED_SHIFT) - 1


def count_two_hop_neighbours(adjacency: Adjacency, known: Ints, flagged: Ints) -> tuple[Ints, Ints]:
    """Count the known nodes, and the flagged ones among them, at distance exactly two from each node.

    Args:
        adjacency: An undirected graph.
        known: Whether each node is counted at all.
        flagged: Whether each node has the property of interest.

    Returns:
        For each node, the number that are known, and the number that are both known and flagged.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> star = Graph(4, [0, 0, 0], [1, 2, 3]).undirected
        >>> known, flagged = count_two_hop_neighbours(star, np.full(4, True), np.arange(4) == 3)
        >>> known.tolist()
        [0, 2, 2, 2]
        >>> flagged.tolist()
        [0, 1, 1, 0]
    """
    values = known.astype(np.int64) + ((known & flagged).astype(np.int64) << _FLAGGED_SHIFT)
    hubs = _find_hubs(adjacency.offsets, adjacency.neighbours)
    order = np.lexsort(hubs.T[::-1])  # by largest hub, then by second largest, and so on
    totals = np.zeros(adjacency.size, np.int64)

    def count(span: tuple[int, int]) -> None:
        start, end = span
        _sum_at_two_hops(adjacency.offsets, adjacency.neighbours, values, hubs, order[start:end], totals)

    run_on_threads(count, split_range(adjacency.size))
    return totals & _KNOWN_MASK, totals >> _FLAGGED_SHIFT


@kernel
def _find_hubs(offsets: Ints, neighbours: Ints) -> Ints:
    """Return each node's hubs, largest first, padded with `_NO_HUB`."""
    hubs = np.full((len(offsets) - 1, _HUB_COUNT), _NO_HUB, np.int32)
    hub_degrees = np.empty(_HUB_COUNT, np.int64)
    for v in range(len(hubs)):
        hub_degrees[:] = 0
        for i in range(offsets[v], offsets[v + 1]):
            w = neighbours[i]
            degree = offsets[w + 1] - offsets[w]
            # Insertion sort into the largest so far.
            rank = _HUB_COUNT
            while rank and hub_degrees[rank - 1] < degree:
                rank -= 1
                if rank + 1 < _HUB_COUNT:
                    hub_degrees[rank + 1] = hub_degrees[rank]
                    hubs[v, rank + 1] = hubs[v, rank]
            if rank < _HUB_COUNT:
                hub_degrees[rank] = degree
                hubs[v, rank] = w
    return hubs


@kernel
def _mark_row(
    offsets: Ints, neighbours: Ints, values: Ints, w: int | np.int64, marks: Ints, is_live: Ints, stamp: int
) -> int:
    """Stamp those of w's neighbours that have no live mark, and return the sum of their values."""
    total = 0
    for i in range(np.uint64(offsets[w]), np.uint64(offsets[w + 1])):
        x = np.uint32(neighbours[i])
        previous = marks[x]
        is_new = not is_live[previous]
        total += values[x] * is_new
        marks[x] = stamp if is_new else previous
    return total


@kernel
def _sum_at_two_hops(offsets: Ints, neighbours: Ints, values: Ints, hubs: Ints, nodes: Ints, totals: Ints) -> None:
    """For each of `nodes`, write to `totals` the sum of the values of the nodes at distance two."""
    marks = np.zeros(len(values), np.uint32)
    is_live = np.zeros(len(nodes) * (_HUB_COUNT + 1) + 1, np.bool_)
    # A stack of the hubs whose rows are now marked. `hub_totals[k]` is the value marked by the first k of them.
    marked_hubs = np.full(_HUB_COUNT, _NOT_YET_MARKED, np.int32)
    hub_stamps = np.zeros(_HUB_COUNT, np.int64)
    hub_totals = np.zeros(_HUB_COUNT + 1, np.int64)
    stamp = 0
    for v in nodes:
        # Keep the leading hubs that v shares with the previous node, and replace the rest.
        shared = 0
        while shared < _HUB_COUNT and marked_hubs[shared] == hubs[v, shared]:
            shared += 1
        for k in range(shared, _HUB_COUNT):
            is_live[hub_stamps[k]] = False
        for k in range(shared, _HUB_COUNT):
            stamp += 1
            is_live[stamp] = True
            marked_hubs[k] = hubs[v, k]
            hub_stamps[k] = stamp
            hub_totals[k + 1] = hub_totals[k]
            if marked_hubs[k] != _NO_HUB:
                hub = np.int64(marked_hubs[k])
                hub_totals[k + 1] += _mark_row(offsets, neighbours, values, hub, marks, is_live, stamp)

        # The other neighbours' rows share a stamp that lasts for this node only.
        stamp += 1
        is_live[stamp] = True
        total = hub_totals[_HUB_COUNT]
        for i in range(offsets[v], offsets[v + 1]):
            is_hub = False
            for marked_hub in marked_hubs:
                is_hub |= marked_hub == neighbours[i]
            if not is_hub:
                total += _mark_row(offsets, neighbours, values, np.int64(neighbours[i]), marks, is_live, stamp)

        # The node itself and its neighbours may be marked, but are nearer than two hops.
        total -= values[v] * is_live[marks[v]]
        for i in range(offsets[v], offsets[v + 1]):
            total -= values[neighbours[i]] * is_live[marks[neighbours[i]]]
        totals[v] = total
        is_live[stamp] = False
