"""Correct attribution probability: guessing from the synthetic rows that have the same keys."""

import math
from typing import Any, ClassVar

import numpy as np

from synthcheck.checks.score import Undefined
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.single_table.privacy.attribution import discrete_rows, hit_rate
from synthcheck.single_table.privacy.base import NO_GUESS, Attacker, CategoricalPrivacyMetric


class CAPAttacker(Attacker):
    """In an ensemble, guesses the commonest sensitive values among the rows with equal keys."""

    most_differences = 0.0

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        rows, counts = np.unique(np.hstack([keys, secrets]), axis=0, return_counts=True)
        known = keys.shape[1]
        answers, answer = np.unique(rows[:, known:], axis=0, return_inverse=True)
        guesses = np.full((len(asked), secrets.shape[1]), NO_GUESS)
        for place, row in enumerate(asked):
            differences = (rows[:, :known] != row).sum(axis=1)
            if (fewest := differences.min()) <= self.most_differences:
                votes = np.bincount(answer.ravel(), counts * (differences == fewest))
                guesses[place] = answers[votes.argmax()]
        return guesses


class ZeroCAPAttacker(CAPAttacker):
    """In an ensemble, the same as `CAPAttacker`."""


class GeneralizedCAPAttacker(CAPAttacker):
    """In an ensemble, guesses from the rows that differ in the fewest keys."""

    most_differences = math.inf


class _AttributionMetric(CategoricalPrivacyMetric):
    method: ClassVar[str]

    @classmethod
    async def hits(cls, columns: list[MatchedColumn], known: int, settings: Any) -> float:
        real, synthetic = await discrete_rows(columns, [], 1)
        hits = hit_rate(real, synthetic, known, cls.method)
        if math.isnan(hits):
            raise Undefined("neither", "No synthetic row has the keys of a real row.")
        return hits


class CategoricalCAP(_AttributionMetric):
    """The chance that a synthetic row with a real row's keys has other sensitive values.

    The best score is 1. A real row whose keys no synthetic row has is left out.

    >>> import polars as pl
    >>> real = pl.DataFrame({"town": ["a", "b"], "ill": [True, False]})
    >>> CategoricalCAP.compute(real, real[:1], key_fields=["town"], sensitive_fields=["ill"])
    0.0
    """

    method = "cap"


class CategoricalZeroCAP(_AttributionMetric):
    """CategoricalCAP, where a real row whose keys no synthetic row has counts as a wrong guess."""

    name = "0CAP"
    method = "zero_cap"


class CategoricalGeneralizedCAP(_AttributionMetric):
    """CategoricalCAP, with the synthetic rows that differ in the fewest keys if none is equal."""

    name = "Categorical GeneralizedCAP"
    method = "generalized_cap"
