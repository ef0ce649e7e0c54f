"""The Diagnostic Report under its older single-table name."""

from synthcheck.reports import diagnostic_report
from synthcheck.reports.properties.validity import VALIDITY


class DiagnosticReport(diagnostic_report.DiagnosticReport):
    """The Diagnostic Report for one table, whose details do not name it."""

    _properties = VALIDITY[:2]
    _one_table = True
