from synthcheck.checks.base import Group
from synthcheck.reports import diagnostic_report


class DiagnosticReport(diagnostic_report.DiagnosticReport):
    """The Diagnostic Report for one table, whose details do not name it."""

    _properties = Group.DATA_VALIDITY, Group.DATA_STRUCTURE
    _one_table = True
