"""Counts of one column's nulls, values and texts."""
