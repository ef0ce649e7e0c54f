from typing import Any

from synthcheck.checks.score import Score
from synthcheck.checks.validity.key_uniqueness import key_uniqueness
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.sources.opening import open_columns


class KeyUniqueness(SingleColumnMetric):
    """The share of synthetic rows whose key is present and new. The best score is 1.

    It takes a column, or a table of the columns of a composite key.

    >>> KeyUniqueness.compute([1, 2, 3], [1, 1, 2, 3])
    0.75
    """

    area = "validity"

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        real = open_columns(real_data, "the real data")
        return await cls.measure(
            real, open_columns(synthetic_data, "the synthetic data"), *args, **options
        )

    measure = staticmethod(key_uniqueness)
