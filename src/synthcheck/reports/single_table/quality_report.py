"""The Quality Report under its older single-table name."""

from synthcheck.reports import quality_report
from synthcheck.reports.properties.quality import QUALITY


class QualityReport(quality_report.QualityReport):
    """The Quality Report for one table, whose details do not name it."""

    _properties = QUALITY[:2]
    _one_table = True
