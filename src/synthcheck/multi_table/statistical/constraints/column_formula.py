"""ColumnFormula, at SDMetrics' path."""

from synthcheck.checks.constraints.function import ColumnFormula as ColumnFormula
