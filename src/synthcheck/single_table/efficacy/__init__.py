"""How well a model that learns from one table predicts a column of another."""

from synthcheck.single_table.efficacy.base import MLEfficacyMetric
from synthcheck.single_table.efficacy.binary import (
    BinaryAdaBoostClassifier,
    BinaryDecisionTreeClassifier,
    BinaryEfficacyMetric,
    BinaryLogisticRegression,
    BinaryMLPClassifier,
)
from synthcheck.single_table.efficacy.multiclass import (
    MulticlassDecisionTreeClassifier,
    MulticlassEfficacyMetric,
    MulticlassMLPClassifier,
)
from synthcheck.single_table.efficacy.regression import (
    LinearRegression,
    MLPRegressor,
    RegressionEfficacyMetric,
)

__all__ = [
    "BinaryAdaBoostClassifier",
    "BinaryDecisionTreeClassifier",
    "BinaryEfficacyMetric",
    "BinaryLogisticRegression",
    "BinaryMLPClassifier",
    "LinearRegression",
    "MLEfficacyMetric",
    "MLPRegressor",
    "MulticlassDecisionTreeClassifier",
    "MulticlassEfficacyMetric",
    "MulticlassMLPClassifier",
    "RegressionEfficacyMetric",
]
