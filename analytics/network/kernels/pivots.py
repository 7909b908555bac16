"""Choosing pivots: the source nodes from which shortest paths are searched.

One search carries many pivots at once, each in its own bit of a mask, which is called its *lane*. Searches in different
components never meet, so they share lanes: the n-th pivot of every component travels in lane n.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from groundswell.analytics.compiled import Floats, Ints

# In a component of up to this many nodes, every node is a pivot.
EXACT_UP_TO = 10_000


@dataclass(frozen=True)
class Pivots:
    """The chosen pivots, in order of lane.

    Attributes:
        nodes: Each pivot's node.
        lanes: Each pivot's lane.
        weights: How many nodes each pivot represents: its mass over its probability of being chosen.
        exact: Whether every candidate was chosen, so that nothing is estimated.
    """

    nodes: Ints
    lanes: Ints
    weights: Floats
    exact: bool

    @property
    def count(self) -> int:
        """The largest number of pivots in any one component."""
        return int(self.lanes.max(initial=-1)) + 1

    def split_into_batches(self, lane_count: int) -> list[slice]:
        """Return the slices of the pivots that each fit into one search.

        Args:
            lane_count: The number of lanes that a search carries.
        """
        bounds = np.searchsorted(self.lanes, np.arange(0, self.count + lane_count, lane_count))
        return [slice(int(start), int(end)) for start, end in pairwise(bounds)]


def choose_pivots(components: Ints, degrees: Ints, mass: Floats, count: int, exact_up_to: int, seed: int) -> Pivots:
    """Choose every node of a small component, and a sample of each large one.

    Args:
        components: Each node's component.
        degrees: Each node's degree. The sample is spread evenly over the order of degrees, which lowers its variance.
        mass: How many nodes each node represents. Nodes are drawn in proportion to it, and never if it is 0.
        count: The size of the sample from each large component.
        exact_up_to: A component is large if its mass is above both this and `count`.
        seed: The seed of the sample.
    """
    random = np.random.default_rng(seed)
    is_candidate = mass > 0
    chosen = is_candidate.copy()
    probabilities = is_candidate.astype(np.float64)
    large_components = np.flatnonzero(np.bincount(components, mass) > max(exact_up_to, count))
    for component in large_components:
        members = random.permutation(np.flatnonzero((components == component) & is_candidate))
        members = members[np.argsort(degrees[members], kind="stable")]
        probabilities[members] = _compute_inclusion_probabilities(mass[members], count)
        chosen[members] = _sample_systematically(probabilities[members], random)
    nodes, lanes = _assign_lanes(np.flatnonzero(chosen), components)
    return Pivots(nodes, lanes, mass[nodes] / probabilities[nodes], exact=bool(chosen[is_candidate].all()))


def _compute_inclusion_probabilities(mass: Floats, count: int) -> Floats:
    """Return probabilities in proportion to mass that add up to `count`, with each capped at 1."""
    certain = np.full(len(mass), len(mass) <= count)
    while not certain.all():
        probabilities = np.where(certain, 1, mass * (count - certain.sum()) / mass[~certain].sum())
        if (probabilities <= 1).all():
            return probabilities
        certain |= probabilities >= 1
    return np.ones(len(mass))


def _sample_systematically(probabilities: Floats, random: np.random.Generator) -> Ints:
    """Flag the items at which the running total of the probabilities, from a random start, passes a whole number."""
    running_total = np.cumsum(np.r_[random.random(), probabilities])
    whole_numbers = np.floor(running_total + 1e-9)
    return (np.diff(whole_numbers) > 0) | (probabilities == 1)


def _assign_lanes(nodes: Ints, components: Ints) -> tuple[Ints, Ints]:
    """Number the nodes within each component, and return the nodes and those numbers, sorted by number."""
    nodes = nodes[np.argsort(components[nodes], kind="stable")]
    first_in_component = np.searchsorted(components[nodes], components[nodes])
    lanes = np.arange(len(nodes)) - first_in_component
    order = np.argsort(lanes, kind="stable")
    return nodes[order].astype(np.int32), lanes[order]
