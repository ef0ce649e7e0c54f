import math
import warnings

from synthcheck.checks.score import Score, Side, Undefined, require_values
from synthcheck.columns.table import Field
from synthcheck.errors import InputError
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.moments import Moments
from synthcheck.summaries.numeric.order import median
from synthcheck.warnings import ConstantInputWarning

STATISTICS = ("mean", "median", "std")


class StatisticSimilarity(SingleColumnMetric):
    """One minus the difference in a `statistic`, as a share of the real range.

    The best score is 1. The statistic is `mean` (the default), `median` or `std`, of numbers or
    of dates in nanoseconds. Missing values are left out.

    >>> StatisticSimilarity.compute([0, 10], [5, 10], statistic="mean")
    0.75
    """

    continuous = True

    @staticmethod
    async def measure(real: Field, synthetic: Field, statistic: str = "mean") -> Score:
        check_statistic(statistic)
        extent, cells = await both(Extent(real, finite=True), CountNulls(synthetic))
        check_varies(extent.width)
        filled = {real: not extent.empty, synthetic: bool(cells.values)}

        async def of(field: Field) -> float:
            if not filled[field]:
                return math.nan
            if statistic == "median":
                return await median(field)
            spread = await Moments(field)
            return spread.mean if statistic == "mean" else spread.deviation

        unit = 1000 if getattr((await Dtype(real)).values.dtype, "time_unit", "") == "us" else 1
        before, after = await gather(map(of, (real, synthetic)))
        breakdown = {"real": before * unit, "synthetic": after * unit}
        require_values(filled[real], filled[synthetic], breakdown=breakdown)
        return similarity(before * unit, after * unit, extent.width * unit)


def check_statistic(statistic: str) -> None:
    """Refuse a statistic that we do not have."""
    if statistic not in STATISTICS:
        raise InputError(f"statistic must be one of {', '.join(STATISTICS)}.")


def check_varies(width: float) -> None:
    """Stop, with SDMetrics' warning, if the real range is a single point."""
    if not width:
        reason = "The real values are all equal, so there is no range to measure against."
        warnings.warn(reason, ConstantInputWarning, stacklevel=2)
        raise Undefined("real", reason)


def similarity(real: float, synthetic: float, width: float) -> Score:
    """Score the difference between two statistics against the real range."""
    breakdown = {"real": real, "synthetic": synthetic}
    if not math.isfinite(real) or math.isnan(synthetic):
        side: Side = "synthetic" if math.isfinite(real) else "real"
        raise Undefined(side, f"The {side} values do not have that statistic.", None, breakdown)
    return Score(max(1 - abs(real - synthetic) / width, 0.0), breakdown)
