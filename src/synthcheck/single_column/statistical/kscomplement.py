from synthcheck.checks.quality.distribution import ks_complement
from synthcheck.single_column.base import SingleColumnMetric


class KSComplement(SingleColumnMetric):
    """One minus the widest gap between the cumulative distributions. The best score is 1.

    It takes numbers or dates. Missing values are left out.

    >>> KSComplement.compute([1, 2, 3, 4], [2, 3, 4, 5])
    0.75
    """

    name = "Inverted Kolmogorov-Smirnov D statistic"
    continuous = True
    measure = staticmethod(ks_complement)
