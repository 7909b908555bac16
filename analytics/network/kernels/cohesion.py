"""k-core numbers, and the measures that come from triangles: clustering, the Jaccard index and Adamic-Adar."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency


class Overlap(NamedTuple):
    """What the two ends of each edge have in common, with one value for each entry of an undirected adjacency.

    Attributes:
        common: The number of common neighbours.
        adamic_adar: The Adamic-Adar index.
    """

    common: Ints
    adamic_adar: Floats


def compute_core_numbers(adjacency: Adjacency) -> Ints:
    """Compute the largest k for which each node is in a subgraph whose nodes all have at least k neighbours in it.

    See Batagelj and Zaversnik (2003), "An O(m) Algorithm for Cores Decomposition of Networks".

    Args:
        adjacency: An undirected graph.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> triangle_with_tail = Graph(4, [0, 1, 2, 2], [1, 2, 0, 3]).undirected
        >>> compute_core_numbers(triangle_with_tail).tolist()
        [2, 2, 2, 1]
    """
    return _peel_cores(adjacency.offsets, adjacency.neighbours)


def compute_overlap(adjacency: Adjacency) -> Overlap:
    """Compute the number of common neighbours, and the Adamic-Adar index, of the two ends of every edge.

        adamic_adar(u, v) = sum over common neighbours w of 1 / ln(degree(w))

    See Adamic and Adar (2003), "Friends and Neighbors on the Web".

    Args:
        adjacency: An undirected graph.
    """
    # With each edge pointing at its end of higher degree, every triangle is met once and no hub's row is scanned.
    offsets, heads, entries = _orient_by_degree(adjacency.offsets, adjacency.neighbours)
    common, adamic_adar = _count_triangles(offsets, heads, compute_adamic_adar_weights(adjacency))
    return Overlap(*_copy_to_both_ends(adjacency.offsets, adjacency.neighbours, entries, common, adamic_adar))


def compute_adamic_adar_weights(adjacency: Adjacency) -> Floats:
    """Compute what each node adds to the Adamic-Adar index as a common neighbour: 1 / ln(degree).

    Args:
        adjacency: An undirected graph.
    """
    return 1 / np.log(np.maximum(adjacency.degrees(), 2))


def compute_clustering(adjacency: Adjacency, overlap: Overlap) -> Floats:
    """Compute the share of each node's pairs of neighbours that are joined by an edge, or 0 if it has no such pair.

        clustering(v) = 2 * triangles(v) / (degree(v) * (degree(v) - 1))

    See Watts and Strogatz (1998), "Collective Dynamics of 'Small-World' Networks".

    Args:
        adjacency: An undirected graph.
        overlap: The result of `compute_overlap` for that graph.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> triangle_with_tail = Graph(4, [0, 1, 2, 2], [1, 2, 0, 3]).undirected
        >>> compute_clustering(triangle_with_tail, compute_overlap(triangle_with_tail)).round(2).tolist()
        [1.0, 1.0, 0.33, 0.0]
    """
    degrees = adjacency.degrees()
    return adjacency.sum_rows(overlap.common) / np.maximum(degrees * (degrees - 1), 1)


def compute_jaccard(common: Ints, source_degrees: Ints, target_degrees: Ints) -> Floats:
    """Compute the Jaccard index of pairs of nodes: their common neighbours over all their neighbours.

    Args:
        common: Each pair's number of common neighbours.
        source_degrees: The degree of each pair's first node.
        target_degrees: The degree of each pair's second node.

    Example:
        >>> compute_jaccard(np.array([1]), np.array([2]), np.array([3])).tolist()
        [0.25]
    """
    return common / (source_degrees + target_degrees - common)


@kernel
def _peel_cores(offsets: Ints, neighbours: Ints) -> Ints:
    """For k = 0, 1, 2 and so on, remove nodes of degree k until none is left. Return each node's k."""
    size = len(offsets) - 1
    degrees = np.empty(size, np.int32)
    remaining = np.empty(size, np.int32)
    stack = np.empty(size + 1, np.int32)
    for v in range(size):
        degrees[v] = offsets[v + 1] - offsets[v]
        remaining[v] = v
    remaining_count = size
    k = 0
    while remaining_count:
        height = 0
        kept = 0
        for v in remaining[:remaining_count]:
            if degrees[v] == k:
                stack[height] = v
                height += 1
            elif degrees[v] > k:
                remaining[kept] = v
                kept += 1
        while height:
            height -= 1
            v = stack[height]
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                # Lower w's degree, but not below k, and push w if it has just reached k. Branches would be slower.
                w = np.uint32(neighbours[i])
                old_degree = degrees[w]
                degrees[w] = old_degree - (old_degree > k)
                stack[height] = w
                height += old_degree == k + 1
        remaining_count = kept
        k += 1
    return degrees


