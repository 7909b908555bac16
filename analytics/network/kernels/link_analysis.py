"""PageRank and HITS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Graph, sum_over_neighbours

DAMPING = 0.85
TOLERANCE = 1e-10
_MAX_SWEEPS = 1000
_MAX_POWER_STEPS = 60
# Lanczos' method may restart until restarts times nodes reaches the budget, within these limits.
_RESTART_BUDGET = 10**7
_MIN_RESTARTS = 10
_MAX_RESTARTS = 500


class IterativeScores(NamedTuple):
    """Scores that were found by iteration.

    Attributes:
        values: Each node's score.
        iterations: The number of iterations that were run.
        converged: Whether the scores settled within the tolerance.
    """

    values: Floats
    iterations: int
    converged: bool


def compute_pagerank(graph: Graph, tolerance: float = TOLERANCE) -> IterativeScores:
    """Compute the share of its time that a random walk along the weighted edges spends at each node.

        rank(v) = (1 - d) / n + d * sum over edges u -> v of rank(u) * weight(u, v) / out_strength(u)

    The damping d is 0.85. The rank of a node without outgoing edges is spread evenly over all nodes. See Page et al.
    (1999), "The PageRank Citation Ranking".

    Args:
        graph: The graph.
        tolerance: Iteration stops when the ranks change by less than this in total.

    Example:
        >>> compute_pagerank(Graph(3, [0, 1], [2, 2])).values.round(3).tolist()
        [0.213, 0.213, 0.574]
    """
    if graph.size == 0:
        return IterativeScores(np.empty(0), iterations=0, converged=True)
    ranks, sweeps = _solve_by_gauss_seidel(*graph.incoming, tolerance)
    return IterativeScores(ranks, iterations=sweeps, converged=sweeps < _MAX_SWEEPS)


@kernel
def _solve_by_gauss_seidel(offsets: Ints, sources: Ints, weights: Floats, tolerance: float) -> tuple[Floats, int]:
    """Return the PageRank of a graph that is given by its incoming rows, and the number of sweeps that it took."""
    size = len(offsets) - 1
    out_strengths = np.zeros(size)
    for i in range(len(sources)):
        out_strengths[sources[i]] += weights[i]
    share_per_weight = np.empty(size)
    for v in range(size):
        share_per_weight[v] = DAMPING / out_strengths[v] if out_strengths[v] > 0 else 0.0

    ranks = np.full(size, 1 / size)
    rank_per_weight = np.empty(size)  # what each node passes along an edge of weight 1
    total = 1.0
    change = 1.0
    sweeps = 0
    while True:
        # Scaling back to a total of one removes the slowest part of the error.
        dangling_rank = 0.0
        for v in range(size):
            ranks[v] /= total
            rank_per_weight[v] = ranks[v] * share_per_weight[v]
            dangling_rank += ranks[v] if share_per_weight[v] == 0 else 0.0
        if change < tolerance or sweeps == _MAX_SWEEPS:
            return ranks, sweeps
        teleport = (1 - DAMPING + DAMPING * dangling_rank) / size
        total = 0.0
        change = 0.0
        for v in range(size):
            rank = teleport
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                rank += weights[i] * rank_per_weight[np.uint32(sources[i])]
            change += abs(rank - ranks[v])
            total += rank
            ranks[v] = rank
            rank_per_weight[v] = rank * share_per_weight[v]
        sweeps += 1


def compute_hits(graph: Graph) -> tuple[Floats, IterativeScores]:
    """Compute hub and authority scores, which are the leading singular vectors of the weight matrix A.

        hub = A authority, and authority = A' hub, each scaled to sum to 1

    See Kleinberg (1999), "Authoritative Sources in a Hyperlinked Environment".

    Args:
        graph: The graph.

    Returns:
        The hub scores and the authority scores. All are 0 in a graph without edges.

    Example:
        >>> hubs, authorities = compute_hits(Graph(3, [0, 1], [2, 2]))
        >>> hubs.tolist()
        [0.5, 0.5, 0.0]
        >>> authorities.values.tolist()
        [0.0, 0.0, 1.0]
    """
    if len(graph.incoming.neighbours) == 0:
        return np.zeros(graph.size), IterativeScores(np.zeros(graph.size), iterations=0, converged=True)
    steps = 0

    def step(authorities: Floats) -> Floats:
        nonlocal steps
        steps += 1
        return sum_over_neighbours(graph.incoming, sum_over_neighbours(graph.outgoing, authorities))

    authorities = _normalise(graph.incoming.strengths())
    converged = False
    while not converged and steps < _MAX_POWER_STEPS:
        previous = authorities
        authorities = _normalise(step(previous))
        converged = bool(np.abs(authorities - previous).sum() < TOLERANCE)
    if not converged:
        # The two leading eigenvalues are close, which Lanczos' method resolves far sooner.
        eigenvector = _find_leading_eigenvector(step, authorities)
        if eigenvector is not None:
            authorities = _normalise(step(np.abs(eigenvector)))
            converged = True
    hubs = _normalise(sum_over_neighbours(graph.outgoing, authorities))
    return hubs, IterativeScores(authorities, steps, converged)


def _find_leading_eigenvector(multiply: Callable[[Floats], Floats], start: Floats) -> Floats | None:
    """Run Lanczos' method on the symmetric matrix that `multiply` applies. Return None if it fails."""
    size = len(start)
    operator = LinearOperator((size, size), multiply, dtype=np.float64)
    restarts = max(_MIN_RESTARTS, min(_MAX_RESTARTS, _RESTART_BUDGET // size))
    try:
        _, eigenvectors = eigsh(operator, k=1, v0=start, tol=TOLERANCE, maxiter=restarts, rng=0)
    except ArpackError:
        return None
    return eigenvectors[:, 0]


def _normalise(values: Floats) -> Floats:
    return values / values.sum()
