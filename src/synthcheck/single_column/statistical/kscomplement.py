"""KSComplement."""

from functools import partial

from synthcheck.columns.table import Field
from synthcheck.findings.diagnosis import Score, require_values
from synthcheck.findings.shapes import explain_distribution
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.order import ks_statistic


class KSComplement(SingleColumnMetric):
    """One minus the widest gap between the cumulative distributions. The best score is 1.

    It takes numbers or dates. Missing values are left out.

    >>> KSComplement.compute([1, 2, 3, 4], [2, 3, 4, 5])
    0.75
    """

    name = "Inverted Kolmogorov-Smirnov D statistic"
    continuous = True

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        n, m = (cells.values for cells in await gather(map(CountNulls, (real, synthetic))))
        require_values(n, m)
        gap = await ks_statistic(real, synthetic)
        return Score(1 - gap.size, explain=partial(explain_distribution, real, synthetic, n, m))
