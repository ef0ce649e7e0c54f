"""BoundaryAdherence."""

from functools import partial
from typing import Any

from synthcheck.columns.table import Field
from synthcheck.dataset.bounds import declared_bound
from synthcheck.findings.bounds import explain_bounds
from synthcheck.findings.diagnosis import Score, Undefined, require_rows
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.extent import Extent, Outside, Range
from synthcheck.summaries.rows.predicates import IsOutside


class BoundaryAdherence(SingleColumnMetric):
    """The share of synthetic numbers or dates within the real range. The best score is 1.

    `range_min` and `range_max` replace the real ends. Missing values are left out if the real
    column has any, or `range_is_nullable` is true, and are invalid otherwise. So is a cell that is
    not a number or date.

    >>> BoundaryAdherence.compute([18, 40, 90], [17, 18, 55, 90])
    0.75
    """

    area = "validity"
    continuous = True

    @staticmethod
    async def measure(
        real: Field,
        synthetic: Field,
        range_min: Any = None,
        range_max: Any = None,
        range_is_nullable: bool | None = None,
        datetime_format: str | None = None,
    ) -> Score:
        sides = real, synthetic
        (real_cells, cells), (seen, extent) = await both(
            gather(map(CountNulls, sides)), gather(map(Extent, sides))
        )
        require_rows(cells.rows)
        low = (
            seen.low
            if range_min is None
            else await declared_bound(range_min, real, datetime_format)
        )
        high = (
            seen.high
            if range_max is None
            else await declared_bound(range_max, real, datetime_format)
        )
        if not real_cells.rows and Range(low, high).empty:
            raise Undefined("real", "The real data has no values to take bounds from.")
        if seen.empty and (range_min is None) != (range_max is None):
            low, high = (-low, high) if range_min is None else (low, -high)
        bounds = Range(low, high).widened()
        nullable = bool(real_cells.missing) if range_is_nullable is None else range_is_nullable
        inside = bounds.low <= extent.low and extent.high <= bounds.high
        outside = 0 if inside else int((await Outside(synthetic, bounds)).sum())
        judged = cells.rows - cells.missing if nullable else cells.rows
        declared = range_min is not None, range_max is not None
        explain = partial(explain_bounds, IsOutside(synthetic, bounds, nullable), real, declared)
        return Score(
            (cells.values - min(outside, cells.values)) / judged if judged else 1.0, explain=explain
        )
