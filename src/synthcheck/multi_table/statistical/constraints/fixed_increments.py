"""FixedIncrements, at SDMetrics' path."""

from synthcheck.checks.constraints.numbers import FixedIncrements as FixedIncrements
