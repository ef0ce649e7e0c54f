"""PrimaryToPrimaryKeySubset, at SDMetrics' path."""

from synthcheck.checks.constraints.references import (
    PrimaryToPrimaryKeySubset as PrimaryToPrimaryKeySubset,
)
