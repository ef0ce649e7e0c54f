from synthcheck.checks.quality.pairs.correlation import correlation_similarity
from synthcheck.column_pairs.base import ColumnPairsMetric


class CorrelationSimilarity(ColumnPairsMetric):
    """One minus half the difference between two columns' real and synthetic correlation.

    The best score is 1. `coefficient` is `Pearson` or `Spearman`. Rows with a missing value are
    left out. With a `real_correlation_threshold`, a real correlation no stronger gives NaN.

    >>> import polars as pl
    >>> real = pl.DataFrame({"x": [1, 2, 3], "y": [1, 2, 3]})
    >>> round(CorrelationSimilarity.compute(real, real.with_columns(y=-pl.col("y"))), 9)
    0.0
    """

    continuous = True
    measure = staticmethod(correlation_similarity)
