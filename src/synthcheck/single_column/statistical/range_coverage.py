from synthcheck.checks.score import Score, Undefined, require_values
from synthcheck.columns.table import Field
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.base import gather
from synthcheck.summaries.numeric.extent import Extent


class RangeCoverage(SingleColumnMetric):
    """The share of the real range that the synthetic range spans. The best score is 1.

    It takes numbers or dates. Missing and infinite values are left out.

    >>> RangeCoverage.compute([0, 10], [5, 20])
    0.5
    """

    continuous = True

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        wanted, spanned = await gather(Extent(field, finite=True) for field in (real, synthetic))
        if not wanted.width:
            raise Undefined("real", "The real values are all equal, so they have no range.")
        require_values(not wanted.empty, not spanned.empty)
        missed = max(spanned.low - wanted.low, 0) + max(wanted.high - spanned.high, 0)
        return Score(max(1 - missed / wanted.width, 0.0))
