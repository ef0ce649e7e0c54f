from synthcheck.checks.validity.child_counts import cardinality_boundary_adherence
from synthcheck.column_pairs.base import LinkMetric


class CardinalityBoundaryAdherence(LinkMetric):
    """The share of synthetic parents whose number of children is within the real range.

    The best score is 1. A parent may have none; orphans are left out.

    >>> CardinalityBoundaryAdherence.compute(([1, 2], [1, 2, 2]), ([1, 2], [1, 2, 2, 2]))
    0.5
    """

    area = "validity"
    measure = staticmethod(cardinality_boundary_adherence)
