from synthcheck.checks.score import Score, require_values
from synthcheck.columns.table import Field
from synthcheck.errors import IncomputableMetricError
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.counts.aligned import aligned_counts


class CategoryCoverage(SingleColumnMetric):
    """The share of the real categories that the synthetic column has. The best score is 1.

    Missing values are left out.

    >>> CategoryCoverage.compute_breakdown(["a", "b"], ["a", "a"])
    {'score': 0.5, 'real': 2, 'synthetic': 1}
    """

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        counts = (await aligned_counts(real, synthetic)).present()
        require_values(counts.real_rows, 1, IncomputableMetricError)
        categories = int(counts.weight @ (counts.real > 0))
        covered = int(counts.weight @ ((counts.real > 0) & (counts.synthetic > 0)))
        return Score(covered / categories, {"real": categories, "synthetic": covered})
