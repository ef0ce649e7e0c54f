"""All the models that suit a target."""

import math
from statistics import fmean
from typing import Any

from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import InputError
from synthcheck.single_table.efficacy import binary, multiclass, regression
from synthcheck.single_table.efficacy.base import MLEfficacyMetric
from synthcheck.single_table.learning.rows import Columns
from synthcheck.wording import quote

Metrics = tuple[type[MLEfficacyMetric], ...]
BINARY: Metrics = (
    binary.BinaryAdaBoostClassifier,
    binary.BinaryDecisionTreeClassifier,
    binary.BinaryLogisticRegression,
    binary.BinaryMLPClassifier,
)
MULTICLASS: Metrics = (
    multiclass.MulticlassDecisionTreeClassifier,
    multiclass.MulticlassMLPClassifier,
)
REGRESSION: Metrics = (regression.LinearRegression, regression.MLPRegressor)


class MLEfficacy(MLEfficacyMetric):
    """The mean score of the binary, multiclass or regression metrics, as the target requires."""

    name = "Machine Learning Efficacy"
    min_value = -math.inf
    max_value = math.inf

    @classmethod
    def assess(
        cls, target: MatchedColumn, test: Columns, train: Columns, scorer: Any
    ) -> list[float]:
        if test[0].n_unique() == 2:
            metrics = BINARY
        elif target.spec.discrete:
            metrics = MULTICLASS
        elif target.spec.sdtype == "numerical":
            metrics = REGRESSION
        else:
            raise InputError(f"The target {quote(target.name)} must hold numbers or categories.")
        scores = [metric.assess(target, test, train, scorer) for metric in metrics]
        return [fmean(of_scorer) for of_scorer in zip(*scores, strict=True)]
