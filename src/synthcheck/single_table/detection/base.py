"""The kind of metric that trains a classifier to tell the two sides apart."""

from statistics import fmean
from typing import Any

import numpy as np

from synthcheck.checks.score import Score, Side, Undefined
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedTable
from synthcheck.errors import IncomputableMetricError
from synthcheck.single_table.base import SingleTableMetric, require_same_columns, unjudged
from synthcheck.single_table.learning.matrices import Scaled
from synthcheck.single_table.learning.rows import Columns, features, rows_of, stack

FOLDS = 3


class DetectionMetric(SingleTableMetric):
    """Twice the amount by which a classifier's AUC falls short of 1, over three folds; at most 1.

    The best score is 1: the classifier does no better than guessing. Keys and PII are left out.
    """

    name = "SingleTable Detection"
    area = "utility"

    @classmethod
    def _fit_predict(cls, known: Array, is_real: Array, asked: Array, /) -> Any:
        """Learn from some rows, and rate others: the higher, the likelier to be real."""
        raise NotImplementedError

    @classmethod
    async def measure(cls, table: MatchedTable) -> Score:
        require_same_columns(table)
        return cls.tell_apart(*await rows_of(features(table)))

    @classmethod
    def tell_apart(cls, real: Columns, synthetic: Columns) -> Score:
        """Score two sides whose rows are in random order."""
        from sklearn.metrics import roc_auc_score

        sizes: dict[Side, int] = {"real": len(real[0]), "synthetic": len(synthetic[0])}
        for side, size in sizes.items():
            if size < FOLDS:
                reason = f"Detection needs at least {FOLDS} {side} rows."
                raise Undefined(side, reason, IncomputableMetricError)
        rows = Scaled(stack(real, synthetic), mark_gaps=True).fitted
        is_real = np.repeat([1, 0], list(sizes.values()))
        folds = np.concatenate([np.arange(size) * FOLDS // size for size in sizes.values()])
        areas = []
        for held in (folds == fold for fold in range(FOLDS)):
            ratings = cls._fit_predict(rows[~held], is_real[~held], rows[held])
            areas.append(max(roc_auc_score(is_real[held], ratings), 0.5))
        sentence = f"The classifier's AUC is {fmean(areas):.3f}, where guessing gives 0.5."
        return unjudged(2 * (1 - fmean(areas)), sentence)
