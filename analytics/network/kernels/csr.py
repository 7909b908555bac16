"""Graphs in compressed sparse row (CSR) form, and the basic operations on them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel


class Adjacency(NamedTuple):
    """A graph's adjacency matrix in CSR form.

    Node v's *row* is `neighbours[offsets[v]:offsets[v + 1]]`, and an *entry* is one position in `neighbours`.
    Kernels take the three arrays as separate arguments, so `*adjacency` passes a graph to one.

    Attributes:
        offsets: Where each node's row starts, followed by the number of entries.
        neighbours: The rows, end to end. A row is ascending, has no repeats, and never holds its own node.
        weights: The weight of each entry.
    """

    offsets: Ints
    neighbours: Ints
    weights: Floats

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.offsets) - 1

    def degrees(self) -> Ints:
        """Return each node's number of neighbours."""
        return np.diff(self.offsets)

    def owners(self) -> Ints:
        """Return the node whose row each entry is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees())

    def strengths(self) -> Floats:
        """Return each node's total weight."""
        return _sum_rows(self.offsets, self.weights)

    def sum_rows(self, values: Floats) -> Floats:
        """Sum values over each node's row.

        Args:
            values: One value for each entry.
        """
        return _sum_rows(self.offsets, np.array(values, np.float64))


class Graph:
    """A weighted directed graph, whose adjacency matrices are built on first use.

    The weights of repeated edges add up, and self-loops are dropped.

    Args:
        size: The number of nodes, which are numbered from 0.
        sources: The node at which each edge starts.
        targets: The node at which each edge ends.
        weights: The weight of each edge; 1 by default.

    Example:
        >>> graph = Graph(4, [0, 0, 1, 1], [1, 1, 0, 2])
        >>> graph.outgoing.strengths().tolist()
        [2.0, 2.0, 0.0, 0.0]
        >>> graph.undirected.degrees().tolist()
        [1, 2, 1, 0]
        >>> graph.components.tolist()
        [0, 0, 0, 1]
    """

    def __init__(self, size: int, sources: Ints, targets: Ints, weights: Floats | None = None) -> None:
        self.size = size
        # Copies, since numba would compile everything again for a read-only array.
        self._sources = np.array(sources, np.int32)
        self._targets = np.array(targets, np.int32)
        self._weights = np.ones(len(sources)) if weights is None else np.array(weights, np.float64)

    @cached_property
    def _unsorted(self) -> Adjacency:
        return Adjacency(*_group_by_source(self.size, self._sources, self._targets, self._weights))

    @cached_property
    def incoming(self) -> Adjacency:
        """The adjacency whose rows hold the nodes that point to each node."""
        return Adjacency(*_sum_repeats(*_transpose(*self._unsorted)))

    @cached_property
    def outgoing(self) -> Adjacency:
        """The adjacency whose rows hold the nodes that each node points to."""
        return Adjacency(*_transpose(*self.incoming))

    @cached_property
    def undirected(self) -> Adjacency:
        """The adjacency with each edge in the rows of both its ends, and the weights of its two directions added."""
        return Adjacency(*_merge_directions(*self.outgoing, *self.incoming))

    @cached_property
    def components(self) -> Ints:
        """Each node's weakly connected component, numbered from the largest."""
        one_group = np.zeros(self.size, np.int32)
        return renumber_by_size(label_components(self.undirected.offsets, self.undirected.neighbours, one_group))


def renumber_by_size(labels: Ints) -> Ints:
    """Renumber groups so that the largest is 0. Groups of equal size keep their order.

    Args:
        labels: Each node's group, numbered from 0 without gaps.

    Example:
        >>> renumber_by_size(np.array([0, 1, 1, 2])).tolist()
        [1, 0, 0, 2]
    """
    rank = np.empty(labels.max(initial=-1) + 1, np.int32)
    rank[np.argsort(-np.bincount(labels), kind="stable")] = np.arange(len(rank))
    return rank[labels]


def find_edges(adjacency: Adjacency, sources: Ints, targets: Ints) -> Ints:
    """Find the entry of each pair of nodes.

    Args:
        adjacency: The graph.
        sources: The first node of each pair, whose row is searched.
        targets: The second node of each pair.

    Returns:
        Each pair's position in `adjacency.neighbours`, or -1 if the pair is not an edge.
    """
    sources = np.array(sources, np.int32)
    targets = np.array(targets, np.int32)
    return _find_edges(adjacency.offsets, adjacency.neighbours, sources, targets)


def sum_over_neighbours(adjacency: Adjacency, values: Floats) -> Floats:
    """Return, for each node, the weighted sum of its neighbours' values: the matrix times a vector.

    Args:
        adjacency: The graph.
        values: One value for each node.
    """
    return _multiply(*adjacency, np.array(values, np.float64))


@kernel
def binary_search(values: Ints, start: int, end: int, wanted: int) -> int:
    """Return the position of a value in `values[start:end]`, counted from the array's start, or -1 if it is absent.

    Args:
        values: An array that is ascending from `start` to `end`.
        start: The first position to search.
        end: The position after the last one to search.
        wanted: The value to find.
    """
    low = start
    high = end
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if low < end and values[low] == wanted else -1


