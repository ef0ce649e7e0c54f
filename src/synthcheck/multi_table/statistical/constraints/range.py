"""Range, at SDMetrics' path."""

from synthcheck.checks.constraints.orders import Range as Range
