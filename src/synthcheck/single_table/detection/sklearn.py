"""Detection with scikit-learn's classifiers."""

from typing import Any

from synthcheck.columns.column import Array
from synthcheck.single_table.detection.base import DetectionMetric
from synthcheck.single_table.learning.estimators import estimator, seeded
from synthcheck.single_table.learning.logistic import logistic_weights

NARROW = 300
"""Up to this many columns, a few Newton steps are quicker than many gradient steps."""


class ScikitLearnClassifierDetectionMetric(DetectionMetric):
    """Detection with the classifier that a subclass's `_get_classifier` makes."""

    name = "Scikit-Learn Detection"

    @staticmethod
    def _get_classifier() -> Any:
        raise NotImplementedError

    @classmethod
    def _fit_predict(cls, known: Array, is_real: Array, asked: Array, /) -> Any:
        model = seeded(cls._get_classifier()).fit(known, is_real)
        if hasattr(model, "decision_function"):  # An AUC needs only the order of the ratings.
            return model.decision_function(asked)
        return model.predict_proba(asked)[:, 1]


class LogisticDetection(ScikitLearnClassifierDetectionMetric):
    """How hard logistic regression finds it to tell the sides apart. The best score is 1.

    It sees shifted means and shares, but no relation between columns.

    >>> import polars as pl
    >>> real = pl.DataFrame({"n": range(30)})
    >>> LogisticDetection.compute(real, real), LogisticDetection.compute(real, real + 100)
    (1.0, 0.0)
    """

    name = "LogisticRegression Detection"

    @staticmethod
    def _get_classifier() -> Any:
        return estimator("linear_model.LogisticRegression")

    @classmethod
    def _fit_predict(cls, known: Array, is_real: Array, asked: Array, /) -> Any:
        if known.shape[1] > NARROW:
            return super()._fit_predict(known, is_real, asked)
        return asked @ logistic_weights(known, is_real)[:-1]


class SVCDetection(ScikitLearnClassifierDetectionMetric):
    """How hard a support vector machine finds it to tell the sides apart. The best score is 1.

    Its time grows with the square of the number of rows.

    >>> import polars as pl
    >>> real = pl.DataFrame({"n": range(30)})
    >>> SVCDetection.compute(real, real + 100)
    0.0
    """

    name = "SVC Detection"

    @staticmethod
    def _get_classifier() -> Any:
        return estimator("svm.SVC")
