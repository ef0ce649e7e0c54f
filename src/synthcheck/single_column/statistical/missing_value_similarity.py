"""MissingValueSimilarity."""

import math
from functools import partial

from synthcheck.dataset.settle import as_discrete
from synthcheck.findings.diagnosis import Score, require_values
from synthcheck.findings.shapes import explain_missing
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.sources.table import Field, Key
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import Census


class MissingValueSimilarity(SingleColumnMetric):
    """One minus the difference between the shares of missing values. The best score is 1.

    >>> MissingValueSimilarity.compute([1, None], [1, 2, 3, None])
    0.75
    """

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        before, after = await gather(map(Census, (real, synthetic)))
        shares = {
            side: cells.missing / cells.rows if cells.rows else math.nan
            for side, cells in (("real", before), ("synthetic", after))
        }
        require_values(before.rows, after.rows, breakdown=shares)
        value = 1 - abs(shares["real"] - shares["synthetic"])
        return Score(value, shares, partial(explain_missing, before, after))

    @classmethod
    async def read(cls, stored: Key) -> Key:
        untyped = any(field.table.untyped for field in stored)
        return (await as_discrete(stored)).fields if untyped else stored
