"""Each node's most similar non-neighbours, and the overlap of given pairs of rows."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency, binary_search

# The search is exact if the number of two-step paths is within either of these budgets.
_TOTAL_PATH_BUDGET = 100_000_000
_PATH_BUDGET_PER_ENTRY = 32


class SimilarPairs(NamedTuple):
    """The result of `find_most_similar`, sorted by source and then from most to least similar.

    Attributes:
        sources: The node that each pair was found for.
        targets: The node that is similar to it.
        breadth: How many of each neighbour's own neighbours were tried, or None if all were.
    """

    sources: Ints
    targets: Ints
    breadth: int | None


def find_most_similar(adjacency: Adjacency, top: int) -> SimilarPairs:
    """Find the nodes at distance two that have the highest Jaccard index with each node.

    Among equals, the lower number comes first. If the graph has too many two-step paths to try, only a hub's
    neighbours of lowest degree are tried, because sharing the hub raises their Jaccard index the most.

    Args:
        adjacency: An undirected graph.
        top: How many to keep for each node.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> square = Graph(4, [0, 1, 2, 3], [1, 2, 3, 0]).undirected
        >>> find_most_similar(square, top=1).targets.tolist()
        [2, 3, 0, 1]
    """
    degrees = adjacency.degrees()
    path_budget = max(_TOTAL_PATH_BUDGET, _PATH_BUDGET_PER_ENTRY * len(adjacency.neighbours))
    breadth = _choose_breadth(degrees, path_budget)
    if breadth is None:
        second_hops = adjacency.neighbours
    else:
        second_hops = _reorder_rows(adjacency.offsets, adjacency.neighbours, np.argsort(degrees, kind="stable"))
    best = np.full((adjacency.size, top), -1, np.int32)

    def search(span: tuple[int, int]) -> None:
        start, end = span
        _fill_best(adjacency.offsets, adjacency.neighbours, second_hops, breadth or adjacency.size, start, end, best)

    if top:
        run_on_threads(search, split_range(adjacency.size))
    is_filled = best >= 0
    sources, _ = np.nonzero(is_filled)
    return SimilarPairs(sources.astype(np.int32), best[is_filled], breadth)


def intersect_rows(adjacency: Adjacency, sources: Ints, targets: Ints) -> tuple[Ints, Floats]:
    """Compare pairs of rows of a sparse matrix.

    Args:
        adjacency: The matrix, which need not be square.
        sources: The first row of each pair.
        targets: The second row of each pair.

    Returns:
        For each pair, the number of columns that both rows have, and the dot product of the rows.
    """
    sources = np.array(sources, np.int32)
    targets = np.array(targets, np.int32)
    counts = np.zeros(len(sources), np.int32)
    products = np.zeros(len(sources))

    def intersect(span: tuple[int, int]) -> None:
        part = slice(*span)
        _intersect_rows(*adjacency, sources[part], targets[part], counts[part], products[part])

    run_on_threads(intersect, split_range(len(sources)))
    return counts, products


def _choose_breadth(degrees: Ints, path_budget: int) -> int | None:
    """Return the largest affordable limit on second hops that is a power of two, or None if no limit is needed."""
    if degrees @ degrees <= path_budget:
        return None
    breadth = 1 << ((int(degrees.max()) - 1).bit_length() - 1)  # the largest power of two below the largest degree
    while degrees @ np.minimum(degrees, breadth) > path_budget:
        breadth //= 2
    return breadth


@kernel
def _reorder_rows(offsets: Ints, neighbours: Ints, order: Ints) -> Ints:
    """Return the rows of an undirected graph, with the nodes in each row arranged as they are in `order`."""
    cursor = offsets[:-1].copy()
    reordered = np.empty_like(neighbours)
    for v in order:
        for i in range(offsets[v], offsets[v + 1]):
            reordered[cursor[neighbours[i]]] = v
            cursor[neighbours[i]] += 1
    return reordered


@kernel
def _fill_best(
    offsets: Ints, neighbours: Ints, second_hops: Ints, breadth: int, start: int, end: int, best: Ints
) -> None:
    """Fill `best[start:end]`, trying the first `breadth` nodes of each neighbour's row in `second_hops`."""
    size, top = best.shape
    common_with = np.zeros(size, np.int32)  # the number of neighbours that each node shares with v
    candidates = np.empty(size + 1, np.uint32)
    scores = np.empty(top)
    for v in range(start, end):
        candidate_count = 0
        degree = offsets[v + 1] - offsets[v]
        for i in range(offsets[v], offsets[v + 1]):
            w = neighbours[i]
            for j in range(np.uint64(offsets[w]), np.uint64(min(offsets[w + 1], offsets[w] + breadth))):
                x = np.uint32(second_hops[j])
                candidates[candidate_count] = x
                candidate_count += common_with[x] == 0
                common_with[x] += 1
        # The node itself and its neighbours are nearer than two hops.
        common_with[v] = 0
        for i in range(offsets[v], offsets[v + 1]):
            common_with[neighbours[i]] = 0

        scores[:] = 0
        for x in candidates[:candidate_count]:
            common = common_with[x]
            common_with[x] = 0
            # The index is at most common / degree, which rules out most candidates without reading their degree.
            if common == 0 or common < (scores[top - 1] - 1e-12) * degree:
                continue
            score = common / (degree + offsets[x + 1] - offsets[x] - common)
            # Insertion sort into the best so far.
            rank = top
            while rank and (scores[rank - 1] < score or (scores[rank - 1] == score and best[v, rank - 1] > x)):
                rank -= 1
                if rank + 1 < top:
                    scores[rank + 1] = scores[rank]
                    best[v, rank + 1] = best[v, rank]
            if rank < top:
                scores[rank] = score
                best[v, rank] = x


@kernel
def _intersect_rows(
    offsets: Ints, columns: Ints, weights: Floats, sources: Ints, targets: Ints, counts: Ints, products: Floats
) -> None:
    """Fill `counts` and `products`, by looking up each column of a pair's shorter row in its longer one."""
    for pair in range(len(sources)):
        shorter = sources[pair]
        longer = targets[pair]
        if offsets[shorter + 1] - offsets[shorter] > offsets[longer + 1] - offsets[longer]:
            shorter, longer = longer, shorter
        for i in range(offsets[shorter], offsets[shorter + 1]):
            j = binary_search(columns, offsets[longer], offsets[longer + 1], columns[i])
            if j >= 0:
                counts[pair] += 1
                products[pair] += weights[i] * weights[j]
