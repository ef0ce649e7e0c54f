"""FixedCombinations, at SDMetrics' path."""

from synthcheck.checks.constraints.combinations import FixedCombinations as FixedCombinations
