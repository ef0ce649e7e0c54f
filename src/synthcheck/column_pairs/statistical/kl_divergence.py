import numpy as np

from synthcheck.checks.score import Score, require_values
from synthcheck.column_pairs.base import ColumnPairsMetric
from synthcheck.columns.column import Array
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.axes import closed_axes
from synthcheck.summaries.pairs.pair import Variable, contingency_tables, pair_of

BINS = 10


class ContinuousKLDivergence(ColumnPairsMetric):
    """1 / (1 + KL divergence) between two columns' 10 by 10 histograms over the real ranges.

    The best score is 1. As in SDMetrics, a missing value counts as 0, and synthetic rows outside
    the real ranges are left out.

    >>> import polars as pl
    >>> real = pl.DataFrame({"x": [1, 2, 3], "y": [1, 2, 3]})
    >>> ContinuousKLDivergence.compute(real, real)
    1.0
    """

    name = "Continuous Kullback\N{EN DASH}Leibler Divergence"
    continuous = True

    @staticmethod
    async def measure(first: Variable, second: Variable) -> Score:
        rows, columns = await gather(
            closed_axes(v.real, v.synthetic, BINS) for v in (first, second)
        )
        tables = await contingency_tables(rows, columns)
        require_values(*(int(table.counts.sum()) for table in tables))  # type: ignore[arg-type]
        inner = (table.dense().reshape(table.shape)[1 : BINS + 1, 1 : BINS + 1] for table in tables)
        real, synthetic = (counts.ravel() + 1e-5 for counts in inner)
        return _score(real / real.sum(), synthetic / synthetic.sum(), np.ones(len(real)))


class DiscreteKLDivergence(ColumnPairsMetric):
    """1 / (1 + KL divergence) between the shares of two columns' combinations.

    The best score is 1. Missing is a category.

    >>> import polars as pl
    >>> real = pl.DataFrame({"a": ["x", None], "b": ["p", "q"]})
    >>> DiscreteKLDivergence.compute(real, real)
    1.0
    """

    name = "Discrete Kullback\N{EN DASH}Leibler Divergence"

    @staticmethod
    async def measure(first: Variable, second: Variable) -> Score:
        counts = await (await pair_of(first, second)).aligned_counts()
        require_values(counts.real_rows, counts.synthetic_rows)
        return _score(*counts.smoothed_shares(), counts.weight)


def _score(real: Array, synthetic: Array, weight: Array) -> Score:
    seen = synthetic > 0
    divergence = (synthetic[seen] * np.log(synthetic[seen] / real[seen])) @ weight[seen]
    return Score(1 / (1 + max(float(divergence), 0.0)))
