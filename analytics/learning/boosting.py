"""Growing boosted trees on histograms.

Each tree sees a share of the columns, and only those are counted. scikit-learn counts them all, and spends more time
in Python than in counting on the small tables that most of our models have.
"""

from math import ceil
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.learning.trees import Trees

# Known values take the bins below this one.
_UNKNOWN = 63
_SAMPLE = 20_000
_FEWEST_COLUMNS = 8
_LEAST_CURVATURE = 1e-3


class Shape(NamedTuple):
    rounds: int
    rate: float
    depth: int
    leaves: int = 31
    fewest_in_a_leaf: int = 20
    penalty: float = 0.0
    share_of_columns: float = 1.0


def fit_trees(
    columns: Floats,
    truth: Any,
    shape: Shape,
    *,
    counts: bool = False,
    case_weights: Floats | None = None,
    seed: int = 0,
) -> Trees:
    """Trees for the logit of a chance, or with `counts` for the log of a Poisson mean."""
    truth, weights = np.asarray(truth, np.float64), np.ones(len(truth)) if case_weights is None else case_weights
    binned, edges = _binned(np.asarray(columns, np.float32))
    varied = np.flatnonzero(np.ptp(binned, axis=1))
    drawn = min(max(ceil(shape.share_of_columns * len(varied)), _FEWEST_COLUMNS), len(varied))
    mean = np.average(truth, weights=weights)
    base = float(np.log(max(mean, 1e-9)) if counts else logit(np.clip(mean, 1e-9, 1 - 1e-9)))
    sums, random, grown = np.full(len(truth), base), np.random.default_rng(seed), []
    for _ in range(shape.rounds):
        expected = np.exp(sums) if counts else expit(sums)
        slopes, curves = (expected - truth) * weights, (expected if counts else expected * (1 - expected)) * weights
        seen = np.sort(random.choice(varied, drawn, replace=False))
        grown.append(_grow(binned, seen, slopes, curves, shape._replace(penalty=float(shape.penalty)), sums))
    features, cuts, children, values, depths = zip(*grown, strict=True)
    roots = np.cumsum([0, *map(len, values[:-1])])
    return Trees(
        roots.astype(np.uint32),
        np.array(depths, np.int64),
        np.concatenate(features).astype(np.uint32),
        edges[np.concatenate(features), np.concatenate(cuts)],
        np.concatenate([own + root for own, root in zip(children, roots, strict=True)]).astype(np.uint32),
        np.concatenate(values),
        base,
    )


