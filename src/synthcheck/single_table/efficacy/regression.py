"""Predicting a number."""

import math
from typing import Any, ClassVar

import polars as pl

from synthcheck.columns.column import Array, finite_floats
from synthcheck.errors import InputTypeError
from synthcheck.single_table.efficacy.base import FOR_NETWORKS, MLEfficacyMetric


def _r_squared(truth: Array, predicted: Array) -> float:
    from sklearn.metrics import r2_score

    return float(r2_score(truth, predicted))


class RegressionEfficacyMetric(MLEfficacyMetric):
    """The share of the target's variance that is explained, R². The best score is 1.

    It is negative for a model that does worse than the test data's mean.
    """

    min_value = -math.inf
    SCORER = staticmethod(_r_squared)

    @classmethod
    def predict(
        cls, model: Any, known: Array, taught: pl.Series, asked: Array, truth: pl.Series
    ) -> tuple[Array, Array]:
        if truth.dtype == pl.String:
            raise InputTypeError(f"The target of {cls.__name__} must hold numbers.")
        model.fit(known, finite_floats(taught).astype(known.dtype))
        return finite_floats(truth), model.predict(asked).astype(float)


class LinearRegression(RegressionEfficacyMetric):
    """The R² of least squares.

    >>> import polars as pl
    >>> table = pl.DataFrame({"items": [1, 2, 3], "price": [5, 10, 15]})
    >>> LinearRegression.compute(table, table, target="price")
    1.0
    """

    MODEL = "linear_model.LinearRegression"


class MLPRegressor(RegressionEfficacyMetric):
    """The R² of a neural network with 100 hidden units."""

    layout = FOR_NETWORKS
    MODEL = "neural_network.MLPRegressor"
    MODEL_KWARGS: ClassVar = {"max_iter": 50}
