from synthcheck.checks.base import Group
from synthcheck.reports import diagnostic_report


class DiagnosticReport(diagnostic_report.DiagnosticReport):
    """The Diagnostic Report that lists the properties of relationships even for one table."""

    _properties = Group.DATA_VALIDITY, Group.DATA_STRUCTURE, Group.RELATIONSHIP_VALIDITY
    _always_relational = True
