from synthcheck.checks.validity.categories import category_adherence
from synthcheck.single_column.base import SingleColumnMetric


class CategoryAdherence(SingleColumnMetric):
    """The share of synthetic values that occur in the real column. The best score is 1.

    All missing values are one category. `range_values` lists the valid values outright.
    `range_is_nullable` says whether a missing value is valid; by default it is if the real
    column has one.

    >>> CategoryAdherence.compute(["free", "pro"], ["free", "free", "pro", "Pro", None])
    0.6
    """

    area = "validity"
    measure = staticmethod(category_adherence)
