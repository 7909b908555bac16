"""Boosted trees. scikit-learn grows them; they are then plain arrays, which are saved without pickle."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from groundswell.analytics.compiled import Floats, Ints, kernel, on_threads, spans

_ROWS_AT_ONCE = 64
_BINS, _SAMPLE = 63, 20_000


@dataclass(frozen=True)
class Trees:
    """A leaf is its own child, so every row can take the same number of steps."""

    roots: Ints
    depths: Ints
    features: Ints
    thresholds: Floats
    # For each node: its child for a value up to the threshold, for one above, and for an unknown one.
    children: Ints
    values: Floats
    base: float

    def logits(self, columns: Floats) -> Floats:
        """The sum of the trees: a logit for a classifier, and the log of a count for a counter."""
        columns, sums = np.array(columns, np.float32, order="C"), np.full(len(columns), self.base)

        def add(span: tuple[int, int]) -> None:
            part = slice(*span)
            _add_leaves(
                self.roots,
                self.depths,
                self.features,
                self.thresholds,
                self.children,
                self.values,
                columns[part],
                sums[part],
            )

        on_threads(add, spans(len(columns)))
        return sums

    def contributions(self, columns: Floats) -> Floats:
        """Rows by columns: how much each column's splits moved each row's sum along its paths (Saabas)."""
        columns = np.array(columns, np.float32, order="C")
        return _credit_splits(
            self.roots, self.depths, self.features, self.thresholds, self.children, self.values, columns
        )


def fit_trees(
    columns: Floats,
    truth: Any,
    *,
    counts: bool = False,
    case_weights: Floats | None = None,
    seed: int = 0,
    **shape: Any,
) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    # Binned here, from a sample: scikit-learn's weighted quantiles take longer than growing the trees.
    edges = [_edges(column) for column in np.asarray(columns[:: len(columns) // _SAMPLE + 1], np.float32).T]
    binned = np.empty(columns.shape, order="F")
    for number, (column, own) in enumerate(zip(np.asarray(columns, np.float32, order="F").T, edges, strict=True)):
        binned[:, number] = np.where(np.isnan(column) & (len(own) > 0), np.nan, np.searchsorted(own, column))
    settings = {"early_stopping": False, "random_state": seed, "max_bins": _BINS} | shape
    model = (
        HistGradientBoostingRegressor(loss="poisson", **settings)
        if counts
        else HistGradientBoostingClassifier(**settings)
    )
    # OpenMP's threads wait for each other by spinning, which is fifty times slower when another program has a core.
    with _thread_pools().limit(limits=1, user_api="openmp"):
        trees = as_arrays(model.fit(binned, truth, sample_weight=case_weights))
    table = np.array([np.r_[own, np.full(_BINS - len(own), np.inf)] for own in edges])
    return replace(trees, thresholds=table[trees.features, np.minimum(trees.thresholds, _BINS - 1).astype(int)])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _edges(column: Floats) -> Floats:
    known = np.sort(column[~np.isnan(column)])
    return np.unique(known[np.arange(1, _BINS) * len(known) // _BINS] if len(np.unique(known)) >= _BINS else known)


def as_arrays(model: Any) -> Trees:
    trees = [predictors[0].nodes for predictors in model._predictors]
    roots = np.cumsum([0, *map(len, trees)])
    nodes, root = np.concatenate(trees), np.repeat(roots[:-1], np.diff(roots))
    leaf = nodes["is_leaf"].astype(bool)
    left, right = (np.where(leaf, np.arange(len(nodes)), nodes[side] + root) for side in ("left", "right"))
    values = np.where(leaf, nodes["value"], 0)
    for depth in range(int(nodes["depth"].max()), -1, -1):
        inner = np.flatnonzero(~leaf & (nodes["depth"] == depth))
        values[inner] = (
            sum(values[side[inner]] * nodes["count"][side[inner]] for side in (left, right)) / nodes["count"][inner]
        )
    return Trees(
        roots[:-1].astype(np.uint32),
        np.array([tree["depth"].max() for tree in trees], np.int64),
        nodes["feature_idx"].astype(np.uint32),
        nodes["num_threshold"].copy(),
        np.c_[left, right, np.where(nodes["missing_go_to_left"], left, right)].astype(np.uint32),
        values,
        float(np.ravel(model._baseline_prediction)[0]),
    )


@kernel
def _child(features: Ints, thresholds: Floats, children: Ints, columns: Floats, row: int, node: int) -> int:
    value = columns[row, features[node]]
    return children[node, np.uint32(value > thresholds[node]) + np.uint32(2) * np.uint32(value != value)]


@kernel
def _add_leaves(
    roots: Ints,
    depths: Ints,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    values: Floats,
    columns: Floats,
    sums: Floats,
) -> None:
    # Many rows descend together, so that the processor has other work while one waits for memory.
    at = np.empty(_ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(sums), _ROWS_AT_ONCE):
        block = columns[start : start + _ROWS_AT_ONCE]
        for tree in range(len(roots)):
            at[:] = roots[tree]
            for _ in range(depths[tree]):
                for row in range(len(block)):
                    at[row] = _child(features, thresholds, children, block, row, at[row])
            for row in range(len(block)):
                sums[start + row] += values[at[row]]


@kernel
def _credit_splits(
    roots: Ints, depths: Ints, features: Ints, thresholds: Floats, children: Ints, values: Floats, columns: Floats
) -> Floats:
    credit = np.zeros(columns.shape)
    for row in range(len(columns)):
        for tree in range(len(roots)):
            node = roots[tree]
            for _ in range(depths[tree]):
                child = _child(features, thresholds, children, columns, row, node)
                credit[row, features[node]] += values[child] - values[node]
                node = child
    return credit
