"""Converting an engagement model of format 1, whose trees were plain arrays, into the document of format 2."""

import re
from typing import Any

import numpy as np

_LINEAR_SHARE = 0.3
# Bits of LightGBM's `decision_type`.
_UNKNOWN_GOES_LEFT = 2
_NAN_IS_UNKNOWN = 8
_LARGEST_THRESHOLD = 1e300


def convert_model(document: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """Return the document of format 2 for a model of format 1. It gives the same scores.

    Args:
        document: The model's document.
        arrays: The arrays that the document names.
    """
    old = document["fields"]
    column_count = sum(len(names) for names in old["groups"].values())
    subjects = old["subjects"]["fields"]
    subjects = subjects | {"terms": {_to_snake_case(kind): terms for kind, terms in subjects["terms"].items()}}
    return _part(
        "EngagementModel",
        groups={_to_snake_case(group): list(map(_to_snake_case, names)) for group, names in old["groups"].items()},
        own_words=old["own_words"],
        subjects=_part("Subjects", **subjects),
        history=_part("ResponseHistory", **old["memory"]["fields"]),
        profiles=old["profiles"],
        positions=old["standing"],
        handles=old["handles"],
        predictors={
            target: _convert_predictor(predictor["fields"], arrays, column_count)
            for target, predictor in old["predictors"].items()
        },
        common_hashtags=old["common_hashtags"],
    )


def _part(class_name: str, **fields: Any) -> dict[str, Any]:
    return {"$part": class_name, "fields": fields}


def _to_snake_case(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_")


def _convert_predictor(old: dict[str, Any], arrays: dict[str, Any], column_count: int) -> dict[str, Any]:
    forest = {name: arrays[value["$array"]] for name, value in old["trees"]["fields"].items() if name != "base"}
    trees = _part("Trees", text=_write_lightgbm_model(forest, old["trees"]["fields"]["base"], column_count))
    if old["linear"] is None:
        return _part("CountPredictor", trees=trees)
    linear = {name: value for name, value in old["linear"]["fields"].items() if name != "standard_errors"}
    blend = _part("Blend", linear=_part("Logistic", **linear), trees=trees, linear_share=_LINEAR_SHARE)
    return _part("ProbabilityPredictor", blend=blend, calibration=old["calibration"])


def _write_lightgbm_model(forest: dict[str, Any], base: float, column_count: int) -> str:
    """Write the trees in LightGBM's text format. It has no base value, so that goes into the first tree."""
    header = {
        "version": "v4",
        "num_class": 1,
        "num_tree_per_iteration": 1,
        "label_index": 0,
        "max_feature_idx": column_count - 1,
        "objective": "regression",
        "feature_names": [f"Column_{number}" for number in range(column_count)],
        "feature_infos": ["[-1:1]"] * column_count,
    }
    blocks = ["tree\n" + _write_lines(header)]
    ends = [*forest["roots"][1:], len(forest["values"])]
    for number, (root, end) in enumerate(zip(forest["roots"], ends, strict=True)):
        tree = _convert_tree(forest, np.arange(root, end), base if number == 0 else 0.0)
        blocks.append(_write_lines({"Tree": number} | tree))
    return "\n\n".join([*blocks, "end of trees\n\npandas_categorical:null\n"])


def _convert_tree(forest: dict[str, Any], nodes: Any, offset: float) -> dict[str, Any]:
    """Return LightGBM's fields for one tree. In format 1, a leaf is a node that is its own child."""
    is_leaf = forest["children"][nodes, 0] == nodes
    splits = nodes[~is_leaf]
    leaves = nodes[is_leaf]
    # LightGBM numbers splits from 0 upwards, and leaves from -1 downwards.
    numbers = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
    left, right, if_unknown = forest["children"][splits].astype(np.int64).T - nodes[0]
    return {
        "num_leaves": len(leaves),
        "num_cat": 0,
        "split_feature": forest["features"][splits].tolist(),
        "threshold": np.minimum(forest["thresholds"][splits], _LARGEST_THRESHOLD).tolist(),
        "decision_type": (_NAN_IS_UNKNOWN + _UNKNOWN_GOES_LEFT * (if_unknown == left)).tolist(),
        "left_child": numbers[left].tolist(),
        "right_child": numbers[right].tolist(),
        "leaf_value": (forest["values"][leaves] + offset).tolist(),
        "leaf_count": [1] * len(leaves),
        "internal_value": (forest["values"][splits] + offset).tolist(),
        "shrinkage": 1,
    }


def _write_lines(fields: dict[str, Any]) -> str:
    lines = []
    for name, value in fields.items():
        text = " ".join(map(str, value)) if isinstance(value, list) else value
        lines.append(f"{name}={text}")
    return "\n".join(lines)
