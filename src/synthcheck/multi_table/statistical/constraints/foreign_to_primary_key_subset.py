"""ForeignToPrimaryKeySubset, at SDMetrics' path."""

from synthcheck.checks.constraints.references import (
    ForeignToPrimaryKeySubset as ForeignToPrimaryKeySubset,
)
