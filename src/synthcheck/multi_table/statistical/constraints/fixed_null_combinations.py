"""FixedNullCombinations, at SDMetrics' path."""

from synthcheck.checks.constraints.combinations import (
    FixedNullCombinations as FixedNullCombinations,
)
