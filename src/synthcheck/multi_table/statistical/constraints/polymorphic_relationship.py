"""PolymorphicRelationship, at SDMetrics' path."""

from synthcheck.checks.constraints.references import (
    PolymorphicRelationship as PolymorphicRelationship,
)
