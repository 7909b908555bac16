"""k-cores, and triangles with all that they give: clustering, Jaccard and Adamic-Adar."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency


class Overlap(NamedTuple):
    """For each entry of an undirected graph's `neighbours`, what its two ends have in common."""

    common: Ints
    adamic_adar: Floats


def compute_core_numbers(rows: Adjacency) -> Ints:
    """The largest k for which each node is in a subgraph where all have at least k neighbours."""
    return _peel(rows.offsets, rows.neighbours)


@kernel
def _peel(offsets: Ints, neighbours: Ints) -> Ints:
    size = len(offsets) - 1
    degree, remaining, stack = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size + 1, np.int32)
    for v in range(size):
        degree[v], remaining[v] = offsets[v + 1] - offsets[v], v
    left, k = size, 0
    while left:
        height = kept = 0
        for v in remaining[:left]:
            if degree[v] == k:
                stack[height] = v
                height += 1
            elif degree[v] > k:
                remaining[kept] = v
                kept += 1
        while height:
            height -= 1
            v = stack[height]
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                w = np.uint32(neighbours[i])
                # Without branches, which the processor could not predict here.
                before = degree[w]
                degree[w] = before - (before > k)
                stack[height] = w
                height += before == k + 1
        left, k = kept, k + 1
    return degree


def compute_overlap(rows: Adjacency) -> Overlap:
    return Overlap(*_triangles(rows.offsets, rows.neighbours, compute_adamic_adar_weights(rows)))


def compute_adamic_adar_weights(rows: Adjacency) -> Floats:
    """What sharing each node adds to Adamic-Adar."""
    return 1 / np.log(np.maximum(rows.degrees(), 2))


def compute_clustering(rows: Adjacency, shared: Overlap) -> Floats:
    """The share of each node's pairs of neighbours that are tied; 0 with fewer than two."""
    degrees = rows.degrees()
    return rows.sum_rows(shared.common) / np.maximum(degrees * (degrees - 1), 1)


def compute_jaccard(common: Ints, one_degree: Ints, other_degree: Ints) -> Floats:
    return common / (one_degree + other_degree - common)


@kernel
def _triangles(offsets: Ints, neighbours: Ints, worth: Floats) -> tuple[Ints, Floats]:
    """Each edge points at its end of higher degree, so every triangle is met once and a hub's row is never scanned."""
    size, half = len(offsets) - 1, len(neighbours) // 2
    ends, heads, origin = np.zeros(size + 1, np.uint64), np.empty(half + 1, np.uint32), np.empty(half + 1, np.int64)
    rank = np.empty(size, np.int64)
    for v in range(size):
        rank[v] = (offsets[v + 1] - offsets[v]) * size + v
    count = 0
    for v in range(size):
        for i in range(offsets[v], offsets[v + 1]):
            heads[count], origin[count] = neighbours[i], i
            count += rank[neighbours[i]] > rank[v]
        ends[v + 1] = count

    common, adamic_adar = np.zeros(half, np.int32), np.zeros(half)
    edge_to = np.full(size, -1, np.int32)
    closing = np.empty(size + 1, np.uint64)
    for u in range(size):
        first = ends[u]
        for uv in range(first, ends[u + 1]):
            edge_to[heads[uv]] = uv - first
        for uv in range(first, ends[u + 1]):
            v, found = heads[uv], 0
            for vw in range(ends[v], ends[v + 1]):
                closing[found] = vw
                found += edge_to[heads[vw]] >= 0
            common[uv] += found
            for vw in closing[:found]:
                w = heads[vw]
                uw = first + np.uint64(edge_to[w])
                common[vw] += 1
                common[uw] += 1
                adamic_adar[uv] += worth[w]
                adamic_adar[vw] += worth[u]
                adamic_adar[uw] += worth[v]
        for uv in range(first, ends[u + 1]):
            edge_to[heads[uv]] = -1

    both_common, both_adamic_adar = np.zeros(len(neighbours), np.int32), np.zeros(len(neighbours))
    for edge in range(half):
        both_common[origin[edge]], both_adamic_adar[origin[edge]] = common[edge], adamic_adar[edge]
    # Rows are sorted, so walking them in order meets each row's entries in order too.
    cursor = offsets[:-1].copy()
    for v in range(size):
        for i in range(cursor[v], offsets[v + 1]):
            mirror = cursor[neighbours[i]]
            cursor[neighbours[i]] += 1
            both_common[i] = both_common[mirror] = both_common[i] + both_common[mirror]
            both_adamic_adar[i] = both_adamic_adar[mirror] = both_adamic_adar[i] + both_adamic_adar[mirror]
    return both_common, both_adamic_adar
