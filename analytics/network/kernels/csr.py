"""Graphs as compressed sparse rows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel


class Adjacency(NamedTuple):
    """Node v's neighbours are `neighbours[offsets[v]:offsets[v + 1]]`, ascending, each once, and never v itself."""

    offsets: Ints
    neighbours: Ints
    weights: Floats

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    def owners(self) -> Ints:
        """The node to which each entry of `neighbours` belongs."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees())

    def sum_rows(self, values: Floats) -> Floats:
        return _row_sums(self.offsets, np.array(values, np.float64))

    def strengths(self) -> Floats:
        return _row_sums(self.offsets, self.weights)


class Graph:
    """A weighted directed graph on nodes 0 to size - 1. Repeated edges add up, and loops are dropped."""

    def __init__(self, size: int, sources: Ints, targets: Ints, weights: Floats | None = None) -> None:
        self.size = size
        # Copies, since numba would compile everything again for a read-only array.
        self._edges = (
            np.array(sources, np.int32),
            np.array(targets, np.int32),
            np.ones(len(sources)) if weights is None else np.array(weights, np.float64),
        )

    @cached_property
    def _unsorted(self) -> Adjacency:
        return Adjacency(*_group(self.size, *self._edges))

    @cached_property
    def incoming(self) -> Adjacency:
        return Adjacency(*_sum_repeats(*_transpose(*self._unsorted)))

    @cached_property
    def outgoing(self) -> Adjacency:
        return Adjacency(*_transpose(*self.incoming))

    @cached_property
    def undirected(self) -> Adjacency:
        """Each tie in both of its rows, with the weights of its two directions added."""
        return Adjacency(*_unite(*self.outgoing, *self.incoming))

    @cached_property
    def components(self) -> Ints:
        """Each node's connected component, numbered from the largest."""
        return renumber_by_size(
            label_components(self.undirected.offsets, self.undirected.neighbours, np.zeros(self.size, np.int32))
        )


def renumber_by_size(labels: Ints) -> Ints:
    """The same groups, numbered from the largest. Labels must be dense, and equal sizes keep their order."""
    rank = np.empty(labels.max(initial=-1) + 1, np.int32)
    rank[np.argsort(-np.bincount(labels), kind="stable")] = np.arange(len(rank))
    return rank[labels]


def find_edges(rows: Adjacency, sources: Ints, targets: Ints) -> Ints:
    """Where each pair stands in `rows.neighbours`; -1 for a pair that is no edge."""
    return _positions(rows.offsets, rows.neighbours, np.array(sources, np.int32), np.array(targets, np.int32))


@kernel
def binary_search(neighbours: Ints, low: int, end: int, wanted: int) -> int:
    high = end
    while low < high:
        middle = (low + high) >> 1
        if neighbours[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if low < end and neighbours[low] == wanted else -1


@kernel
def _positions(offsets: Ints, neighbours: Ints, sources: Ints, targets: Ints) -> Ints:
    found = np.empty(len(sources), np.int64)
    for i in range(len(sources)):
        found[i] = binary_search(neighbours, offsets[sources[i]], offsets[sources[i] + 1], targets[i])
    return found


@kernel
def _row_sums(offsets: Ints, values: Floats) -> Floats:
    sums = np.zeros(len(offsets) - 1)
    for v in range(len(sums)):
        for i in range(offsets[v], offsets[v + 1]):
            sums[v] += values[i]
    return sums


@kernel
def make_sort_cursors(size: int, keys: Ints) -> Ints:
    """A counting sort's cursors: entry k + 1 is where key k starts, and becomes where it ends as items are placed."""
    cursor = np.zeros(size + 2, np.int64)
    for key in keys:
        cursor[key + 2] += 1
    for k in range(size):
        cursor[k + 2] += cursor[k + 1]
    return cursor[: size + 1]


@kernel
def _group(size: int, sources: Ints, targets: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    cursor = make_sort_cursors(size, sources)
    neighbours, grouped = np.empty_like(targets), np.empty_like(weights)
    for i in range(len(sources)):
        place = cursor[sources[i] + 1]
        cursor[sources[i] + 1] = place + 1
        neighbours[place], grouped[place] = targets[i], weights[i]
    return cursor, neighbours, grouped


@kernel
def _transpose(offsets: Ints, neighbours: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """The reversed graph, whose rows come out sorted."""
    cursor = make_sort_cursors(len(offsets) - 1, neighbours)
    owners, moved = np.empty_like(neighbours), np.empty_like(weights)
    for v in range(len(offsets) - 1):
        for i in range(offsets[v], offsets[v + 1]):
            place = cursor[neighbours[i] + 1]
            cursor[neighbours[i] + 1] = place + 1
            owners[place], moved[place] = v, weights[i]
    return cursor, owners, moved


@kernel
def _sum_repeats(offsets: Ints, neighbours: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    kept = start = 0
    for v in range(len(offsets) - 1):
        previous = -1
        for i in range(start, offsets[v + 1]):
            if neighbours[i] == previous:
                weights[kept - 1] += weights[i]
            elif neighbours[i] != v:
                previous = neighbours[i]
                neighbours[kept], weights[kept] = previous, weights[i]
                kept += 1
        start = offsets[v + 1]
        offsets[v + 1] = kept
    return offsets, neighbours[:kept], weights[:kept]


@kernel
def _unite(
    offsets: Ints, neighbours: Ints, weights: Floats, back_offsets: Ints, back: Ints, back_weights: Floats
) -> tuple[Ints, Ints, Floats]:
    size = len(offsets) - 1
    ends = np.zeros(size + 1, np.int64)
    united, summed = np.empty(2 * len(neighbours), np.int32), np.empty(2 * len(neighbours))
    kept = 0
    for v in range(size):
        i, j = offsets[v], back_offsets[v]
        while i < offsets[v + 1] or j < back_offsets[v + 1]:
            one = neighbours[i] if i < offsets[v + 1] else size
            other = back[j] if j < back_offsets[v + 1] else size
            weight = 0.0
            if one <= other:
                weight += weights[i]
                i += 1
            if other <= one:
                weight += back_weights[j]
                j += 1
            united[kept], summed[kept] = min(one, other), weight
            kept += 1
        ends[v + 1] = kept
    return ends, united[:kept], summed[:kept]


@kernel
def label_components(offsets: Ints, neighbours: Ints, groups: Ints) -> Ints:
    """Number the connected parts of each group, in the order of their first nodes."""
    size = len(groups)
    parts, stack = np.full(size, -1, np.int32), np.empty(size, np.int32)
    count = 0
    for first in range(size):
        if parts[first] >= 0:
            continue
        parts[first], stack[0], height = count, first, 1
        while height:
            height -= 1
            v = stack[height]
            for i in range(offsets[v], offsets[v + 1]):
                w = neighbours[i]
                if parts[w] < 0 and groups[w] == groups[v]:
                    parts[w], stack[height] = count, w
                    height += 1
        count += 1
    return parts


def sum_over_neighbours(rows: Adjacency, values: Floats) -> Floats:
    """For each node, the weighted sum of its neighbours' values."""
    return _multiply(*rows, np.array(values, np.float64))


@kernel
def _multiply(offsets: Ints, neighbours: Ints, weights: Floats, values: Floats) -> Floats:
    product = np.empty(len(offsets) - 1)
    for v in range(len(product)):
        total = 0.0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            total += weights[i] * values[np.uint32(neighbours[i])]
        product[v] = total
    return product
