"""Communities that maximise modularity: Leiden (Traag, Waltman and van Eck) and Louvain."""

from typing import Literal, NamedTuple

import numpy as np

from groundswell.analytics.compiled import THREADS, Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency, label_components, make_sort_cursors, renumber_by_size
from groundswell.analytics.parallel import map_on_threads

Method = Literal["leiden", "louvain"]
# A small graph is cheap and its best split is easy to miss, so it gets more starts and more passes.
_EDGES_OF_EFFORT = 400_000
_MOST_STARTS = 8
_LEAST_GAIN = 1e-12


class Partition(NamedTuple):
    labels: Ints
    modularity: float


def detect_communities(
    rows: Adjacency, method: Method = "leiden", resolution: float = 1.0, seed: int = 0, *, thorough: bool = True
) -> Partition:
    """Connected communities of a weighted undirected graph, numbered from the largest."""
    strengths = rows.strengths()
    if not strengths.any():
        return Partition(np.arange(rows.size, dtype=np.int32), 0.0)
    effort = _EDGES_OF_EFFORT // (len(rows.neighbours) // 2)
    passes = 1 if method == "louvain" else 2 + min(effort, 2)

    def attempt(start: int) -> Partition:
        random = np.random.default_rng([seed, start])
        labels = np.arange(rows.size, dtype=np.int32)
        for _ in range(passes):
            labels = _one_pass(rows, strengths, labels, resolution / strengths.sum(), random, refine=method == "leiden")
        labels = label_components(rows.offsets, rows.neighbours, labels)
        return Partition(labels, compute_modularity(rows, labels, resolution))

    best = max(
        map_on_threads(attempt, range(max(2, min(effort, _MOST_STARTS)) if thorough else 1), THREADS),
        key=lambda found: found.modularity,
    )
    return Partition(renumber_by_size(best.labels), best.modularity)


def compute_modularity(rows: Adjacency, labels: Ints, resolution: float = 1.0) -> float:
    totals = np.bincount(labels, rows.strengths())
    return float(
        sum_internal_weights(*rows, labels).sum() / totals.sum() - resolution * np.square(totals / totals.sum()).sum()
    )


@kernel
def sum_internal_weights(offsets: Ints, neighbours: Ints, weights: Floats, labels: Ints) -> Floats:
    """Each node's weight to its own community."""
    inner = np.zeros(len(labels))
    for v in range(len(labels)):
        for i in range(offsets[v], offsets[v + 1]):
            inner[v] += weights[i] * (labels[neighbours[i]] == labels[v])
    return inner


def _one_pass(
    rows: Adjacency, strengths: Floats, labels: Ints, penalty: float, random: np.random.Generator, *, refine: bool
) -> Ints:
    """Move nodes, gather them into larger nodes, and repeat until nothing gathers."""
    place: Ints = np.arange(rows.size, dtype=np.int32)
    while True:
        order = random.permutation(rows.size).astype(np.int32)
        labels = _renumber(_move(*rows, strengths, labels, order, penalty))
        groups = _renumber(_refine(*rows, strengths, labels, order, penalty)) if refine else labels
        count = int(groups.max()) + 1
        if count == rows.size:
            return labels[place]
        gathered = np.empty(count, np.int32)
        gathered[groups] = labels
        rows, strengths = Adjacency(*_gather(*rows, groups, count)), np.bincount(groups, strengths)
        labels, place = gathered, groups[place]


@kernel
def _renumber(labels: Ints) -> Ints:
    number, count = np.full(len(labels), -1, np.int32), 0
    for v in range(len(labels)):
        if number[labels[v]] < 0:
            number[labels[v]] = count
            count += 1
        labels[v] = number[labels[v]]
    return labels


