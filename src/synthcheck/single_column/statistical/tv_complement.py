from synthcheck.checks.quality.shares import tv_complement
from synthcheck.single_column.base import SingleColumnMetric


class TVComplement(SingleColumnMetric):
    """One minus the total variation distance between the shares of the categories.

    The best score is 1. Missing values are left out.

    >>> TVComplement.compute(["a", "b"], ["a", "c"])
    0.5
    """

    measure = staticmethod(tv_complement)
