from synthcheck.checks.validity.boundaries import boundary_adherence
from synthcheck.single_column.base import SingleColumnMetric


class BoundaryAdherence(SingleColumnMetric):
    """The share of synthetic numbers or dates within the real range. The best score is 1.

    `range_min` and `range_max` replace the real ends. Missing values are left out if the real
    column has any, or `range_is_nullable` is true, and are invalid otherwise. So is a cell that is
    not a number or date.

    >>> BoundaryAdherence.compute([18, 40, 90], [17, 18, 55, 90])
    0.75
    """

    area = "validity"
    continuous = True
    measure = staticmethod(boundary_adherence)
