"""Choosing the sources from which shortest paths are searched.

A search carries many sources at once, one to a bit. Components never meet, so they all share the same bits: the
n-th source of every component travels in lane n.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from groundswell.analytics.compiled import Floats, Ints

EXACT_UP_TO = 10_000


@dataclass(frozen=True)
class Pivots:
    """Sources in order of lane, and how many nodes each stands for."""

    nodes: Ints
    lanes: Ints
    stands_for: Floats
    exact: bool

    @property
    def count(self) -> int:
        """The most sources in any one component."""
        return int(self.lanes.max(initial=-1)) + 1

    def batches(self, width: int) -> list[slice]:
        bounds = np.searchsorted(self.lanes, np.arange(0, self.count + width, width))
        return [slice(int(start), int(end)) for start, end in pairwise(bounds)]


def choose_pivots(components: Ints, degrees: Ints, mass: Floats, count: int, exact_up_to: int, seed: int) -> Pivots:
    """Every node of a small component, and from a larger one `count` nodes with chances in proportion to `mass`.

    Nodes without mass are left out. The sample is spread evenly over the order of degrees, which lowers its variance.
    """
    random = np.random.default_rng(seed)
    sizes = np.bincount(components, mass)
    large = np.flatnonzero(sizes > max(exact_up_to, count))
    chance = (mass > 0).astype(np.float64)
    chosen = mass > 0
    for component in large:
        members = random.permutation(np.flatnonzero((components == component) & (mass > 0)))
        members = members[np.argsort(degrees[members], kind="stable")]
        chance[members] = _chances(mass[members], count)
        marks = np.floor(np.cumsum(np.r_[random.random(), chance[members]]) + 1e-9)
        chosen[members] = (np.diff(marks) > 0) | (chance[members] == 1)
    nodes = np.flatnonzero(chosen)
    nodes = nodes[np.argsort(components[nodes], kind="stable")]
    lanes = np.arange(len(nodes)) - np.searchsorted(components[nodes], components[nodes])
    order = np.argsort(lanes, kind="stable")
    nodes = nodes[order].astype(np.int32)
    return Pivots(nodes, lanes[order], mass[nodes] / chance[nodes], exact=bool(chosen[mass > 0].all()))


def _chances(mass: Floats, count: int) -> Floats:
    """Chances in proportion to mass that add up to `count`, none above one."""
    certain = np.full(len(mass), len(mass) <= count)
    while not certain.all():
        chances = np.where(certain, 1, mass * (count - certain.sum()) / mass[~certain].sum())
        if (chances <= 1).all():
            return chances
        certain |= chances >= 1
    return np.ones(len(mass))
