"""CarryOverColumns, at SDMetrics' path."""

from synthcheck.checks.constraints.groups import CarryOverColumns as CarryOverColumns
