"""ReferenceTable, at SDMetrics' path."""

from synthcheck.checks.constraints.combinations import ReferenceTable as ReferenceTable
