"""Choosing seed users: the few whose audiences together cover the most people."""

import heapq

import numpy as np

from groundswell.analytics.compiled import Ints
from groundswell.analytics.network.kernels.csr import Adjacency


def choose_seeds(audiences: Adjacency, candidates: Ints, count: int) -> list[tuple[int, int]]:
    """Choose users by lazy greedy maximum coverage: each in turn adds the most people who are not reached yet.

    A user's gain can only shrink as others are chosen, so it is computed again only when it comes to the top of the
    queue.

    Args:
        audiences: The people whom each user reaches.
        candidates: The users who may be chosen.
        count: The most users to choose. There are fewer if nobody else would add anyone.

    Returns:
        Each chosen user with the number of people whom they add, in the order of choice.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> audiences = Graph(6, [0, 0, 0, 1, 1], [2, 3, 4, 4, 5]).outgoing
        >>> choose_seeds(audiences, np.array([0, 1]), 2)
        [(0, 3), (1, 1)]
    """
    reached = np.zeros(audiences.size, bool)
    audience_sizes = audiences.degrees()[candidates].tolist()
    # Gains are negated, because heapq pops the smallest.
    queue = [(-size, user) for size, user in zip(audience_sizes, candidates.tolist(), strict=True) if size]
    heapq.heapify(queue)
    seeds: list[tuple[int, int]] = []
    while queue and len(seeds) < count:
        negated_gain, user = heapq.heappop(queue)
        queued_gain = -negated_gain
        audience = audiences.neighbours[audiences.offsets[user] : audiences.offsets[user + 1]]
        gain = int(np.count_nonzero(~reached[audience]))
        if gain == queued_gain:
            seeds.append((user, gain))
            reached[audience] = True
        elif gain:
            heapq.heappush(queue, (-gain, user))
    return seeds
