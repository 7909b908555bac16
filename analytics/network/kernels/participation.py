"""The inner sum of the participation coefficient."""

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel


@kernel
def sum_squared_group_weights(offsets: Ints, neighbours: Ints, weights: Floats, groups: Ints) -> Floats:
    """Return, for each node, the sum over groups of the square of its total weight to that group.

    Args:
        offsets: The row offsets of a graph.
        neighbours: Its rows.
        weights: Its weights.
        groups: Each node's group, from 0 to below the number of nodes.
    """
    squares = np.zeros(len(groups))
    weight_to = np.zeros(len(groups))
    for v in range(len(groups)):
        for i in range(offsets[v], offsets[v + 1]):
            weight_to[groups[neighbours[i]]] += weights[i]
        for i in range(offsets[v], offsets[v + 1]):
            squares[v] += weight_to[groups[neighbours[i]]] ** 2
            weight_to[groups[neighbours[i]]] = 0  # so that each group counts once
    return squares
