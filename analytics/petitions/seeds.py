"""The few people whose audiences together cover most others."""

import heapq

import numpy as np

from groundswell.analytics.compiled import Ints
from groundswell.analytics.network.kernels.csr import Adjacency


def choose_seeds(audiences: Adjacency, candidates: Ints, count: int) -> list[tuple[int, int]]:
    """Greedily, each with how many it newly reaches. A gain can only shrink, so most are never computed again."""
    reached = np.zeros(audiences.size, bool)
    queue = [
        (-size, user)
        for size, user in zip(audiences.degrees()[candidates].tolist(), candidates.tolist(), strict=True)
        if size
    ]
    heapq.heapify(queue)
    seeds: list[tuple[int, int]] = []
    while queue and len(seeds) < count:
        hoped, user = heapq.heappop(queue)
        audience = audiences.neighbours[audiences.offsets[user] : audiences.offsets[user + 1]]
        gain = int(np.count_nonzero(~reached[audience]))
        if gain == -hoped:
            seeds.append((user, gain))
            reached[audience] = True
        elif gain:
            heapq.heappush(queue, (-gain, user))
    return seeds
