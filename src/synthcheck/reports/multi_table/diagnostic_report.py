"""The Diagnostic Report under its older multi-table name."""

from synthcheck.reports import diagnostic_report
from synthcheck.reports.properties.validity import VALIDITY


class DiagnosticReport(diagnostic_report.DiagnosticReport):
    """The Diagnostic Report that lists the properties of relationships even for one table."""

    _properties = VALIDITY[:3]
    _always_relational = True
