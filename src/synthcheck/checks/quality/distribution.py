"""Numbers and dates whose distribution has changed, by the Kolmogorov-Smirnov statistic."""

from functools import partial

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import FEWEST_ROWS_FOR_POSITIONS, may_show, position
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.checks.significance import MATERIAL_GAP, no_difference
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.metadata.model import CONTINUOUS
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.aligned import side_by_side
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.numeric.extent import Extent, Range
from synthcheck.summaries.numeric.order import (
    KSStatistic,
    Ranks,
    ks_from_ranks,
    ks_statistic,
    spaced_values,
)
from synthcheck.wording import percent

TRIMMED_SHARES = (0.05, 0.95)
SHAPE = Cause(
    "Numbers or dates with another distribution",
    "Model the column by its observed quantiles instead of a standard curve, or train longer.",
)


class KSComplement(ColumnCheck):
    group = Group.COLUMN_SHAPES
    cause = SHAPE
    sdtypes = CONTINUOUS

    async def measure(self) -> Score:
        return await ks_complement(*await self.column.read())


async def ks_complement(real: Field, synthetic: Field) -> Score:
    """Score one minus the two-sample Kolmogorov-Smirnov statistic."""
    n, m = (cells.values for cells in await gather(map(CountNulls, (real, synthetic))))
    require_values(n, m)
    gap = await ks_statistic(real, synthetic)
    return Score(1 - gap.size, explain=partial(_explain, real, synthetic, n, m))


async def _explain(real: Field, synthetic: Field, n: int, m: int, context: Context) -> Check:
    """Say which way, and where, a column of numbers or dates is shifted."""
    points = await spaced_values(real)
    gap, ranks = await both(ks_statistic(real, synthetic), Ranks(real, points, points))
    extent, shape = await both(Extent(real, finite=True), Dtype(real))
    shares = ranks[1] / n
    extent = _without_outliers(extent, np.sort(points), np.sort(shares), gap.at)
    return _judge(gap, shares, (n, m), shape.values.dtype, extent, "values", context)


def _without_outliers(extent: Range, points: Array, shares: Array, at: float) -> Range:
    """Narrow the range that a position is rounded against to a few times that of most rows."""
    middle = points[shares.searchsorted(TRIMMED_SHARES).clip(max=len(points) - 1)].tolist()
    low, high = min(middle[0], at), max(middle[1], at)
    reach = 2 * (high - low)
    return Range(max(extent.low, low - reach), min(extent.high, high + reach)) if reach else extent


def _judge(
    gap: KSStatistic,
    shares: Array,
    sizes: tuple[int, int],
    dtype: pl.DataType,
    extent: Range,
    noun: str,
    context: Context,
) -> Check:
    """Judge the KS statistic, given the shares through which the real distribution passes."""
    n, m = sizes
    usual = significance.expected_ks(shares, n, m)
    beyond_chance = gap.size > significance.dkw_margin(n, m, context.alpha / 2)
    if not beyond_chance or gap.size - usual < MATERIAL_GAP:
        return no_difference(1 - usual, beyond_chance)
    higher, dates = gap.real > gap.synthetic, dtype == pl.Datetime
    way = ("later" if higher else "earlier") if dates else ("higher" if higher else "lower")
    real_rows_below = round(gap.real * n)
    inside = may_show(min(real_rows_below, n - real_rows_below)) and n >= FEWEST_ROWS_FOR_POSITIONS
    if context.reveal or inside:
        place = (
            position(gap.at, dtype)
            if context.reveal
            else f"about {position(gap.at, dtype, extent)}"
        )
        detail = (
            f"{percent(1 - gap.synthetic)} are {'after' if dates else 'above'} {place}, "
            f"against {percent(1 - gap.real)} of the real ones"
        )
    else:
        share, real_share = (
            (1 - gap.synthetic, gap.real) if higher else (gap.synthetic, 1 - gap.real)
        )
        detail = f"{percent(share)} are {way} than {percent(real_share)} of the real ones"
    return judged("warn", f"The {noun} are shifted {way}: {detail}.", gap.size - usual, 1 - usual)


def compare_sizes(real: ValueCounts, synthetic: ValueCounts, noun: str) -> Score:
    """Give the KSComplement of two counted sets of group sizes."""
    require_values(real.rows, synthetic.rows)
    counts = side_by_side(real, synthetic)
    sizes = counts.values.to_numpy()
    through = np.array([counts.real, counts.synthetic]).cumsum(axis=1)
    gap, rows = ks_from_ranks(sizes, through), (real.rows, synthetic.rows)

    async def explain(context: Context) -> Check:
        shares = through[0] / real.rows
        extent = _without_outliers(Range(int(sizes[0]), int(sizes[-1])), sizes, shares, gap.at)
        return _judge(gap, shares, rows, pl.Int64(), extent, noun, context)

    return Score(1 - gap.size, explain=explain)
