"""How each node's weight is spread over groups."""

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel


@kernel
def sum_squared_group_weights(offsets: Ints, neighbours: Ints, weights: Floats, groups: Ints) -> Floats:
    """For each node, the sum over groups of the square of its weight to that group."""
    squares, towards = np.zeros(len(groups)), np.zeros(len(groups))
    for v in range(len(groups)):
        for i in range(offsets[v], offsets[v + 1]):
            towards[groups[neighbours[i]]] += weights[i]
        for i in range(offsets[v], offsets[v + 1]):
            squares[v] += towards[groups[neighbours[i]]] ** 2
            towards[groups[neighbours[i]]] = 0
    return squares
