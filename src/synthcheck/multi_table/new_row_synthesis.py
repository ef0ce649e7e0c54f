"""NewRowSynthesis, over a database."""

from typing import Any

from synthcheck import single_table
from synthcheck.checks.score import Score
from synthcheck.errors import InputError
from synthcheck.multi_table.base import MultiTableMetric, open_matching
from synthcheck.single_table.averages import Part, breakdown_of, mean_of
from synthcheck.summaries.base import gather
from synthcheck.wording import quote


class NewRowSynthesis(MultiTableMetric):
    """The mean of the single-table NewRowSynthesis, whose options it takes. The best score is 1.

    A table that has only keys, free text and PII is left out.

    >>> import polars as pl
    >>> old, new = pl.DataFrame({"n": [1, 2]}), pl.DataFrame({"n": [3, 4]})
    >>> NewRowSynthesis.compute({"a": old, "b": old}, {"a": old, "b": new})
    0.5
    """

    area = "privacy"
    by_parts = True

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, **options: Any
    ) -> Score:
        database = await open_matching(real_data, synthetic_data, metadata)
        tables = {name: table for name, table in database.tables.items() if table.modelled()}
        if not tables:
            raise InputError("No table has numbers, dates or categories besides its keys and PII.")
        measure = single_table.NewRowSynthesis.measure
        scores = await gather(measure(table, **options) for table in tables.values())
        parts = [Part(n, quote(n), s) for n, s in zip(tables, scores, strict=True)]
        return mean_of(parts, breakdown_of(parts), cls.area, database.private)
