"""Ranges, order statistics and moments of numbers and dates."""
