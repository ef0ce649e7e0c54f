"""Guessing sensitive numbers from the synthetic rows whose keys are near."""

from typing import Any, ClassVar

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.single_table.privacy.base import Attacker, NumericalPrivacyMetric
from synthcheck.single_table.privacy.loss import InverseCDFCutoff as InverseCDFCutoff
from synthcheck.single_table.privacy.loss import fitted, measured

PAIRS_AT_ONCE = 1 << 21


class NumericalRadiusNearestNeighborAttacker(Attacker):
    """Guesses the mean weighted by `weight_func`, or the plain mean where all weights are 0."""

    def __init__(
        self, weight_func: Any = InverseCDFCutoff, weight_func_kwargs: dict[str, Any] | None = None
    ) -> None:
        self.weight = weight_func(**weight_func_kwargs or {})

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        fitted(self.weight, keys, range(keys.shape[1]))
        distinct, places = np.unique(keys, axis=0, return_inverse=True)
        # For each distinct key: its number of rows, then the sum of each sensitive column.
        sums = np.column_stack([np.bincount(places.ravel(), w) for w in (None, *secrets.T)])
        step = max(PAIRS_AT_ONCE // len(distinct), 1)
        blocks = (asked[start : start + step, None] for start in range(0, len(asked), step))
        near = np.vstack([measured(self.weight, block, distinct[None]) @ sums for block in blocks])
        near[near[:, 0] == 0] = sums.sum(axis=0)
        return near[:, 1:] / near[:, :1]


class NumericalRadiusNearestNeighbor(NumericalPrivacyMetric):
    """How far off the mean of the synthetic rows with near keys is. 0 means that it is exact.

    Keys are near if their percentiles are within 0.3, in root mean square.

    >>> import polars as pl
    >>> real = pl.DataFrame({"age": [20, 20, 60, 60], "pay": [2, 2, 5, 5]})
    >>> NumericalRadiusNearestNeighbor.compute(real, real, None, None, ["age"], ["pay"])
    0.0
    """

    name = "Numerical Radius Nearest Neighbor"
    MODEL = NumericalRadiusNearestNeighborAttacker
    MODEL_KWARGS: ClassVar = {"weight_func_kwargs": {"cutoff": 0.3}}
