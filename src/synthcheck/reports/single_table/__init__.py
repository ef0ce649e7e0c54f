"""The reports under SDMetrics' older single-table names."""

from synthcheck.reports.single_table.diagnostic_report import DiagnosticReport
from synthcheck.reports.single_table.quality_report import QualityReport

__all__ = ["DiagnosticReport", "QualityReport"]
