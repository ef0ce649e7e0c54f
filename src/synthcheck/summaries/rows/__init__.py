"""Whole rows: those that break a rule, those that are equal, and samples of them."""
