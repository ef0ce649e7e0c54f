"""ForeignToForeignKey, at SDMetrics' path."""

from synthcheck.checks.constraints.references import ForeignToForeignKey as ForeignToForeignKey
