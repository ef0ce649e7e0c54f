"""TableStructure."""

from typing import Any

from synthcheck.checks.score import Score
from synthcheck.checks.validity.structure import table_structure
from synthcheck.single_table.base import SingleTableMetric, open_one_table


class TableStructure(SingleTableMetric):
    """The Jaccard index of the two tables' columns, each a name with a logical type.

    The best score is 1. The logical types are numbers (with booleans), dates and text.

    >>> import polars as pl
    >>> TableStructure.compute(pl.DataFrame({"a": [1], "b": ["x"]}), pl.DataFrame({"a": [1.0]}))
    0.5
    """

    area = "validity"

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        return await table_structure(
            await open_one_table(real_data, synthetic_data, *args, **options)
        )
