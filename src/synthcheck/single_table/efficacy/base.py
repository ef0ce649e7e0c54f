"""The kind of metric that trains a model on one table and tests it on another."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import polars as pl

from synthcheck.checks.score import Score, require_values
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.single_table.base import (
    SingleTableMetric,
    named_columns,
    open_one_table,
    require_same_columns,
    setting,
    unjudged,
)
from synthcheck.single_table.learning.estimators import estimator
from synthcheck.single_table.learning.matrices import Scaled
from synthcheck.single_table.learning.rows import Columns, features, keep, rows_of
from synthcheck.wording import quote

FOR_TREES, FOR_NETWORKS = (np.float32, "F"), (np.float32, "C")


class MLEfficacyMetric(SingleTableMetric):
    """How well a model that learns `target` from `train_data` predicts it in `test_data`.

    The test data is real, and the training data synthetic. `scorer` replaces the class's measure:
    it takes the true and the predicted values. A list of scorers gives a tuple of scores. Keys,
    PII and rows without a target are left out.
    """

    area = "utility"
    MODEL: ClassVar[Any] = None
    """A class with `fit` and `predict`, or its path in scikit-learn."""
    MODEL_KWARGS: ClassVar[dict[str, Any] | None] = None
    layout: ClassVar[tuple[Any, Any]] = (np.float64, "C")
    """The dtype and the order in memory with which the model learns fastest."""
    SCORER: ClassVar[Callable[..., float]]

    @classmethod
    def compute(cls, *args: Any, **options: Any) -> Any:
        """Give the score, or a tuple of scores for a list of scorers."""
        return cls.compute_breakdown(*args, **options)["score"]

    @classmethod
    async def score(
        cls,
        test_data: Any,
        train_data: Any,
        metadata: Any = None,
        table_name: str | None = None,
        target: Any = None,
        scorer: Any = None,
    ) -> Score:
        table = await open_one_table(test_data, train_data, metadata, table_name)
        require_same_columns(table)
        (column,) = named_columns(table, "target", [setting(metadata, "target", target)])
        test, train = await _labelled_rows(table, column)
        scores = cls.assess(column, test, train, scorer)
        sentence = f"A model of {quote(column.name)} scores {scores[0]:.3f} on the test data."
        several = isinstance(scorer, list | tuple) and scorer
        return unjudged(scores[0], sentence, {"score": tuple(scores)} if several else {})

    @classmethod
    def assess(
        cls, target: MatchedColumn, test: Columns, train: Columns, scorer: Any
    ) -> list[float]:
        """Fit the model and apply each scorer. The first column of each side is the target."""
        scaled = Scaled(train[1:])
        model = estimator(cls.MODEL, **cls.MODEL_KWARGS or {})
        known, asked = (np.asarray(m, *cls.layout) for m in (scaled.fitted, scaled(test[1:])))
        truth, predicted = cls.predict(model, known, train[0], asked, test[0])
        scorers = scorer if isinstance(scorer, list | tuple) and scorer else [scorer or cls.SCORER]
        return [float(each(truth, predicted)) for each in scorers]

    @classmethod
    def predict(
        cls, model: Any, known: Array, taught: pl.Series, asked: Array, truth: pl.Series
    ) -> tuple[Array, Array]:
        """Teach the model the targets of `known`. Give those of `asked`: true, then predicted."""
        raise NotImplementedError


async def _labelled_rows(table: MatchedTable, target: MatchedColumn) -> list[Columns]:
    def has_value(values: pl.Series) -> Array:
        present = values.is_finite() if values.dtype.is_float() else values.is_not_null()
        return present.fill_null(False).to_numpy()

    sides = [keep(s, has_value(s[0])) for s in await rows_of([target, *features(table, target)])]
    require_values(len(sides[0][0]), len(sides[1][0]))
    return sides