def _binned(columns: Floats) -> tuple[Ints, Floats]:
    """Columns by rows of bins, and each bin's upper edge."""
    binned, edges = np.empty(columns.shape[::-1], np.uint8), np.full((columns.shape[1], _UNKNOWN), np.inf)
    for number, column in enumerate(np.ascontiguousarray(columns.T)):
        sample = column[:: len(column) // _SAMPLE + 1]
        known = np.sort(sample[~np.isnan(sample)])
        own = np.unique(known)
        if len(own) >= _UNKNOWN:
            own = np.unique(known[np.arange(1, _UNKNOWN) * len(known) // _UNKNOWN])
        edges[number, : len(own)] = own
        binned[number] = np.where(np.isnan(column), _UNKNOWN, np.searchsorted(own, column))
    return binned, edges


@kernel
def _grow(
    binned: Ints, seen: Ints, slopes: Floats, curves: Floats, shape: Shape, sums: Floats
) -> tuple[Ints, Ints, Ints, Floats, int]:
    """One tree, splitting the leaf that gains most until there are enough. Its values are added to `sums`."""
    most = 2 * shape.leaves - 1
    features, cuts, depths = np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most, np.int64)
    children, gains = np.arange(most).repeat(3).reshape(most, 3), np.zeros(most)
    places, unknown_goes_left = np.zeros(most, np.int64), np.zeros(most, np.bool_)
    # A node's rows are `rows[starts[node]:ends[node]]`.
    rows, starts, ends = np.arange(len(sums)).astype(np.uint32), np.zeros(most, np.int64), np.full(most, len(sums))
    histograms = np.empty((most, len(seen), _UNKNOWN + 1, 3))
    _count(binned, seen, rows, slopes, curves, histograms[0])
    size, judged = 1, 0
    while size < most:
        for node in range(judged, size):
            if depths[node] < shape.depth and ends[node] - starts[node] >= 2 * shape.fewest_in_a_leaf:
                gains[node], places[node], cuts[node], unknown_goes_left[node] = _best_split(histograms[node], shape)
        node, left, right = int(gains.argmax()), size, size + 1
        if gains[node] <= 0:
            break
        gains[node], features[node], judged, size = 0, seen[places[node]], size, size + 2
        own = rows[starts[node] : ends[node]]
        middle = starts[node] + _divide(own, binned[features[node]], cuts[node], unknown_goes_left[node])
        starts[left], ends[left], starts[right], ends[right] = starts[node], middle, middle, ends[node]
        children[node, 0], children[node, 1] = left, right
        children[node, 2] = left if unknown_goes_left[node] else right
        depths[left] = depths[right] = depths[node] + 1
        if depths[left] < shape.depth:
            # The larger child's histogram is what the smaller's leaves of their parent's.
            small, large = (left, right) if middle - starts[node] < ends[node] - middle else (right, left)
            _count(binned, seen, rows[starts[small] : ends[small]], slopes, curves, histograms[small])
            np.subtract(histograms[node], histograms[small], histograms[large])

    values = np.zeros(size)
    for node in range(size - 1, -1, -1):
        own, left, right = rows[starts[node] : ends[node]], children[node, 0], children[node, 1]
        if left == node:
            values[node] = -shape.rate * slopes[own].sum() / (curves[own].sum() + shape.penalty + 1e-15)
            sums[own] += values[node]
        else:
            values[node] = values[right] + (values[left] - values[right]) * (ends[left] - starts[left]) / len(own)
    return features[:size], cuts[:size], children[:size], values, depths.max()


@kernel
def _count(binned: Ints, seen: Ints, rows: Ints, slopes: Floats, curves: Floats, histogram: Floats) -> None:
    """For each column seen and bin: the sum of slopes, of curves, and of rows."""
    histogram[:] = 0
    own_slopes, own_curves = slopes[rows], curves[rows]
    for place in range(len(seen)):
        column, bins = binned[seen[place]], histogram[place]
        for i in range(len(rows)):
            at = column[rows[i]]
            bins[at, 0] += own_slopes[i]
            bins[at, 1] += own_curves[i]
            bins[at, 2] += 1


@kernel
def _best_split(histogram: Floats, shape: Shape) -> tuple[float, int, int, bool]:
    """Its gain, its column's place, the last bin on its left, and whether unknown values go left."""
    best = (0.0, 0, 0, False)
    for place in range(len(histogram)):
        bins, unknown = histogram[place], histogram[place, _UNKNOWN]
        all_slope, all_curve, all_rows = bins[:, 0].sum(), bins[:, 1].sum(), bins[:, 2].sum()
        before, has_unknown = all_slope**2 / (all_curve + shape.penalty + 1e-15), unknown[2] > 0
        for with_unknown in range(1 + has_unknown):
            slope, curve, count = (unknown[0], unknown[1], unknown[2]) if with_unknown else (0.0, 0.0, 0.0)
            for cut in range(_UNKNOWN):
                if bins[cut, 2] == 0:
                    continue
                slope, curve, count = slope + bins[cut, 0], curve + bins[cut, 1], count + bins[cut, 2]
                if (
                    min(count, all_rows - count) < shape.fewest_in_a_leaf
                    or min(curve, all_curve - curve) < _LEAST_CURVATURE
                ):
                    continue
                rest = (all_slope - slope) ** 2 / (all_curve - curve + shape.penalty)
                gain = slope**2 / (curve + shape.penalty) + rest - before
                if gain > best[0]:
                    # Where training had no unknown value, one follows the majority.
                    best = (gain, place, cut, with_unknown == 1 if has_unknown else 2 * count > all_rows)
    return best


@kernel
def _divide(rows: Ints, column: Ints, cut: int, unknown_goes_left: bool) -> int:
    """Put the rows that go left first, keeping their order, and return how many they are."""
    others, left, right = np.empty_like(rows), 0, 0
    for row in rows:
        goes_left = (column[row] <= cut) | ((column[row] == _UNKNOWN) & unknown_goes_left)
        rows[left], others[right] = row, row
        left, right = left + goes_left, right + 1 - goes_left
    rows[left:] = others[:right]
    return left
