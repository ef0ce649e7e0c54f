from synthcheck.checks.base import Group
from synthcheck.reports import quality_report


class QualityReport(quality_report.QualityReport):
    """The Quality Report for one table, whose details do not name it."""

    _properties = Group.COLUMN_SHAPES, Group.COLUMN_PAIR_TRENDS
    _one_table = True