@kernel
def _orient_by_degree(offsets: Ints, neighbours: Ints) -> tuple[Ints, Ints, Ints]:
    """Keep each edge only in the row of its end of lower degree, or of lower number if the degrees are equal.

    Returns:
        The new offsets, the new rows, and each kept edge's position in `neighbours`.
    """
    size = len(offsets) - 1
    edge_count = len(neighbours) // 2
    new_offsets = np.zeros(size + 1, np.uint64)
    heads = np.empty(edge_count + 1, np.uint32)
    entries = np.empty(edge_count + 1, np.int64)
    rank = np.empty(size, np.int64)
    for v in range(size):
        rank[v] = (offsets[v + 1] - offsets[v]) * size + v
    count = 0
    for v in range(size):
        for i in range(offsets[v], offsets[v + 1]):
            heads[count] = neighbours[i]
            entries[count] = i
            count += rank[neighbours[i]] > rank[v]
        new_offsets[v + 1] = count
    return new_offsets, heads[:edge_count], entries[:edge_count]


@kernel
def _count_triangles(offsets: Ints, heads: Ints, node_weights: Floats) -> tuple[Ints, Floats]:
    """Return the number of triangles on each oriented edge, and the sum of the weights of their third nodes.

    `uv`, `vw` and `uw` are the positions in `heads` of the edges of the triangle u, v, w.
    """
    size = len(offsets) - 1
    common = np.zeros(len(heads), np.int32)
    adamic_adar = np.zeros(len(heads))
    position_in_row = np.full(size, -1, np.int32)  # where each node is in u's row, or -1
    closing_edges = np.empty(size + 1, np.uint64)
    for u in range(size):
        row_start = offsets[u]
        for uv in range(row_start, offsets[u + 1]):
            position_in_row[heads[uv]] = uv - row_start
        for uv in range(row_start, offsets[u + 1]):
            v = heads[uv]
            count = 0
            for vw in range(offsets[v], offsets[v + 1]):
                closing_edges[count] = vw
                count += position_in_row[heads[vw]] >= 0
            common[uv] += count
            for vw in closing_edges[:count]:
                w = heads[vw]
                uw = row_start + np.uint64(position_in_row[w])
                common[vw] += 1
                common[uw] += 1
                adamic_adar[uv] += node_weights[w]
                adamic_adar[vw] += node_weights[u]
                adamic_adar[uw] += node_weights[v]
        for uv in range(row_start, offsets[u + 1]):
            position_in_row[heads[uv]] = -1
    return common, adamic_adar


@kernel
def _copy_to_both_ends(
    offsets: Ints, neighbours: Ints, entries: Ints, edge_common: Ints, edge_adamic_adar: Floats
) -> tuple[Ints, Floats]:
    """Give each oriented edge's values to both of its entries in the undirected graph."""
    common = np.zeros(len(neighbours), np.int32)
    adamic_adar = np.zeros(len(neighbours))
    for edge in range(len(entries)):
        common[entries[edge]] = edge_common[edge]
        adamic_adar[entries[edge]] = edge_adamic_adar[edge]
    # Rows are sorted, so walking them in order meets each row's entries in order too.
    cursor = offsets[:-1].copy()
    for v in range(len(offsets) - 1):
        for i in range(cursor[v], offsets[v + 1]):
            mirror = cursor[neighbours[i]]
            cursor[neighbours[i]] += 1
            # One of the two entries holds the value, and the other holds 0.
            common[i] += common[mirror]
            common[mirror] = common[i]
            adamic_adar[i] += adamic_adar[mirror]
            adamic_adar[mirror] = adamic_adar[i]
    return common, adamic_adar
