"""DCRBaselineProtection."""

from typing import Any

import numpy as np

from synthcheck.findings.diagnosis import Context, Diagnosis, Score, Undefined, require_values
from synthcheck.findings.sides import read_sides
from synthcheck.single_table.base import SingleTableMetric, open_one_table
from synthcheck.single_table.privacy.arguments import check_subsampling, distance_columns
from synthcheck.single_table.privacy.random_rows import random_rows
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.neighbours.nearest import Nearest, scales_of
from synthcheck.summaries.rows.distinct import all_rows


class DCRBaselineProtection(SingleTableMetric):
    """The median distance to the closest real row, as a share of that of random rows; at most 1.

    The best score is 1, which random rows get. All rows are used, whatever `num_rows_subsample`
    and `num_iterations` say.

    >>> import polars as pl
    >>> real = pl.DataFrame({"spend": [0.0, 35.5, 100.0]})
    >>> DCRBaselineProtection.compute(real, real)
    0.0
    """

    area = "privacy"

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        metadata: Any = None,
        table_name: str | None = None,
        num_rows_subsample: int | None = None,
        num_iterations: int = 1,
    ) -> Score:
        check_subsampling(num_rows_subsample, num_iterations)
        table = await open_one_table(real_data, synthetic_data, metadata, table_name)
        columns = distance_columns(table)
        require_values(table.real_rows, table.synthetic_rows)
        real, synthetic = await read_sides(columns)
        continuous = [column.spec.continuous for column in columns]
        held, scales = await both(all_rows(synthetic), scales_of(continuous, real))
        tables = held, await random_rows(real, scales, table.synthetic_rows)
        found = await gather(Nearest(real, rows, scales) for rows in tables)
        ours, baseline = (
            float(np.median(neighbours.distance.repeat(rows.counts)))
            for neighbours, rows in zip(found, tables, strict=True)
        )
        medians = {"synthetic_data": ours, "random_data_baseline": baseline}
        breakdown = {"median_DCR_to_real_data": medians}
        if not baseline:
            reason = "Most random rows equal a real row, so there is no distance to compare with."
            raise Undefined("real", reason, breakdown=breakdown)

        async def explain(context: Context) -> Diagnosis:
            return Diagnosis(
                "pass",
                f"The median distance to the closest real row is {ours:.3g} for synthetic rows and "
                f"{baseline:.3g} for random ones. Fresh real data is close too, so this is not "
                "judged. DCROverfittingProtection tells copying from likeness.",
            )

        return Score(min(1.0, ours / baseline), breakdown, explain)
