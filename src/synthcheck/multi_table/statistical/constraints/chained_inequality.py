"""ChainedInequality, at SDMetrics' path."""

from synthcheck.checks.constraints.orders import ChainedInequality as ChainedInequality
