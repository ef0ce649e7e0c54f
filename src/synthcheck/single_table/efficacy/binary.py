"""Predicting a target that has two values."""

from typing import Any, ClassVar

import polars as pl

from synthcheck.checks.utility.encoder import Categories
from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.single_table.efficacy.base import FOR_NETWORKS, FOR_TREES, MLEfficacyMetric
from synthcheck.single_table.learning.estimators import classified


def _f1(truth: Array, predicted: Array) -> float:
    return float(2 * (truth & predicted).sum() / max(truth.sum() + predicted.sum(), 1))


class BinaryEfficacyMetric(MLEfficacyMetric):
    """The F1 score for the positive label, whose best value is 1.

    That label is 1 or True if the test data has it, and else the test data's rarest. A `scorer`
    gets booleans that say whether each label is the positive one.
    """

    SCORER = staticmethod(_f1)

    @classmethod
    def predict(
        cls, model: Any, known: Array, taught: pl.Series, asked: Array, truth: pl.Series
    ) -> tuple[Array, Array]:
        levels = Categories.fit(truth, len(truth)).levels
        ones = [place for place, level in enumerate(levels) if level == 1]
        positive = levels.slice(ones[0] if ones else -1, 1)
        predicted = classified(model, known, positions(taught, positive) == 0, asked)
        return positions(truth, positive) == 0, predicted


class BinaryDecisionTreeClassifier(BinaryEfficacyMetric):
    """The F1 score of a decision tree of depth 15, with both labels weighted equally.

    >>> import polars as pl
    >>> table = pl.DataFrame({"age": [20, 30, 70, 80], "retired": [False, False, True, True]})
    >>> BinaryDecisionTreeClassifier.compute(table, table, target="retired")
    1.0
    """

    layout = FOR_TREES
    MODEL = "tree.DecisionTreeClassifier"
    MODEL_KWARGS: ClassVar = {"class_weight": "balanced", "max_depth": 15}


class BinaryAdaBoostClassifier(BinaryEfficacyMetric):
    """The F1 score of 50 boosted trees of one split each."""

    layout = FOR_TREES
    MODEL = "ensemble.AdaBoostClassifier"


class BinaryLogisticRegression(BinaryEfficacyMetric):
    """The F1 score of logistic regression, with both labels weighted equally."""

    MODEL = "linear_model.LogisticRegression"
    MODEL_KWARGS: ClassVar = {"class_weight": "balanced", "max_iter": 50}


class BinaryMLPClassifier(BinaryEfficacyMetric):
    """The F1 score of a neural network with 50 hidden units."""

    layout = FOR_NETWORKS
    MODEL = "neural_network.MLPClassifier"
    MODEL_KWARGS: ClassVar = {"hidden_layer_sizes": (50,), "max_iter": 50}
