"""The Diagnostic Report."""

from synthcheck.reports.base_report import BaseReport
from synthcheck.reports.properties.validity import VALIDITY


class DiagnosticReport(BaseReport):
    """Is the synthetic data valid? Anything below 1 is a fault.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> report = DiagnosticReport()
    >>> report.generate(real, real, metadata, verbose=False)
    >>> report.get_score()
    1.0
    """

    _properties = VALIDITY
