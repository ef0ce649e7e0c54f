"""NewRowSynthesis, over a database."""

from dataclasses import replace
from statistics import fmean
from typing import Any

from synthcheck import single_table
from synthcheck.errors import InputError
from synthcheck.findings.diagnosis import Context, Diagnosis, Score
from synthcheck.multi_table.base import MultiTableMetric
from synthcheck.single_table.base import open_tables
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

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, **options: Any
    ) -> Score:
        database = await open_tables(real_data, synthetic_data, metadata)
        if mismatches := database.mismatches():
            raise InputError(" ".join(mismatches))
        tables = {name: table for name, table in database.tables.items() if table.modelled()}
        if not tables:
            raise InputError("No table has numbers, dates or categories besides its keys and PII.")
        measure = single_table.NewRowSynthesis.measure
        scores = await gather(measure(table, **options) for table in tables.values())

        async def explain(context: Context) -> Diagnosis:
            each = replace(context, checks=context.checks * len(scores))
            parts = await gather(score.explain(each) for score in scores if score.explain)
            worst = max(parts, key=lambda part: (part.status != "pass", part.severity))
            return Diagnosis(
                worst.status,
                " ".join(f"In {quote(n)}: {p.message}" for n, p in zip(tables, parts, strict=True)),
                worst.severity,
                fmean(part.expected or 0.0 for part in parts),
                sum(part.failed_rows or 0 for part in parts),
            )

        breakdown = {
            n: {"score": s.value} | s.breakdown for n, s in zip(tables, scores, strict=True)
        }
        return Score(fmean(score.value for score in scores), breakdown, explain)

    @classmethod
    def compute_breakdown(cls, *args: Any, **options: Any) -> dict[Any, Any]:
        """Give the breakdown of each table."""
        return cls._direct(*args, **options).breakdown
