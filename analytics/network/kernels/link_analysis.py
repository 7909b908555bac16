"""PageRank and HITS."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Graph, sum_over_neighbours

DAMPING = 0.85
TOLERANCE = 1e-10
_MOST_SWEEPS = 1000
_POWER_STEPS = 60
_MOST_RESTARTS = 500


class Iterated(NamedTuple):
    values: Floats
    iterations: int
    converged: bool


def compute_pagerank(graph: Graph, tolerance: float = TOLERANCE) -> Iterated:
    """The stationary share of a walker who follows an edge in proportion to its weight, or else jumps anywhere."""
    if graph.size == 0:
        return Iterated(np.empty(0), 0, True)
    ranks, sweeps = _gauss_seidel(*graph.incoming, tolerance)
    return Iterated(ranks, sweeps, sweeps < _MOST_SWEEPS)


@kernel
def _gauss_seidel(offsets: Ints, sources: Ints, weights: Floats, tolerance: float) -> tuple[Floats, int]:
    size = len(offsets) - 1
    spread = np.zeros(size)
    for i in range(len(sources)):
        spread[sources[i]] += weights[i]
    ranks, passed = np.full(size, 1 / size), np.empty(size)
    for v in range(size):
        spread[v] = DAMPING / spread[v] if spread[v] > 0 else 0.0
    total, change, sweeps = 1.0, 1.0, 0
    while True:
        # Scaling back to a total of one removes the slowest part of the error.
        dangling = 0.0
        for v in range(size):
            ranks[v] /= total
            passed[v] = ranks[v] * spread[v]
            dangling += ranks[v] if spread[v] == 0 else 0.0
        if change < tolerance or sweeps == _MOST_SWEEPS:
            return ranks, sweeps
        jump = (1 - DAMPING + DAMPING * dangling) / size
        total = change = 0.0
        for v in range(size):
            rank = jump
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                rank += weights[i] * passed[np.uint32(sources[i])]
            change += abs(rank - ranks[v])
            total += rank
            ranks[v], passed[v] = rank, rank * spread[v]
        sweeps += 1


def compute_hits(graph: Graph) -> tuple[Floats, Iterated]:
    """Hub and authority scores: the leading singular vectors of the weights, each summing to 1. All 0 with no edge."""
    if len(graph.incoming.neighbours) == 0:
        return np.zeros(graph.size), Iterated(np.zeros(graph.size), 0, True)
    steps = 0

    def step(authority: Floats) -> Floats:
        nonlocal steps
        steps += 1
        return sum_over_neighbours(graph.incoming, sum_over_neighbours(graph.outgoing, authority))

    authority, converged = _unit(graph.incoming.strengths()), False
    while not converged and steps < _POWER_STEPS:
        previous, authority = authority, _unit(step(authority))
        converged = bool(np.abs(authority - previous).sum() < TOLERANCE)
    if not converged:
        # Two leading values are close, which Lanczos' method resolves far sooner.
        from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

        operator = LinearOperator((graph.size, graph.size), step, dtype=np.float64)
        with suppress(ArpackError):
            restarts = max(10, min(_MOST_RESTARTS, 10**7 // graph.size))
            vector = eigsh(operator, k=1, v0=authority, tol=TOLERANCE, maxiter=restarts, rng=0)[1][:, 0]
            authority, converged = _unit(step(np.abs(vector))), True
    return _unit(sum_over_neighbours(graph.outgoing, authority)), Iterated(authority, steps, converged)


def _unit(values: Floats) -> Floats:
    return values / values.sum()
