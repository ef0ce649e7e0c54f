"""TVComplement."""

from functools import partial

from synthcheck.columns.table import Field
from synthcheck.errors import IncomputableMetricError
from synthcheck.findings.diagnosis import Score, require_values
from synthcheck.findings.shapes import explain_shares
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.counts.aligned import aligned_counts


class TVComplement(SingleColumnMetric):
    """One minus the total variation distance between the shares of the categories.

    The best score is 1. Missing values are left out.

    >>> TVComplement.compute(["a", "b"], ["a", "c"])
    0.5
    """

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        counts = (await aligned_counts(real, synthetic)).present()
        require_values(counts.real_rows, counts.synthetic_rows, IncomputableMetricError)
        return Score(counts.overlap(), explain=partial(explain_shares, counts))
