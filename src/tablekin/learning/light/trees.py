"""Grow the light predictor's trees with LightGBM, and turn them into masks."""

from typing import Any

import numpy as np

from tablekin.correlation.pairs import Floats
from tablekin.correlation.prediction.forest import ALL_LEAVES, MOST_LEAVES, Forest
from tablekin.errors import UsageError
from tablekin.learning.light.design import Design

try:
    import lightgbm
except ImportError as error:
    raise UsageError("Refitting needs the train extra; install it with: pip install 'tablekin[train]'") from error

TREES = 200
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.07,
    "num_leaves": MOST_LEAVES,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "max_bin": 31,
    "lambda_l2": 10,
    "use_missing": False,
    # One thread gives the same trees everywhere, and does not meet torch's own copy of OpenMP.
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


def _forest(trees: list[dict[str, Any]]) -> Forest:
    tests: list[tuple[int, int, float, int]] = []
    leaves = np.zeros((len(trees), MOST_LEAVES), np.float32)

    def walk(tree: int, node: dict[str, Any], first: int) -> int:
        """Number the node's leaves from `first`, and give the next free number."""
        if "leaf_value" in node:
            leaves[tree, first] = node["leaf_value"]
            return first + 1
        middle = walk(tree, node["left_child"], first)
        tests.append((tree, node["split_feature"], node["threshold"], ALL_LEAVES - (2**middle - 2**first)))
        return walk(tree, node["right_child"], middle)

    for number, grown in enumerate(trees):
        walk(number, grown["tree_structure"], 0)
    table = np.array(tests, "i4, i4, f8, u4")
    return Forest(table["f0"], table["f1"], table["f2"], table["f3"], leaves)


def fit_forest(design: Design, asked: Design, seed: int) -> tuple[Forest, Floats]:
    """The trees, and their logit for each row of `asked`."""
    data = lightgbm.Dataset(design.features, design.labels, weight=design.share)
    booster = lightgbm.train(SETTINGS | {"seed": seed}, data, TREES)
    return _forest(booster.dump_model()["tree_info"]), booster.predict(asked.features, raw_score=True, num_threads=1)
