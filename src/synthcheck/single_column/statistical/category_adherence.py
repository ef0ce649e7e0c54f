"""CategoryAdherence."""

from functools import partial
from typing import Any

from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import as_discrete, comparable
from synthcheck.findings.categories import explain_invented
from synthcheck.findings.diagnosis import Score, require_rows
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.sources.opening import open_column
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.unseen import unseen


class CategoryAdherence(SingleColumnMetric):
    """The share of synthetic values that occur in the real column. The best score is 1.

    All missing values are one category. `range_values` lists the valid values outright, and
    `range_is_nullable` says whether a missing value is valid.

    >>> CategoryAdherence.compute(["free", "pro"], ["free", "free", "pro", "Pro", None])
    0.6
    """

    area = "validity"

    @staticmethod
    async def measure(
        real: Field,
        synthetic: Field,
        range_values: Any = None,
        range_is_nullable: bool | None = None,
    ) -> Score:
        allowed, nullable = real, range_is_nullable
        if range_values is not None:
            declared = open_column(range_values, "range_values")
            (allowed,) = (await as_discrete((declared,))).fields
            allowed = allowed.read(tidy=True) if real.parse_options.tidy else allowed
            real, synthetic, allowed = await comparable((real, synthetic, allowed))
            if nullable is None and (await CountNulls(real)).missing:
                nullable = True
        found = await unseen(synthetic, allowed, nullable)
        require_rows(found.rows)
        explain = partial(explain_invented, found, real, allowed, nullable)
        return Score((found.rows - found.count) / found.rows, explain=explain)