@kernel
def _move(
    offsets: Ints, neighbours: Ints, weights: Floats, strengths: Floats, labels: Ints, order: Ints, penalty: float
) -> Ints:
    """Move each node to its best community, and look again only at the neighbours of those that moved."""
    size = len(labels)
    totals, members, towards = np.zeros(size), np.zeros(size, np.int32), np.zeros(size)
    for v in range(size):
        totals[labels[v]] += strengths[v]
        members[labels[v]] += 1
    vacant, vacancies = np.empty(size, np.int32), 0
    for spare in range(size):
        vacant[vacancies] = spare
        vacancies += members[spare] == 0
    queue, queued, met = order.copy(), np.ones(size, np.bool_), np.empty(size + 1, np.uint32)
    head, waiting = 0, size
    while waiting:
        v = queue[head]
        head, waiting, queued[v] = head + 1 if head + 1 < size else 0, waiting - 1, False
        count = 0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            label = np.uint32(labels[np.uint32(neighbours[i])])
            met[count] = label
            count += towards[label] == 0
            towards[label] += weights[i]
        own, cost = labels[v], penalty * strengths[v]
        totals[own] -= strengths[v]
        best, best_gain = own, towards[own] - cost * totals[own] + _LEAST_GAIN * strengths[v]
        if best_gain < 0 and members[own] > 1:
            best, best_gain = vacant[vacancies - 1], 0.0
        for label in met[:count]:
            gain = towards[label] - cost * totals[label]
            towards[label] = 0
            if gain > best_gain:
                best, best_gain = np.int32(label), gain
        totals[best] += strengths[v]
        if best == own:
            continue
        labels[v] = best
        vacancies -= members[best] == 0
        members[best] += 1
        members[own] -= 1
        if members[own] == 0:
            vacant[vacancies] = own
            vacancies += 1
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            if not queued[w] and labels[w] != best:
                tail = head + waiting
                queue[tail - size if tail >= size else tail], queued[w] = w, True
                waiting += 1
    return labels


@kernel
def _refine(
    offsets: Ints, neighbours: Ints, weights: Floats, strengths: Floats, labels: Ints, order: Ints, penalty: float
) -> Ints:
    """Split each community into connected groups: a node that is still alone joins the best group in its community."""
    size = len(labels)
    groups, totals, alone = np.arange(size).astype(np.int32), strengths.copy(), np.ones(size, np.bool_)
    towards, met = np.zeros(size), np.empty(size + 1, np.uint32)
    for v in order:
        if not alone[v]:
            continue
        count = 0
        for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
            w = np.uint32(neighbours[i])
            if labels[w] == labels[v]:
                group = np.uint32(groups[w])
                met[count] = group
                count += towards[group] == 0
                towards[group] += weights[i]
        best, best_gain = v, 0.0
        for group in met[:count]:
            gain = towards[group] - penalty * strengths[v] * totals[group]
            towards[group] = 0
            if gain > best_gain:
                best, best_gain = np.int32(group), gain
        if best != v:
            groups[v], alone[best] = best, False
            totals[best] += strengths[v]
    return groups


@kernel
def _gather(offsets: Ints, neighbours: Ints, weights: Floats, groups: Ints, count: int) -> tuple[Ints, Ints, Floats]:
    """The graph of the groups. Its rows are not sorted, which nothing here needs."""
    cursor, members = make_sort_cursors(count, groups), np.empty(len(groups), np.int32)
    for v in range(len(groups)):
        members[cursor[groups[v] + 1]] = v
        cursor[groups[v] + 1] += 1
    ends, heads, summed = (
        np.zeros(count + 1, np.int64),
        np.empty(len(neighbours) + 1, np.int32),
        np.empty(len(neighbours)),
    )
    towards, kept = np.zeros(count), 0
    for group in range(count):
        towards[group] = 1  # so that the group never counts as its own neighbour
        for v in members[cursor[group] : cursor[group + 1]]:
            for i in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                other = np.uint32(groups[np.uint32(neighbours[i])])
                heads[kept] = other
                kept += towards[other] == 0
                towards[other] += weights[i]
        for edge in range(ends[group], kept):
            summed[edge], towards[heads[edge]] = towards[heads[edge]], 0
        towards[group], ends[group + 1] = 0, kept
    return ends, heads[:kept], summed[:kept]
