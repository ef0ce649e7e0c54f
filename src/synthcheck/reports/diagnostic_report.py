from typing import ClassVar

from synthcheck.checks.base import Group
from synthcheck.reports.base_report import BaseReport


class DiagnosticReport(BaseReport):
    """Is the synthetic data valid? Anything below 1 is a fault.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> report = DiagnosticReport()
    >>> report.generate(real, real, metadata, verbose=False)
    >>> report.get_score()
    1.0
    """

    _area = "validity"
    _properties: ClassVar[tuple[Group, ...]] = (
        Group.DATA_VALIDITY,
        Group.DATA_STRUCTURE,
        Group.RELATIONSHIP_VALIDITY,
        Group.CONSTRAINT_VALIDITY,
    )