@kernel
def make_sort_cursors(size: int, keys: Ints) -> Ints:
    """Prepare a counting sort.

    Args:
        size: The number of possible keys.
        keys: Each item's key, from 0 to `size - 1`.

    Returns:
        An array in which element k + 1 is where the items with key k start. The caller places each item there and adds
        one. When all are placed, the array has become the CSR offsets of the sorted items.
    """
    cursor = np.zeros(size + 2, np.int64)
    for key in keys:
        cursor[key + 2] += 1
    for k in range(size):
        cursor[k + 2] += cursor[k + 1]
    return cursor[: size + 1]


@kernel
def label_components(offsets: Ints, neighbours: Ints, groups: Ints) -> Ints:
    """Split each group of nodes into its connected components.

    Args:
        offsets: The row offsets of an undirected graph.
        neighbours: Its rows.
        groups: Each node's group. Edges between groups are ignored.

    Returns:
        Each node's component, numbered in the order of the components' first nodes.
    """
    size = len(groups)
    components = np.full(size, -1, np.int32)
    stack = np.empty(size, np.int32)
    count = 0
    for first in range(size):
        if components[first] >= 0:
            continue
        components[first] = count
        stack[0] = first
        height = 1
        while height:
            height -= 1
            v = stack[height]
            for i in range(offsets[v], offsets[v + 1]):
                w = neighbours[i]
                if components[w] < 0 and groups[w] == groups[v]:
                    components[w] = count
                    stack[height] = w
                    height += 1
        count += 1
    return components


@kernel
def _find_edges(offsets: Ints, neighbours: Ints, sources: Ints, targets: Ints) -> Ints:
    entries = np.empty(len(sources), np.int64)
    for i in range(len(sources)):
        entries[i] = binary_search(neighbours, offsets[sources[i]], offsets[sources[i] + 1], targets[i])
    return entries


@kernel
def _sum_rows(offsets: Ints, values: Floats) -> Floats:
    sums = np.zeros(len(offsets) - 1)
    for v in range(len(sums)):
        for i in range(offsets[v], offsets[v + 1]):
            sums[v] += values[i]
    return sums


@kernel
def _multiply(offsets: Ints, neighbours: Ints, weights: Floats, values: Floats) -> Floats:
    product = np.empty(len(offsets) - 1)
    for v in range(len(product)):
        total = 0.0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            total += weights[i] * values[np.uint32(neighbours[i])]
        product[v] = total
    return product


@kernel
def _group_by_source(size: int, sources: Ints, targets: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Turn an edge list into rows, which are unsorted and may hold repeats and self-loops."""
    cursor = make_sort_cursors(size, sources)
    neighbours = np.empty_like(targets)
    new_weights = np.empty_like(weights)
    for i in range(len(sources)):
        entry = cursor[sources[i] + 1]
        cursor[sources[i] + 1] = entry + 1
        neighbours[entry] = targets[i]
        new_weights[entry] = weights[i]
    return cursor, neighbours, new_weights


@kernel
def _transpose(offsets: Ints, neighbours: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Reverse every edge. The new rows come out sorted."""
    cursor = make_sort_cursors(len(offsets) - 1, neighbours)
    new_neighbours = np.empty_like(neighbours)
    new_weights = np.empty_like(weights)
    for v in range(len(offsets) - 1):
        for i in range(offsets[v], offsets[v + 1]):
            entry = cursor[neighbours[i] + 1]
            cursor[neighbours[i] + 1] = entry + 1
            new_neighbours[entry] = v
            new_weights[entry] = weights[i]
    return cursor, new_neighbours, new_weights


@kernel
def _sum_repeats(offsets: Ints, neighbours: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Merge the repeats in sorted rows and drop self-loops, overwriting the arrays."""
    kept = 0
    start = 0
    for v in range(len(offsets) - 1):
        previous = -1
        for i in range(start, offsets[v + 1]):
            if neighbours[i] == previous:
                weights[kept - 1] += weights[i]
            elif neighbours[i] != v:
                previous = neighbours[i]
                neighbours[kept] = previous
                weights[kept] = weights[i]
                kept += 1
        start = offsets[v + 1]
        offsets[v + 1] = kept
    return offsets, neighbours[:kept], weights[:kept]


@kernel
def _merge_directions(
    out_offsets: Ints,
    out_neighbours: Ints,
    out_weights: Floats,
    in_offsets: Ints,
    in_neighbours: Ints,
    in_weights: Floats,
) -> tuple[Ints, Ints, Floats]:
    """Merge each node's outgoing and incoming rows, adding the weights of a neighbour that is in both."""
    size = len(out_offsets) - 1
    offsets = np.zeros(size + 1, np.int64)
    neighbours = np.empty(2 * len(out_neighbours), np.int32)
    weights = np.empty(2 * len(out_neighbours))
    kept = 0
    for v in range(size):
        i = out_offsets[v]
        j = in_offsets[v]
        while i < out_offsets[v + 1] or j < in_offsets[v + 1]:
            # A finished row offers `size`, which sorts after every node.
            next_out = out_neighbours[i] if i < out_offsets[v + 1] else size
            next_in = in_neighbours[j] if j < in_offsets[v + 1] else size
            weight = 0.0
            if next_out <= next_in:
                weight += out_weights[i]
                i += 1
            if next_in <= next_out:
                weight += in_weights[j]
                j += 1
            neighbours[kept] = min(next_out, next_in)
            weights[kept] = weight
            kept += 1
        offsets[v + 1] = kept
    return offsets, neighbours[:kept], weights[:kept]
