"""Predicting a target that has several categories."""

from typing import Any, ClassVar

import numpy as np
import polars as pl

from synthcheck.columns.coding import encode_together, positions
from synthcheck.columns.column import Array
from synthcheck.single_table.efficacy.base import FOR_NETWORKS, FOR_TREES, MLEfficacyMetric
from synthcheck.single_table.learning.estimators import classified


def f1_macro(truth: Any, predicted: Any) -> float:
    """Average the F1 scores of the labels that are true or predicted for some row."""
    sides = [pl.Series(np.asarray(labels).tolist()) for labels in (truth, predicted)]
    levels, (true, guessed) = encode_together(sides)
    right, *totals = (
        np.bincount(codes, minlength=len(levels))
        for codes in (true[true == guessed], true, guessed)
    )
    both = totals[0] + totals[1]
    return float(np.mean(2 * right[both > 0] / both[both > 0]))


class MulticlassEfficacyMetric(MLEfficacyMetric):
    """The mean of the categories' F1 scores, whose best value is 1."""

    SCORER = staticmethod(f1_macro)

    @classmethod
    def predict(
        cls, model: Any, known: Array, taught: pl.Series, asked: Array, truth: pl.Series
    ) -> tuple[Array, Array]:
        levels = taught.unique().sort()
        predicted = classified(model, known, positions(taught, levels), asked)
        return truth.to_numpy(), levels.to_numpy()[predicted]


class MulticlassDecisionTreeClassifier(MulticlassEfficacyMetric):
    """The mean F1 score of a decision tree of depth 30, with all categories weighted equally.

    >>> import polars as pl
    >>> table = pl.DataFrame({"age": [5, 40, 80], "stage": ["school", "work", "pension"]})
    >>> MulticlassDecisionTreeClassifier.compute(table, table, target="stage")
    1.0
    """

    layout = FOR_TREES
    MODEL = "tree.DecisionTreeClassifier"
    MODEL_KWARGS: ClassVar = {"class_weight": "balanced", "max_depth": 30}


class MulticlassMLPClassifier(MulticlassEfficacyMetric):
    """The mean F1 score of a neural network with 100 hidden units."""

    layout = FOR_NETWORKS
    MODEL = "neural_network.MLPClassifier"
    MODEL_KWARGS: ClassVar = {"max_iter": 50}
