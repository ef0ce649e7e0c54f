"""MissingValueSimilarity."""

import math
from functools import partial

from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.resolve import as_discrete
from synthcheck.findings.diagnosis import Score, require_values
from synthcheck.findings.shapes import explain_missing
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls


class MissingValueSimilarity(SingleColumnMetric):
    """One minus the difference between the shares of missing values. The best score is 1.

    >>> MissingValueSimilarity.compute([1, None], [1, 2, 3, None])
    0.75
    """

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        before, after = await gather(map(CountNulls, (real, synthetic)))
        shares = {
            side: cells.missing / cells.rows if cells.rows else math.nan
            for side, cells in (("real", before), ("synthetic", after))
        }
        require_values(before.rows, after.rows, breakdown=shares)
        value = 1 - abs(shares["real"] - shares["synthetic"])
        return Score(value, shares, partial(explain_missing, before, after))

    @classmethod
    async def read(cls, stored: Fields) -> Fields:
        untyped = any(field.table.untyped for field in stored)
        return (await as_discrete(stored)).fields if untyped else stored
