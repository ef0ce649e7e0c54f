"""Contingency tables of two columns."""
