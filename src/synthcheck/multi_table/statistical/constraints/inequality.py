"""Inequality, at SDMetrics' path."""

from synthcheck.checks.constraints.orders import Inequality as Inequality
