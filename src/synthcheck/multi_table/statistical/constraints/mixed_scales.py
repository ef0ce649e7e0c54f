"""MixedScales, at SDMetrics' path."""

from synthcheck.checks.constraints.combinations import MixedScales as MixedScales
