from synthcheck.checks.quality.missing_values import missing_value_similarity
from synthcheck.columns.table import Fields
from synthcheck.dataset.resolve import as_discrete
from synthcheck.single_column.base import SingleColumnMetric


class MissingValueSimilarity(SingleColumnMetric):
    """One minus the difference between the shares of missing values. The best score is 1.

    >>> MissingValueSimilarity.compute([1, None], [1, 2, 3, None])
    0.75
    """

    measure = staticmethod(missing_value_similarity)

    @classmethod
    async def read(cls, stored: Fields) -> Fields:
        untyped = any(field.table.untyped for field in stored)
        return (await as_discrete(stored)).fields if untyped else stored
