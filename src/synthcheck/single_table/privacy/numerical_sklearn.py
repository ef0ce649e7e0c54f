"""Guessing sensitive numbers with scikit-learn's regressors."""

from typing import Any, ClassVar

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.single_table.learning.estimators import estimator
from synthcheck.single_table.privacy.base import Attacker, NumericalPrivacyMetric


class NumericalSklearnAttacker(Attacker):
    """Fits a regressor to the numbers in their own units."""

    SKL_LEARNER: ClassVar[Any]
    jointly: ClassVar[bool] = True
    """Whether one model can predict several columns."""

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        targets = [secrets] if self.jointly and secrets.shape[1] > 1 else list(secrets.T)
        return np.column_stack(
            [estimator(self.SKL_LEARNER).fit(keys, target).predict(asked) for target in targets]
        )


class LRAttacker(NumericalSklearnAttacker):
    """Uses least squares."""

    SKL_LEARNER = "linear_model.LinearRegression"


class MLPAttacker(NumericalSklearnAttacker):
    """Uses a neural network with 100 hidden units."""

    SKL_LEARNER = "neural_network.MLPRegressor"


class SVRAttacker(NumericalSklearnAttacker):
    """Uses a support vector machine for each sensitive column."""

    SKL_LEARNER = "svm.SVR"
    jointly = False


class NumericalLR(NumericalPrivacyMetric):
    """How far off linear regression guesses. 0 means that it guesses exactly.

    >>> import polars as pl
    >>> real = pl.DataFrame({"age": [20, 30, 40], "pay": [2, 3, 4]})
    >>> round(NumericalLR.compute(real, real, key_fields=["age"], sensitive_fields=["pay"]), 9)
    0.0
    """

    name = "Numerical Linear Regression"
    MODEL = LRAttacker


class NumericalMLP(NumericalPrivacyMetric):
    """How far off a neural network guesses. 0 means that it guesses exactly."""

    name = "Multi-layer Perceptron Regression"
    MODEL = MLPAttacker


class NumericalSVR(NumericalPrivacyMetric):
    """How far off a support vector machine guesses. 0 means that it guesses exactly."""

    name = "Numerical Support-vector Regression"
    MODEL = SVRAttacker
