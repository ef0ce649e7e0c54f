"""The constraints' base class, at SDMetrics' path."""

from synthcheck.checks.constraints.base import BaseConstraint as BaseConstraint
