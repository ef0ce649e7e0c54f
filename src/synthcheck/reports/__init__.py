"""The Diagnostic Report and the Quality Report."""

from synthcheck.reports.diagnostic_report import DiagnosticReport
from synthcheck.reports.multi_table import DiagnosticReport as MultiTableDiagnosticReport
from synthcheck.reports.multi_table import QualityReport as MultiTableQualityReport
from synthcheck.reports.quality_report import QualityReport
from synthcheck.reports.single_table import DiagnosticReport as SingleTableDiagnosticReport
from synthcheck.reports.single_table import QualityReport as SingleTableQualityReport

__all__ = [
    "DiagnosticReport",
    "MultiTableDiagnosticReport",
    "MultiTableQualityReport",
    "QualityReport",
    "SingleTableDiagnosticReport",
    "SingleTableQualityReport",
]
