"""Each node's most similar non-neighbours, and the similarity of given pairs."""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel, run_on_threads, split_range
from groundswell.analytics.network.kernels.csr import Adjacency, binary_search

# The search is exact while it takes no more steps than this, in all or for each edge.
_FREE_STEPS = 100_000_000
_STEPS_PER_EDGE = 32


class Similar(NamedTuple):
    sources: Ints
    targets: Ints
    # How many of each neighbour's own neighbours were tried; None for all.
    breadth: int | None


def find_most_similar(rows: Adjacency, top: int) -> Similar:
    """Each node's `top` nodes at two hops by Jaccard index, best first; among equals, the lower number.

    Past a budget, a hub offers only its neighbours of lowest degree, which are those that sharing it makes most
    similar.
    """
    degrees = rows.degrees()
    breadth = _affordable_breadth(degrees, max(_FREE_STEPS, _STEPS_PER_EDGE * len(rows.neighbours)))
    offered = (
        rows.neighbours
        if breadth is None
        else _lowest_degree_first(rows.offsets, rows.neighbours, np.argsort(degrees, kind="stable"))
    )
    best = np.full((rows.size, top), -1, np.int32)

    def search(span: tuple[int, int]) -> None:
        _search(rows.offsets, rows.neighbours, offered, breadth or rows.size, span[0], span[1], best)

    run_on_threads(search, split_range(rows.size) if top else [])
    return Similar(np.nonzero(best >= 0)[0].astype(np.int32), best[best >= 0], breadth)


def _affordable_breadth(degrees: Ints, steps: int) -> int | None:
    breadth = None
    while degrees @ np.minimum(degrees, breadth or len(degrees)) > steps:
        breadth = 1 << (int(breadth or degrees.max()) - 1).bit_length() - 1
    return breadth


@kernel
def _lowest_degree_first(offsets: Ints, neighbours: Ints, order: Ints) -> Ints:
    cursor, ordered = offsets[:-1].copy(), np.empty_like(neighbours)
    for v in order:
        for i in range(offsets[v], offsets[v + 1]):
            ordered[cursor[neighbours[i]]] = v
            cursor[neighbours[i]] += 1
    return ordered


@kernel
def _search(offsets: Ints, neighbours: Ints, offered: Ints, breadth: int, start: int, end: int, best: Ints) -> None:
    size, top = best.shape
    shared, met, scores = np.zeros(size, np.int32), np.empty(size + 1, np.uint32), np.empty(top)
    for v in range(start, end):
        count, degree = 0, offsets[v + 1] - offsets[v]
        for i in range(offsets[v], offsets[v + 1]):
            w = neighbours[i]
            for j in range(np.uint64(offsets[w]), np.uint64(min(offsets[w + 1], offsets[w] + breadth))):
                x = np.uint32(offered[j])
                met[count] = x
                count += shared[x] == 0
                shared[x] += 1
        shared[v] = 0
        for i in range(offsets[v], offsets[v + 1]):
            shared[neighbours[i]] = 0
        scores[:] = 0
        for x in met[:count]:
            common, shared[x] = shared[x], 0
            # No union is smaller than the node's own neighbourhood.
            if common == 0 or common < (scores[top - 1] - 1e-12) * degree:
                continue
            score, place = common / (degree + offsets[x + 1] - offsets[x] - common), top
            while place and (scores[place - 1] < score or (scores[place - 1] == score and best[v, place - 1] > x)):
                place -= 1
                if place + 1 < top:
                    scores[place + 1], best[v, place + 1] = scores[place], best[v, place]
            if place < top:
                scores[place], best[v, place] = score, x


def intersect_rows(rows: Adjacency, sources: Ints, targets: Ints) -> tuple[Ints, Floats]:
    """For each pair of rows: how many entries both have, and the sum over those of the product of their weights."""
    sources, targets = np.array(sources, np.int32), np.array(targets, np.int32)
    counts, products = np.zeros(len(sources), np.int32), np.zeros(len(sources))

    def intersect(span: tuple[int, int]) -> None:
        part = slice(*span)
        _intersect(*rows, sources[part], targets[part], counts[part], products[part])

    run_on_threads(intersect, split_range(len(sources)))
    return counts, products


@kernel
def _intersect(
    offsets: Ints, entries: Ints, weights: Floats, sources: Ints, targets: Ints, counts: Ints, products: Floats
) -> None:
    for pair in range(len(sources)):
        short, long = sources[pair], targets[pair]
        if offsets[short + 1] - offsets[short] > offsets[long + 1] - offsets[long]:
            short, long = long, short
        for i in range(offsets[short], offsets[short + 1]):
            j = binary_search(entries, offsets[long], offsets[long + 1], entries[i])
            if j >= 0:
                counts[pair] += 1
                products[pair] += weights[i] * weights[j]
