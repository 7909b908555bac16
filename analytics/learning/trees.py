"""Gradient-boosted trees, fitted by LightGBM and kept in its text format, which needs no pickle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

# Not lazily: it imports pandas, and scikit-learn fails in one thread while another is importing that.
import lightgbm
import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats, run_on_threads
from groundswell.analytics.learning.training_set import TrainingSet

_BINS = 63
# The edges of the bins are chosen from a sample of this many rows, which saves time on large data.
_ROWS_FOR_BINS = 20_000
_FEWEST_COLUMNS_PER_TREE = 8
_ROWS_PER_BATCH = 5_000
# LightGBM keeps one thread count for the whole process, and a fit crashes if another call changes it. So every call
# gives the same count, and we run fits and batches side by side. One thread also gives the same model on any machine.
_LIGHTGBM_THREADS = 1


@dataclass(frozen=True)
class TreeSettings:
    """How trees are grown.

    Attributes:
        rounds: The number of trees.
        learning_rate: The share of each tree's step that is taken.
        max_depth: The most splits between the root and a leaf.
        max_leaves: The most leaves in a tree.
        min_leaf_rows: The fewest training rows in a leaf.
        l2_penalty: The penalty on the squares of the leaves' values.
        column_share: The share of the columns that each tree may use.
    """

    rounds: int
    learning_rate: float
    max_depth: int
    max_leaves: int = 31
    min_leaf_rows: int = 20
    l2_penalty: float = 0.0
    column_share: float = 1.0


@dataclass(frozen=True)
class Trees:
    """Fitted trees. `text` is the model in LightGBM's format."""

    text: str

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.text)

    def predict_raw(self, columns: Floats) -> Floats:
        """Return each row's sum over the trees: a logit, or for a model of counts the log of the count."""
        booster = self._booster
        sums = np.empty(len(columns))

        def predict_batch(rows: slice) -> None:
            sums[rows] = booster.predict(_as_float32(columns[rows]), raw_score=True, num_threads=_LIGHTGBM_THREADS)

        run_on_threads(predict_batch, _split_into_batches(len(columns)))
        return sums

    def compute_contributions(self, columns: Floats) -> Floats:
        """Return rows by columns: how far the splits on each column moved each row's sum.

        This is Saabas's attribution. LightGBM's own SHAP values take some fifty times as long.
        """
        by_leaf, first_leaves = self._sum_paths(columns.shape[1])
        contributions = np.empty(columns.shape)

        def attribute_batch(rows: slice) -> None:
            reached = self._booster.predict(_as_float32(columns[rows]), pred_leaf=True, num_threads=_LIGHTGBM_THREADS)
            leaves = (np.asarray(reached).reshape(-1, len(first_leaves)) + first_leaves).ravel()
            offsets = np.arange(0, len(leaves) + 1, len(first_leaves))
            one_hot = csr_array((np.ones(len(leaves)), leaves, offsets), shape=(len(offsets) - 1, len(by_leaf)))
            contributions[rows] = one_hot @ by_leaf

        run_on_threads(attribute_batch, _split_into_batches(len(columns)))
        return contributions

    @cached_property
    def _tree_structures(self) -> list[dict[str, Any]]:
        return self._booster.dump_model()["tree_info"]

    def _sum_paths(self, column_count: int) -> tuple[Floats, Floats]:
        """Return each column's contribution on the path to each leaf, and the number of each tree's first leaf."""
        leaf_counts = [tree["num_leaves"] for tree in self._tree_structures]
        first_leaves = np.cumsum([0, *leaf_counts[:-1]])
        by_leaf = np.zeros((sum(leaf_counts), column_count))
        for tree, first_leaf in zip(self._tree_structures, first_leaves, strict=True):
            pending = [(tree["tree_structure"], np.zeros(column_count))]
            while pending:
                node, so_far = pending.pop()
                if "split_feature" not in node:
                    by_leaf[first_leaf + node.get("leaf_index", 0)] = so_far
                    continue
                for child in (node["left_child"], node["right_child"]):
                    further = so_far.copy()
                    child_value = child.get("leaf_value", child.get("internal_value"))
                    further[node["split_feature"]] += child_value - node["internal_value"]
                    pending.append((child, further))
        return by_leaf, first_leaves


def fit_trees(training: TrainingSet, settings: TreeSettings, seed: int = 0, *, counts: bool = False) -> Trees:
    """Fit boosted trees.

    Args:
        training: The rows to learn from. Columns may hold NaN.
        settings: How the trees are grown.
        seed: The seed of the choice of columns.
        counts: Whether the labels are counts, for a Poisson loss, rather than 0 and 1.
    """
    column_count = training.columns.shape[1]
    parameters = {
        "objective": "poisson" if counts else "binary",
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
        "num_leaves": settings.max_leaves,
        "min_data_in_leaf": settings.min_leaf_rows,
        "lambda_l2": settings.l2_penalty,
        "feature_fraction": min(1.0, max(settings.column_share, _FEWEST_COLUMNS_PER_TREE / column_count)),
        "max_bin": _BINS,
        "bin_construct_sample_cnt": _ROWS_FOR_BINS,
        # LightGBM's default halves the steps of a Poisson model, which would need twice the rounds.
        "poisson_max_delta_step": 1e-6,
        "seed": seed,
        "num_threads": _LIGHTGBM_THREADS,
        "force_col_wise": True,
        "deterministic": True,
        "verbosity": -1,
    }
    rows = lightgbm.Dataset(_as_float32(training.columns), training.labels.astype(np.float32), weight=training.weights)
    booster = lightgbm.train(parameters, rows, settings.rounds, keep_training_booster=True)
    return Trees(booster.model_to_string())


def _split_into_batches(row_count: int) -> list[slice]:
    return [slice(start, start + _ROWS_PER_BATCH) for start in range(0, row_count, _ROWS_PER_BATCH)]


def _as_float32(columns: Floats) -> Floats:
    return np.ascontiguousarray(columns, np.float32)
