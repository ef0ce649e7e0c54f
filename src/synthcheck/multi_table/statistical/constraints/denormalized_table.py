"""DenormalizedTable, at SDMetrics' path."""

from synthcheck.checks.constraints.groups import DenormalizedTable as DenormalizedTable
