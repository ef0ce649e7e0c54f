from synthcheck.checks.validity.references import referential_integrity
from synthcheck.column_pairs.base import LinkMetric


class ReferentialIntegrity(LinkMetric):
    """The share of synthetic foreign keys that name a synthetic parent. The best score is 1.

    Missing foreign keys are left out if the real data has any, and are orphans otherwise.

    >>> ReferentialIntegrity.compute(([1, 2], [1, None]), ([1, 2], [1, 9, None, None]))
    0.5
    """

    area = "validity"
    measure = staticmethod(referential_integrity)
