"""Community detection by maximising modularity, with the Leiden or the Louvain algorithm."""

from typing import Literal, NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency, label_components, make_sort_cursors, renumber_by_size
from groundswell.graph.parallel import map_on_threads

Method = Literal["leiden", "louvain"]
# A small graph is cheap and its best partition is easy to miss. It gets as many random starts, and as many extra
# Leiden passes, as its edges fit into this budget, within the limits below.
_EDGE_BUDGET = 400_000
_MIN_STARTS = 2
_MAX_STARTS = 8
_MIN_PASSES = 2
_MAX_EXTRA_PASSES = 2
# A move must gain more than this share of the node's strength, so that rounding errors can't move it back and forth.
_MIN_GAIN = 1e-12


class Partition(NamedTuple):
    """A division of a graph's nodes into communities.

    Attributes:
        labels: Each node's community.
        modularity: The modularity of the division.
    """

    labels: Ints
    modularity: float


def detect_communities(
    adjacency: Adjacency, method: Method = "leiden", resolution: float = 1.0, seed: int = 0, *, thorough: bool = True
) -> Partition:
    """Divide a graph into connected communities, numbered from the largest.

    See Traag, Waltman and van Eck (2019), "From Louvain to Leiden", and Blondel et al. (2008), "Fast Unfolding of
    Communities in Large Networks".

    Args:
        adjacency: A weighted undirected graph.
        method: The algorithm.
        resolution: Above 1 gives smaller communities, and below 1 larger ones.
        seed: The seed of the order in which nodes are visited.
        thorough: Whether to keep the best of several random starts, or make only one.

    Example:
        >>> from groundswell.analytics.network.kernels.csr import Graph
        >>> joined_triangles = Graph(6, [0, 1, 2, 2, 3, 4, 5], [1, 2, 0, 3, 4, 5, 3]).undirected
        >>> partition = detect_communities(joined_triangles)
        >>> partition.labels.tolist()
        [0, 0, 0, 1, 1, 1]
        >>> round(partition.modularity, 3)
        0.357
    """
    strengths = adjacency.strengths()
    if not strengths.any():
        return Partition(np.arange(adjacency.size, dtype=np.int32), 0.0)
    affordable_runs = _EDGE_BUDGET // (len(adjacency.neighbours) // 2)
    start_count = max(_MIN_STARTS, min(affordable_runs, _MAX_STARTS)) if thorough else 1
    pass_count = 1 if method == "louvain" else _MIN_PASSES + min(affordable_runs, _MAX_EXTRA_PASSES)
    penalty = resolution / strengths.sum()

    def run_from_start(start: int) -> Partition:
        random = np.random.default_rng([seed, start])
        labels = np.arange(adjacency.size, dtype=np.int32)
        for _ in range(pass_count):
            labels = _run_pass(adjacency, strengths, labels, penalty, random, refine=method == "leiden")
        labels = label_components(adjacency.offsets, adjacency.neighbours, labels)
        return Partition(labels, compute_modularity(adjacency, labels, resolution))

    partitions = map_on_threads(run_from_start, range(start_count), THREADS)
    best = max(partitions, key=lambda partition: partition.modularity)
    return Partition(renumber_by_size(best.labels), best.modularity)


def compute_modularity(adjacency: Adjacency, labels: Ints, resolution: float = 1.0) -> float:
    """Compute how far the share of weight inside communities exceeds what chance would give.

        modularity = internal weight / m - resolution * sum over communities of (strength / 2m)^2

    Here m is the total weight of the edges. See Newman and Girvan (2004), "Finding and Evaluating Community Structure
    in Networks".

    Args:
        adjacency: A weighted undirected graph.
        labels: Each node's community.
        resolution: The weight of the chance term.
    """
    community_strengths = np.bincount(labels, adjacency.strengths())
    total_strength = community_strengths.sum()
    internal_share = sum_internal_weights(*adjacency, labels).sum() / total_strength
    expected_share = np.square(community_strengths / total_strength).sum()
    return float(internal_share - resolution * expected_share)


@kernel
def sum_internal_weights(offsets: Ints, neighbours: Ints, weights: Floats, labels: Ints) -> Floats:
    """Sum the weights of each node's edges to its own community.

    Args:
        offsets: The row offsets of an undirected graph.
        neighbours: Its rows.
        weights: Its weights.
        labels: Each node's community.
    """
    internal = np.zeros(len(labels))
    for v in range(len(labels)):
        for i in range(offsets[v], offsets[v + 1]):
            internal[v] += weights[i] * (labels[neighbours[i]] == labels[v])
    return internal


def _run_pass(
    adjacency: Adjacency, strengths: Floats, labels: Ints, penalty: float, random: np.random.Generator, *, refine: bool
) -> Ints:
    """Improve `labels`: move nodes, aggregate groups of them into single nodes, and repeat until none are aggregated.

    `penalty` is the resolution over the total strength. The gain from putting a node into a community is
    `weight to the community - penalty * the node's strength * the community's strength`.
    """
    aggregate_of_node: Ints = np.arange(adjacency.size, dtype=np.int32)
    while True:
        order = random.permutation(adjacency.size).astype(np.int32)
        labels = _renumber(_move_nodes(*adjacency, strengths, labels, order, penalty))
        groups = _renumber(_refine(*adjacency, strengths, labels, order, penalty)) if refine else labels
        group_count = int(groups.max()) + 1
        if group_count == adjacency.size:
            return labels[aggregate_of_node]
        group_labels = np.empty(group_count, np.int32)
        group_labels[groups] = labels
        adjacency = Adjacency(*_aggregate(*adjacency, groups, group_count))
        strengths = np.bincount(groups, strengths)
        labels = group_labels
        aggregate_of_node = groups[aggregate_of_node]


