"""Boosted trees as plain arrays, which are saved without pickle."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel, run_on_threads, split_range

_ROWS_AT_ONCE = 64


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

        run_on_threads(add, split_range(len(columns)))
        return sums

    def contributions(self, columns: Floats) -> Floats:
        """Rows by columns: how much each column's splits moved each row's sum along its paths (Saabas)."""
        columns = np.array(columns, np.float32, order="C")
        return _credit_splits(
            self.roots, self.depths, self.features, self.thresholds, self.children, self.values, columns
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
