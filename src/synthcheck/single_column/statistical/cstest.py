from synthcheck.checks.score import Score, require_values
from synthcheck.columns.table import Field
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.summaries.counts.aligned import aligned_counts


class CSTest(SingleColumnMetric):
    """The chi-squared tail probability of the shares of the categories. The best score is 1.

    Missing is one category. Shares stand in for counts, as in SDMetrics, so this is no p-value.

    >>> CSTest.compute(["a", "b"], ["b", "a"])
    1.0
    """

    name = "Chi-Squared"

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        from scipy.special import chdtrc

        counts = await aligned_counts(real, synthetic)
        require_values(counts.real_rows, counts.synthetic_rows)
        expected, observed = counts.smoothed_shares()
        freedom = counts.weight.sum() - 1
        statistic = ((observed - expected) ** 2 / expected) @ counts.weight
        return Score(float(chdtrc(freedom, statistic)) if freedom else 1.0)
