"""The reports under SDMetrics' older multi-table names."""

from synthcheck.reports.multi_table.diagnostic_report import DiagnosticReport
from synthcheck.reports.multi_table.quality_report import QualityReport

__all__ = ["DiagnosticReport", "QualityReport"]
