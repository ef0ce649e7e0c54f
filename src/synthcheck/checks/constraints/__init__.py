"""The constraints that a user can declare, in SDMetrics' form. None imports or runs code."""

from synthcheck.checks.constraints import combinations, numbers, orders

__all__ = ["combinations", "numbers", "orders"]  # Importing a class registers it by name.