@kernel
def _renumber(labels: Ints) -> Ints:
    """Renumber labels in place from 0, in order of first appearance."""
    new_label = np.full(len(labels), -1, np.int32)
    count = 0
    for v in range(len(labels)):
        if new_label[labels[v]] < 0:
            new_label[labels[v]] = count
            count += 1
        labels[v] = new_label[labels[v]]
    return labels


@kernel
def _move_nodes(
    offsets: Ints, neighbours: Ints, weights: Floats, strengths: Floats, labels: Ints, order: Ints, penalty: float
) -> Ints:
    """Move each node to its best community, in place, and look again only at the neighbours of nodes that moved."""
    size = len(labels)
    community_strengths = np.zeros(size)
    community_sizes = np.zeros(size, np.int32)
    for v in range(size):
        community_strengths[labels[v]] += strengths[v]
        community_sizes[labels[v]] += 1
    unused_labels = np.empty(size, np.int32)  # a stack
    unused_count = 0
    for unused in range(size):
        unused_labels[unused_count] = unused
        unused_count += community_sizes[unused] == 0

    weight_to = np.zeros(size)  # from the current node to each community
    candidates = np.empty(size + 1, np.uint32)
    queue = order.copy()  # a ring buffer
    is_queued = np.ones(size, np.bool_)
    head = 0
    queue_length = size
    while queue_length:
        v = queue[head]
        head = head + 1 if head + 1 < size else 0
        queue_length -= 1
        is_queued[v] = False

        candidate_count = 0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            label = np.uint32(labels[np.uint32(neighbours[i])])
            candidates[candidate_count] = label
            candidate_count += weight_to[label] == 0
            weight_to[label] += weights[i]

        # Take v out, and compare going back, starting a community of its own, and joining a neighbour's.
        current = labels[v]
        cost = penalty * strengths[v]
        community_strengths[current] -= strengths[v]
        best = current
        best_gain = weight_to[current] - cost * community_strengths[current] + _MIN_GAIN * strengths[v]
        if best_gain < 0 and community_sizes[current] > 1:
            best = unused_labels[unused_count - 1]
            best_gain = 0.0
        for label in candidates[:candidate_count]:
            gain = weight_to[label] - cost * community_strengths[label]
            weight_to[label] = 0
            if gain > best_gain:
                best = np.int32(label)
                best_gain = gain
        community_strengths[best] += strengths[v]
        if best == current:
            continue

        labels[v] = best
        unused_count -= community_sizes[best] == 0
        community_sizes[best] += 1
        community_sizes[current] -= 1
        if community_sizes[current] == 0:
            unused_labels[unused_count] = current
            unused_count += 1
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            if not is_queued[w] and labels[w] != best:
                tail = head + queue_length
                queue[tail - size if tail >= size else tail] = w
                is_queued[w] = True
                queue_length += 1
    return labels


@kernel
def _refine(
    offsets: Ints, neighbours: Ints, weights: Floats, strengths: Floats, labels: Ints, order: Ints, penalty: float
) -> Ints:
    """Split each community into connected groups: a node that is still alone joins the best group in its community."""
    size = len(labels)
    groups = np.arange(size).astype(np.int32)
    group_strengths = strengths.copy()
    is_alone = np.ones(size, np.bool_)
    weight_to = np.zeros(size)  # from the current node to each group
    candidates = np.empty(size + 1, np.uint32)
    for v in order:
        if not is_alone[v]:
            continue
        candidate_count = 0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            if labels[w] == labels[v]:
                group = np.uint32(groups[w])
                candidates[candidate_count] = group
                candidate_count += weight_to[group] == 0
                weight_to[group] += weights[i]
        best = v
        best_gain = 0.0
        for group in candidates[:candidate_count]:
            gain = weight_to[group] - penalty * strengths[v] * group_strengths[group]
            weight_to[group] = 0
            if gain > best_gain:
                best = np.int32(group)
                best_gain = gain
        if best != v:
            groups[v] = best
            is_alone[best] = False
            group_strengths[best] += strengths[v]
    return groups


@kernel
def _aggregate(
    offsets: Ints, neighbours: Ints, weights: Floats, groups: Ints, group_count: int
) -> tuple[Ints, Ints, Floats]:
    """Build the graph that has one node for each group. Its rows are not sorted, which nothing here needs."""
    member_offsets = make_sort_cursors(group_count, groups)
    members = np.empty(len(groups), np.int32)
    for v in range(len(groups)):
        members[member_offsets[groups[v] + 1]] = v
        member_offsets[groups[v] + 1] += 1

    new_offsets = np.zeros(group_count + 1, np.int64)
    new_neighbours = np.empty(len(neighbours) + 1, np.int32)
    new_weights = np.empty(len(neighbours))
    weight_to = np.zeros(group_count)  # from the current group to each group
    count = 0
    for group in range(group_count):
        weight_to[group] = 1  # so that the group never counts as its own neighbour
        for v in members[member_offsets[group] : member_offsets[group + 1]]:
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                other = np.uint32(groups[np.uint32(neighbours[i])])
                new_neighbours[count] = other
                count += weight_to[other] == 0
                weight_to[other] += weights[i]
        for entry in range(new_offsets[group], count):
            new_weights[entry] = weight_to[new_neighbours[entry]]
            weight_to[new_neighbours[entry]] = 0
        weight_to[group] = 0
        new_offsets[group + 1] = count
    return new_offsets, new_neighbours[:count], new_weights[:count]
