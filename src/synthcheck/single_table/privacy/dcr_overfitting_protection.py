import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from synthcheck.checks.privacy.base import read_sides
from synthcheck.checks.privacy.holdout_votes import measure_near_copies
from synthcheck.checks.score import Context, Score, require_values
from synthcheck.errors import InputError
from synthcheck.results import Check
from synthcheck.single_table.base import (
    SingleTableMetric,
    check_subsampling,
    distance_columns,
    open_one_table,
    with_validation,
)
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.neighbours.nearest import Nearest, scales_of
from synthcheck.summaries.rows.distinct import all_rows


class DCROverfittingProtection(SingleTableMetric):
    """Twice the share of synthetic rows nearer to validation than to training rows; at most 1.

    The best score is 1. A tie counts half for each. All rows are used, whatever
    `num_rows_subsample` and `num_iterations` say.

    >>> import polars as pl
    >>> training, validation = pl.DataFrame({"n": [0, 10]}), pl.DataFrame({"n": [4, 14]})
    >>> DCROverfittingProtection.compute(training, pl.DataFrame({"n": [0, 1, 5, 9]}), validation)
    0.5
    """

    area = "privacy"

    @classmethod
    async def score(  # type: ignore[override]
        cls,
        real_training_data: Any,
        synthetic_data: Any,
        real_validation_data: Any = None,
        metadata: Any = None,
        table_name: str | None = None,
        num_rows_subsample: int | None = None,
        num_iterations: int = 1,
    ) -> Score:
        check_subsampling(num_rows_subsample, num_iterations)
        if real_validation_data is None:
            raise InputError("Pass real_validation_data: real rows that the generator never saw.")
        table = await open_one_table(real_training_data, synthetic_data, metadata, table_name)
        table = await with_validation(table, real_validation_data)
        columns = distance_columns(table)
        held_out = await height(table.holdout) if table.holdout else 0
        require_values(min(table.real_rows, held_out), table.synthetic_rows)
        if held_out < table.real_rows / 2:
            warnings.warn(
                f"There are {held_out:,} validation rows to {table.real_rows:,} training rows, so "
                "even fresh real data would score low. `explain` allows for the sizes.",
                stacklevel=2,
            )
        training, synthetic, validation = await read_sides(columns)
        continuous = [column.spec.continuous for column in columns]
        rows, scales = await both(
            all_rows(synthetic), gather(scales_of(continuous, t) for t in (training, validation))
        )
        near, far = await both(
            Nearest(training, rows, scales[0]), Nearest(validation, rows, scales[1])
        )
        closer = (1 + np.sign(far.distance - near.distance)) / 2
        share = float(np.average(closer, weights=rows.counts))

        async def explain(context: Context) -> Check:
            tested = await measure_near_copies(columns)
            assert tested.explain is not None
            expected = min(1.0, 2 * held_out / (held_out + table.real_rows))
            return replace(await tested.explain(context), expected=expected)

        shares = {"closer_to_training": share, "closer_to_holdout": 1 - share}
        return Score(min(1.0, 2 * (1 - share)), {"synthetic_data_percentages": shares}, explain)

    @classmethod
    def explain(cls, *args: Any, reveal: bool = False, **options: Any) -> Check:
        """Give the check for near copies of `evaluate`, with this metric's score."""
        args = args or (options.pop("real_training_data", None),)
        return super().explain(*args, reveal=reveal, **options)
