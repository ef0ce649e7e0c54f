import numpy as np
import polars as pl

from synthcheck.checks.privacy.base import read_sides
from synthcheck.checks.score import Context, Score, Undefined, judged, require_values
from synthcheck.columns.column import Column
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.database import MatchedTable
from synthcheck.results import Check
from synthcheck.single_table.base import SingleTableMetric, check_subsampling, distance_columns
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import Counts
from synthcheck.summaries.neighbours.distances import Scale
from synthcheck.summaries.neighbours.nearest import Nearest, scales_of
from synthcheck.summaries.rows.distinct import Rows, all_rows, distinct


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

    @staticmethod
    async def measure(
        table: MatchedTable, num_rows_subsample: int | None = None, num_iterations: int = 1
    ) -> Score:
        check_subsampling(num_rows_subsample, num_iterations)
        columns = distance_columns(table)
        require_values(table.real_rows, table.synthetic_rows)
        real, synthetic = await read_sides(columns)
        continuous = [column.spec.continuous for column in columns]
        held, scales = await both(all_rows(synthetic), scales_of(continuous, real))
        tables = held, await _random_rows(real, scales, table.synthetic_rows)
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

        async def explain(context: Context) -> Check:
            return judged(
                "not_applicable",
                f"The median distance to the closest real row is {ours:.3g} for synthetic rows and "
                f"{baseline:.3g} for random ones. Fresh real data is close too, so this is not "
                "judged. `evaluate` with a holdout tells copying from likeness.",
                details=medians,
            )

        return Score(min(1.0, ours / baseline), breakdown, explain)


async def _random_rows(real: Fields, scales: tuple[Scale, ...], rows: int) -> Rows:
    """Draw each column uniformly and on its own, missing as often as the real one. It is seeded."""
    columns = zip(real, scales, np.random.default_rng(0).spawn(len(real)), strict=True)
    return distinct(await gather(_draw(*column, rows) for column in columns))


async def _draw(real: Field, scale: Scale, random: np.random.Generator, rows: int) -> Column:
    cells, storage = await both(CountNulls(real), Dtype(real))
    dtype = storage.values.dtype
    if not cells.values or (scale is not None and scale.empty):
        return Column(storage.values.clear(rows))
    if scale is None:
        levels = (await Counts(real)).present().values.sort()
        values = levels.gather(random.integers(len(levels), size=rows))
    elif isinstance(scale.low, int) and isinstance(scale.high, int):
        values = pl.Series(random.integers(scale.low, scale.high, rows, endpoint=True))
    else:
        share = random.random(rows)
        values = pl.Series(
            (scale.low * (1 - share) + scale.high * share).clip(scale.low, scale.high)
        )
    missing = random.random(rows) >= cells.values / cells.rows
    return Column(values.cast(dtype).scatter(np.flatnonzero(missing), None))
