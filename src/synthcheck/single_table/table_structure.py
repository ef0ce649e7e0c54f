from synthcheck.checks.validity.structure import table_structure
from synthcheck.single_table.base import SingleTableMetric


class TableStructure(SingleTableMetric):
    """The Jaccard index of the two tables' columns, each a name with a logical type.

    The best score is 1. The logical types are numbers (with booleans), dates and text.

    >>> import polars as pl
    >>> TableStructure.compute(pl.DataFrame({"a": [1], "b": ["x"]}), pl.DataFrame({"a": [1.0]}))
    0.5
    """

    area = "validity"
    measure = staticmethod(table_structure)
